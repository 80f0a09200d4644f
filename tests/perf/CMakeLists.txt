# Timings, not tests: ctest only sees that they run.
add_executable(kernels_perf kernels_perf.cpp)
target_link_libraries(kernels_perf PRIVATE shakedown_kernels benchmark::benchmark)
add_test(NAME perf.kernels_run COMMAND kernels_perf --benchmark_filter=/4x4x4x4 --benchmark_min_time=0.001)

add_executable(judge_perf judge_perf.cpp)
target_link_libraries(judge_perf PRIVATE shakedown_reports benchmark::benchmark)
add_test(NAME perf.judge_run COMMAND judge_perf --benchmark_filter=/10$ --benchmark_min_time=0.001)
