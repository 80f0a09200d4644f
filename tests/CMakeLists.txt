include(GoogleTest)

# shakedown_test(NAME SOURCES... LINK LIBRARIES...) makes the program NAME_test, whose cases ctest lists as NAME.*.
function(shakedown_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name}_test ${arg_UNPARSED_ARGUMENTS})
  # Test bodies are mostly macros: optimising them costs minutes of build time and saves nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main rapidcheck)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# shakedown_ranks_test(NAME SOURCES... RANKS COUNTS... LINK LIBRARIES...) makes NAME_ranks_test, of which every rank runs
# every case, and starts it through the launcher on each number of ranks.
add_library(ranks_main OBJECT ranks_main.cpp)
target_compile_options(ranks_main PRIVATE -O0)
target_link_libraries(ranks_main PUBLIC shakedown_platform GTest::gmock)
function(shakedown_ranks_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "RANKS;LINK")
  add_executable(${name}_ranks_test ${arg_UNPARSED_ARGUMENTS})
  target_compile_options(${name}_ranks_test PRIVATE -O0)
  target_link_libraries(${name}_ranks_test PRIVATE ranks_main ${arg_LINK})
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.on_${ranks}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}_ranks_test>)
    set_tests_properties(${name}.on_${ranks}_ranks PROPERTIES TIMEOUT 600 PROCESSORS ${ranks} ENVIRONMENT
      "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMP_WAIT_POLICY=passive")
  endforeach()
endfunction()

add_subdirectory(emulated_gpu)
add_subdirectory(platform)
add_subdirectory(kernels)
add_subdirectory(store)
add_subdirectory(benchmarks)
add_subdirectory(acceptance)
add_subdirectory(reports)
add_subdirectory(harness)
add_subdirectory(gpu)
add_subdirectory(perf)
add_subdirectory(cluster)
add_subdirectory(install)

# Sub-folders with tests of their own.
file(GLOB lists CONFIGURE_DEPENDS */*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
