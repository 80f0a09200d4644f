shakedown_test(platform
  memory_test.cpp
  topology_test.cpp
  LINK shakedown_platform
)
