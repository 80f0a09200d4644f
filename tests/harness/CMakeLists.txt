shakedown_test(harness
  commands_test.cpp
  controller_test.cpp
  faults_test.cpp
  plan_test.cpp
  program.cpp
  LINK shakedown_harness
)
add_dependencies(harness_test shakedown)
target_compile_definitions(harness_test PRIVATE SHAKEDOWN_PROGRAM="$<TARGET_FILE:shakedown>"
                                                SHAKEDOWN_CONFIGS="${PROJECT_SOURCE_DIR}/configs")
