# In a folder of its own, so that nothing finds it by accident.
add_library(stand_in_nvml SHARED stand_in_nvml.cpp)
set_target_properties(stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nvml)
target_compile_options(stand_in_nvml PRIVATE -O0)
add_library(stand_in_cublas SHARED stand_in_cublas.cpp)
set_target_properties(stand_in_cublas PROPERTIES OUTPUT_NAME cublas SOVERSION 13
                                                 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nvml)
target_include_directories(stand_in_cublas PRIVATE ${PROJECT_SOURCE_DIR})

# The program, on emulated GPUs.
add_executable(emulated_shakedown $<TARGET_OBJECTS:shakedown>)
target_link_libraries(emulated_shakedown PRIVATE emulated_gpu shakedown_harness)
set_target_properties(emulated_shakedown PROPERTIES OUTPUT_NAME shakedown
                                                    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/emulated)
add_dependencies(emulated_shakedown shakedown)

shakedown_test(gpu_node benchmarks_test.cpp burnin_test.cpp health_test.cpp node.cpp LINK shakedown_benchmarks)
add_dependencies(gpu_node_test emulated_shakedown stand_in_cublas stand_in_nvml)
target_include_directories(gpu_node_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(gpu_node_test PRIVATE EMULATED_PROGRAM="$<TARGET_FILE:emulated_shakedown>"
                                                 STAND_IN_NVML_FOLDER="$<TARGET_FILE_DIR:stand_in_nvml>"
                                                 GPU_CHECK="${PROJECT_SOURCE_DIR}/scripts/gpu-check")
