# Not one of ctest's: `scripts/test --cluster` runs it.
add_executable(scale_test scale_test.cpp)
target_compile_options(scale_test PRIVATE -O0)
target_link_libraries(scale_test PRIVATE harness_rig GTest::gtest_main)
