#include "benchmarks/list.hpp"

namespace shakedown {

std::vector<Benchmark> network_benchmarks() { return {network_benchmark()}; }

}  // namespace shakedown
