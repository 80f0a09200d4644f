#pragma once

#include "benchmarks/benchmark.hpp"

// Each subject's folder lists its own benchmarks, and list.cpp joins them.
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

std::vector<Benchmark> network_benchmarks();
std::vector<Benchmark> burnin_benchmarks();
std::vector<Benchmark> health_benchmarks();

}  // namespace shakedown
