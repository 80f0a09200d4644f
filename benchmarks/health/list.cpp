#include "benchmarks/list.hpp"

#include "benchmarks/health/checkup.hpp"
#include "benchmarks/health/clock.hpp"

namespace shakedown {

std::vector<Benchmark> health_benchmarks() { return {health_benchmark(), clock_benchmark()}; }

}  // namespace shakedown
