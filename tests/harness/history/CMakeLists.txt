shakedown_test(history_commands
  commands_test.cpp
  LINK harness_rig nlohmann_json::nlohmann_json
)

add_executable(example_history example_history.cpp)
target_link_libraries(example_history PRIVATE shakedown_acceptance)
