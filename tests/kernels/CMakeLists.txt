# The same cases for the CPU, for the emulated GPU and for a real one.
add_library(operator_cases OBJECT operator_test.cpp solver_test.cpp)
add_library(ranks_cases OBJECT ranks_test.cpp)
add_library(cpu_devices OBJECT cpu_devices.cpp)
add_library(gpu_devices OBJECT gpu_devices.cpp)
foreach(objects operator_cases ranks_cases cpu_devices gpu_devices)
  target_compile_options(${objects} PRIVATE -O0)
  target_link_libraries(${objects} PUBLIC shakedown_kernels GTest::gmock)
endforeach()

shakedown_test(kernels gauge_file_test.cpp geometry_test.cpp LINK operator_cases cpu_devices ZLIB::ZLIB)
shakedown_ranks_test(kernels RANKS 2 3 4 8 LINK ranks_cases cpu_devices)
shakedown_test(emulated_gpu gpu_test.cpp LINK operator_cases gpu_devices emulated_gpu)
shakedown_ranks_test(emulated_gpu RANKS 2 4 LINK ranks_cases gpu_devices emulated_gpu)
if(SHAKEDOWN_CUDA)
  shakedown_test(gpu LINK operator_cases gpu_devices)
  add_test(NAME kernels.no_single_precision_gpu_kernel_spills
           COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} "-DOPTIONS=${shakedown_cuda_options}"
                   -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/spills.cmake)
endif()

# The one binary must start on any x86-64, and must use no instruction that the CPU lacks.
find_program(QEMU_X86_64 qemu-x86_64)
foreach(cpu_and_set Haswell:avx2 Nehalem:ssse3 qemu64:portable)
  string(REPLACE ":" ";" cpu_and_set ${cpu_and_set})
  list(GET cpu_and_set 0 cpu)
  list(GET cpu_and_set 1 set)
  foreach(operator wilson dwf asqtad)
    set(name kernels.${operator}_on_an_emulated_${cpu})
    add_test(NAME ${name} COMMAND ${QEMU_X86_64} -cpu ${cpu} $<TARGET_FILE:shakedown> bench cg --operator ${operator}
             --lattice 4x2x2x4 --ls 4 --iterations 2 --seconds 0.001 --threads 1 --json)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 PASS_REGULAR_EXPRESSION
                         "\"outcome\":\"ok\".*\"instruction_set\":\"${set}\"")
    # conda-forge's C library needs a later CPU than the oldest.
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "CPU ISA level is lower than required")
    if(NOT QEMU_X86_64 OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endforeach()
