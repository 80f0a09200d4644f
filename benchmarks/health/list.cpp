#include "benchmarks/list.hpp"

#include "benchmarks/command/list.hpp"
#include "benchmarks/health/checkup.hpp"
#include "benchmarks/health/clock.hpp"

namespace shakedown {

std::vector<Benchmark> health_benchmarks() {
  return {health_benchmark(), clock_benchmark(), command_benchmark(), monitoring_benchmark()};
}

}  // namespace shakedown
