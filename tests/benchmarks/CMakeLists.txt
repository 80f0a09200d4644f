shakedown_test(benchmarks
  filesystem_test.cpp
  framework_test.cpp
  memory_test.cpp
  timing_test.cpp
  LINK shakedown_benchmarks PkgConfig::hwy ZLIB::ZLIB
)

# Every rank runs every case, so these are started by the launcher and not listed one by one.
add_executable(benchmarks_ranks_test ranks_test.cpp)
target_compile_options(benchmarks_ranks_test PRIVATE -O0)
target_link_libraries(benchmarks_ranks_test PRIVATE shakedown_benchmarks GTest::gmock)
foreach(ranks 2 3)
  add_test(NAME benchmarks.on_${ranks}_ranks
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:benchmarks_ranks_test>)
  set_tests_properties(benchmarks.on_${ranks}_ranks PROPERTIES TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT
    "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
endforeach()
