# These run the real program, and need nothing but Python's own library.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(entry health:health/test_health.py command:command/test_command.py monitoring:command/test_monitoring.py
              site_checks:command/test_site_checks.py)
  string(REGEX MATCH "(.*):(.*)" entry ${entry})
  add_test(NAME benchmarks.${CMAKE_MATCH_1} COMMAND Python3::Interpreter -B -m unittest --verbose ${CMAKE_MATCH_2}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
  set_tests_properties(benchmarks.${CMAKE_MATCH_1} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "SHAKEDOWN_PROGRAM=$<TARGET_FILE:shakedown>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()

shakedown_test(clock clock_test.cpp LINK shakedown_benchmarks)
