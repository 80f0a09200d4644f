shakedown_test(kernels
  gauge_file_test.cpp
  geometry_test.cpp
  operator_test.cpp
  solver_test.cpp
  LINK shakedown_kernels ZLIB::ZLIB
)
shakedown_ranks_test(kernels ranks_test.cpp RANKS 2 3 4 8 LINK shakedown_kernels)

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
    if(NOT QEMU_X86_64 OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endforeach()
