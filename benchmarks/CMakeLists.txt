shakedown_library(benchmarks
  benchmark.cpp
  context.cpp
  inventory.cpp
  list.cpp
  parameter.cpp
  payload.cpp
  timing.cpp
  filesystem/filesystem.cpp
  filesystem/payload_file.cpp
  filesystem/scratch_file.cpp
  memory/memory.cpp
  memory/triad.cpp
  network/link.cpp
  network/network.cpp
  network/pairing.cpp
)
target_link_libraries(shakedown_benchmarks PUBLIC shakedown_platform shakedown_store PRIVATE PkgConfig::hwy)
