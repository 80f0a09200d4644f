find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(name installed set_up)
  add_test(NAME install.${name} COMMAND Python3::Interpreter -B -m unittest --verbose test_${name}.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(install.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "CMAKE=${CMAKE_COMMAND};SHAKEDOWN_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
