# Optimised, unlike the tests, since it makes a million figures for each seed.
add_library(simulated_fabric OBJECT simulated_fabric.cpp)
target_link_libraries(simulated_fabric PUBLIC shakedown_acceptance shakedown_benchmarks)

shakedown_test(links blame_test.cpp LINK simulated_fabric)
