#pragma once

#include "benchmarks/benchmark.hpp"

namespace shakedown {

Benchmark command_benchmark();
Benchmark monitoring_benchmark();

}  // namespace shakedown
