shakedown_test(platform
  files_test.cpp
  memory_test.cpp
  process_test.cpp
  topology_test.cpp
  LINK shakedown_platform
)
