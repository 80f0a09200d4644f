#include "benchmarks/list.hpp"

#include "benchmarks/burnin/parameters.hpp"

namespace shakedown {

std::vector<Benchmark> burnin_benchmarks() {
  using namespace burnin;
  return {burnin_benchmark(), cores_benchmark(), latency_benchmark(), noise_benchmark()};
}

}  // namespace shakedown
