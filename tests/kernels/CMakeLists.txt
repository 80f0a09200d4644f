shakedown_test(kernels
  gauge_file_test.cpp
  geometry_test.cpp
  operator_test.cpp
  solver_test.cpp
  LINK shakedown_kernels ZLIB::ZLIB
)
shakedown_ranks_test(kernels ranks_test.cpp RANKS 2 3 4 8 LINK shakedown_kernels)
