#pragma once

#include "benchmarks/benchmark.hpp"

// Each is defined in its own file and listed in list.cpp.
namespace shakedown {

Benchmark dslash_benchmark();
Benchmark cg_benchmark();
Benchmark rating_benchmark();
Benchmark scaling_benchmark();
Benchmark physics_benchmark();
Benchmark memory_benchmark();
Benchmark network_benchmark();
Benchmark filesystem_benchmark();
Benchmark gpu_transfer_benchmark();
Benchmark gpu_health_benchmark();

}  // namespace shakedown
