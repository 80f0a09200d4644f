shakedown_test(history
  comparison_test.cpp
  trend_test.cpp
  LINK shakedown_acceptance
)
