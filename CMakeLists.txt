cmake_minimum_required(VERSION 3.25)
project(shakedown VERSION 0.1.0 DESCRIPTION "Acceptance tests for HPC clusters" LANGUAGES C CXX)

option(SHAKEDOWN_TESTS "Build the tests and the kernel timings" ON)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(platform)
add_subdirectory(kernels)
add_subdirectory(store)
add_subdirectory(benchmarks)
add_subdirectory(acceptance)
add_subdirectory(reports)
add_subdirectory(harness)

include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(SHAKEDOWN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
