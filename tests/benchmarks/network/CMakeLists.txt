shakedown_test(network ports_test.cpp program_test.cpp LINK shakedown_benchmarks)
add_dependencies(network_test shakedown)
target_compile_definitions(network_test PRIVATE PROGRAM="$<TARGET_FILE:shakedown>")

shakedown_ranks_test(network ranks_test.cpp RANKS 2 5 LINK emulated_gpu shakedown_benchmarks)
