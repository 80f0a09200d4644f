shakedown_test(acceptance
  criteria_test.cpp
  judge_test.cpp
  LINK shakedown_acceptance
)
