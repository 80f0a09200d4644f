# The real program in a folder of its own, and a simulated batch system for it.
add_library(harness_rig STATIC program.cpp simulator.cpp)
add_dependencies(harness_rig shakedown)
target_compile_options(harness_rig PRIVATE -O0)
target_link_libraries(harness_rig PUBLIC shakedown_harness GTest::gmock)
target_compile_definitions(harness_rig PUBLIC SHAKEDOWN_PROGRAM="$<TARGET_FILE:shakedown>"
                                              SHAKEDOWN_CONFIGS="${PROJECT_SOURCE_DIR}/configs"
                                              SHAKEDOWN_REPLIES="${CMAKE_CURRENT_SOURCE_DIR}/replies")

shakedown_test(harness
  batch_test.cpp
  commands_test.cpp
  controller_test.cpp
  faults_test.cpp
  phases_test.cpp
  plan_test.cpp
  schedulers_test.cpp
  LINK harness_rig
)
