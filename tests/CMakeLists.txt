include(GoogleTest)

# shakedown_test(NAME SOURCES... LINK LIBRARIES...) makes the program NAME_test, whose cases ctest lists as NAME.*.
function(shakedown_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name}_test ${arg_UNPARSED_ARGUMENTS})
  # Test bodies are mostly macros: optimising them costs minutes of build time and saves nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main rapidcheck)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(platform)
add_subdirectory(kernels)
add_subdirectory(store)
add_subdirectory(benchmarks)
add_subdirectory(acceptance)
add_subdirectory(reports)
add_subdirectory(harness)
