#include "benchmarks/network/list.hpp"

namespace shakedown {

std::vector<Benchmark> network_benchmarks() {
  return {network_benchmark(),     message_rate_benchmark(), links_benchmark(), bisection_benchmark(),
          collectives_benchmark(), congestion_benchmark(),   ports_benchmark(), launch_benchmark()};
}

}  // namespace shakedown
