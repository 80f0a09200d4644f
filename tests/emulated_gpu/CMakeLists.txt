# Linked into a program, this takes the place of the CUDA runtime and of the kernel launches.
add_library(emulated_gpu OBJECT launch.cpp runtime.cpp)
target_compile_options(emulated_gpu PRIVATE -O1)
target_link_libraries(emulated_gpu PUBLIC shakedown_kernels)
