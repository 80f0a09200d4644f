#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "store/run.hpp"

namespace shakedown {

// A cluster whose nodes n0, n1... hang on the switches s0, s1... in order. Its matrix is measured as `bench links`
// does it, with that benchmark's own rounds, retests and metric.
struct SimulatedFabric {
  int nodes = 8;
  int nodes_per_switch = 0;  // 0: no switches are known
  std::size_t rounds = 4096;
  double noise = 0.03;  // the standard deviation of each measurement
  std::uint64_t seed = 1;
  std::string metric = "network.pair_bandwidth";
  std::string rail;
  // The true value as a multiple of kHealthyValue; NaN where data is damaged.
  std::function<double(int from, int to, bool alone)> factor = [](int, int, bool) { return 1; };

  static constexpr double kHealthyValue = 20e9;

  struct Cost {
    std::size_t pairs = 0;
    std::size_t retested = 0;
    std::size_t most_retests = 0;
  };
  // Adds the matrix to `run`, as a step of its own.
  Cost measure(Run& run) const;
};

}  // namespace shakedown
