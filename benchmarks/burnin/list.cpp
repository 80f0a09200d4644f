#include "benchmarks/list.hpp"

namespace shakedown {

std::vector<Benchmark> burnin_benchmarks() { return {}; }

}  // namespace shakedown
