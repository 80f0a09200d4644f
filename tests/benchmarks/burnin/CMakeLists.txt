shakedown_test(burnin checks_test.cpp node_test.cpp LINK shakedown_benchmarks)

# The script finds the arrays by their advice for huge pages.
if(EXISTS /sys/kernel/mm/transparent_hugepage)
  add_test(NAME burnin.CatchesBitsFlippedFromOutside
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/burnin_trial.py --program $<TARGET_FILE:shakedown> --flips 1
                   --kinds sources memory)
  set_tests_properties(burnin.CatchesBitsFlippedFromOutside PROPERTIES TIMEOUT 300)
endif()
