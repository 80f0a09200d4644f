# Fails if ptxas spills, or uses local memory, in a single-precision step kernel, or if one reads its fields
# in pieces of less than 16 bytes.
foreach(architecture 80 90)
  execute_process(
    COMMAND ${NVCC} ${OPTIONS} -std=c++20 -O3 -I${ROOT} -arch=sm_${architecture} -cubin -Xptxas -v -o launch.cubin --keep
            ${ROOT}/kernels/gpu/launch.cu
    ERROR_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "Function properties for [^\n]*StepKernelIf[^\n]*\n[^\n]*\n[^\n]*" kernels "${report}")
  list(LENGTH kernels count)
  if(NOT count EQUAL 4)
    message(FATAL_ERROR "ptxas described ${count} single-precision step kernels, not 4:\n${report}")
  endif()
  foreach(kernel IN LISTS kernels)
    message(STATUS "sm_${architecture}: ${kernel}")
    if(NOT kernel MATCHES " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
      message(SEND_ERROR "that kernel spills")
    endif()
  endforeach()
endforeach()

# Only the two weights of the fifth dimension's inverse are read alone, in a loop that may be unrolled.
file(STRINGS launch.ptx narrow REGEX "ld[.](global[.](ca[.]|nc[.])?)?f32")
list(LENGTH narrow count)
if(count GREATER 16)
  message(SEND_ERROR "there are ${count} reads of a single float")
endif()
