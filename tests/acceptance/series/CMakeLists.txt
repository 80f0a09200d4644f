shakedown_test(series sag_test.cpp LINK shakedown_acceptance)
