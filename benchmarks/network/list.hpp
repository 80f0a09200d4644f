#pragma once

#include "benchmarks/list.hpp"

namespace shakedown {

Benchmark message_rate_benchmark();
Benchmark links_benchmark();
Benchmark bisection_benchmark();
Benchmark collectives_benchmark();
Benchmark congestion_benchmark();
Benchmark ports_benchmark();
Benchmark launch_benchmark();

}  // namespace shakedown
