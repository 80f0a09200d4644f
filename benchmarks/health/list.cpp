#include "benchmarks/list.hpp"

namespace shakedown {

std::vector<Benchmark> health_benchmarks() { return {}; }

}  // namespace shakedown
