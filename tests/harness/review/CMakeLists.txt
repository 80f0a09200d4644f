shakedown_test(review
  review_test.cpp
  LINK harness_rig
)
