shakedown_folder(benchmarks)
target_link_libraries(shakedown_benchmarks PUBLIC shakedown_kernels shakedown_platform shakedown_store
                                           PRIVATE PkgConfig::hwy PkgConfig::re2 PkgConfig::xxhash ${CMAKE_DL_LIBS})
