shakedown_test(acceptance
  contract_test.cpp
  criteria_test.cpp
  fleet_test.cpp
  judge_test.cpp
  LINK shakedown_acceptance
)
target_compile_definitions(acceptance_test PRIVATE
  SHAKEDOWN_CRITERIA_MANUAL="${PROJECT_SOURCE_DIR}/docs/criteria.md"
  SHAKEDOWN_STORED_FILES="${PROJECT_SOURCE_DIR}/tests/store/files"
)
