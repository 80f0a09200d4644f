# CUDA is used where nvcc is found, unless SHAKEDOWN_CUDA says otherwise.
include(CheckLanguage)
if(NOT DEFINED SHAKEDOWN_CUDA)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(cuda_found ON)
  endif()
endif()
option(SHAKEDOWN_CUDA "Build the CUDA back end" ${cuda_found})

if(SHAKEDOWN_CUDA)
  # Machine code for the A100 and the H100, and PTX for later cards.
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "")
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # CMake 3.25 does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(shakedown_cuda_options --expt-relaxed-constexpr)
endif()
