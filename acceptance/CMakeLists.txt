shakedown_library(acceptance
  attempts.cpp
  criteria.cpp
  findings.cpp
  judge.cpp
  judgement.cpp
  wording.cpp
)
target_link_libraries(shakedown_acceptance PUBLIC shakedown_store)
