#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "benchmarks/parameter.hpp"

// When a burn-in does what.
namespace shakedown::burnin {

using Moment = std::chrono::time_point<std::chrono::steady_clock, Seconds>;
inline Moment now() { return std::chrono::steady_clock::now(); }

// In the order of a cycle.
enum class Phase { hop, product, solve, memory };

// Steps of one exercise on one set of data: at least one, and until `end`.
struct Round {
  Phase phase = Phase::hop;
  std::uint64_t seed = 0;
  Moment end;
};

// The share of a cycle for which the node is idle, before it steps to full load.
constexpr double kIdleShare = 1.0 / 24;

// From 0 to 1: how far a node's cycles are behind the calendar's. Like names get unlike lags.
double lag_of(std::string_view node);

// The length of a cycle that begins at `time`, in seconds since 1970. Cycles end where the calendar and the lag say, so
// that nodes keep apart, or together, whenever their jobs began. No cycle is shorter than a quarter of `cycle`, unless
// that is all that is `left`, and none is longer than five quarters.
Seconds cycle_length(double time, Seconds cycle, double lag, Seconds left);

// The rounds of the loaded part of a cycle. The cores' and the GPUs' draw their most power at the same time.
std::vector<Round> rounds_of(bool on_gpu, Moment start, Seconds length, const std::function<std::uint64_t()>& seed);

}  // namespace shakedown::burnin
