shakedown_folder(platform EXCEPT gpu/cuda.cpp gpu/absent.cpp)
target_link_libraries(shakedown_platform PUBLIC fmt::fmt MPI::MPI_CXX OpenMP::OpenMP_CXX PRIVATE PkgConfig::hwloc PkgConfig::hwy
                      ${CMAKE_DL_LIBS})

if(SHAKEDOWN_CUDA)
  target_sources(shakedown_platform PRIVATE gpu/cuda.cpp)
  # Statically, and it loads the driver only when asked for a GPU, so that the program starts on any node.
  target_link_libraries(shakedown_platform PRIVATE CUDA::cudart_static)
else()
  target_sources(shakedown_platform PRIVATE gpu/absent.cpp)
endif()
