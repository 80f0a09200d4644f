#pragma once

#include <span>
#include <vector>

#include "benchmarks/context.hpp"

namespace shakedown {

// What a rank's calendar clock showed at an instant that all ranks share, give or take `doubt`, in seconds.
struct ClockReading {
  double time = 0;
  double doubt = 0;
};

// The figure of the rank that gave `own`, one of `all`: how far its clock is from the middle one.
Figure skew_figure(std::span<const ClockReading> all, ClockReading own, Seconds limit);

Benchmark clock_benchmark();

}  // namespace shakedown
