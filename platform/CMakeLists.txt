shakedown_library(platform
  communicator.cpp
  files.cpp
  interrupt.cpp
  instruction_set.cpp
  memory.cpp
  process.cpp
  shell.cpp
  threads.cpp
  topology.cpp
)
target_link_libraries(shakedown_platform PUBLIC fmt::fmt MPI::MPI_CXX OpenMP::OpenMP_CXX PRIVATE PkgConfig::hwloc PkgConfig::hwy)
