shakedown_test(benchmarks
  framework_test.cpp
  lattice_test.cpp
  memory_test.cpp
  timing_test.cpp
  LINK shakedown_benchmarks ZLIB::ZLIB
)
shakedown_ranks_test(benchmarks ranks_test.cpp RANKS 2 3 LINK shakedown_benchmarks)
shakedown_ranks_test(lattice lattice_ranks_test.cpp RANKS 2 3 LINK shakedown_benchmarks)
