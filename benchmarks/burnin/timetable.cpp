#include "benchmarks/burnin/timetable.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/words.hpp"

namespace shakedown::burnin {
namespace {

struct Stint {
  Phase phase;
  double share;
  // New data costs 0.5 ms for a core's hops, 30 ms for its solves, and tenths of a second for a GPU.
  Seconds longest_round = Seconds::max();
};

const std::vector<Stint> kOnCore{
    {Phase::hop, 0.45, Seconds(0.2)}, {Phase::solve, 0.3, Seconds(5)}, {Phase::memory, 0.25}};
const std::vector<Stint> kOnGpu{{Phase::hop, 0.15}, {Phase::product, 0.3}, {Phase::solve, 0.3}, {Phase::memory, 0.25}};

}  // namespace

double lag_of(std::string_view node) {
  std::uint64_t hash = 0;
  for (const char letter : node) hash = stirred(hash + place_key(static_cast<unsigned char>(letter)));
  return static_cast<double>(hash >> 11) * 0x1p-53;
}

Seconds cycle_length(double time, Seconds cycle, double lag, Seconds left) {
  const double cycles = time / cycle.count() - lag;
  const Seconds length = (std::ceil(cycles + 0.25) - cycles) * cycle;
  if (left - length >= cycle / 4) return length;
  return left <= 1.25 * cycle ? left : left / 2;
}

std::vector<Round> rounds_of(bool on_gpu, Moment start, Seconds length, const std::function<std::uint64_t()>& seed) {
  std::vector<Round> rounds;
  for (const Stint& stint : on_gpu ? kOnGpu : kOnCore) {
    const int count = std::max(1, static_cast<int>(std::ceil(stint.share * length / stint.longest_round)));
    for (int round = 0; round < count; ++round)
      rounds.push_back({stint.phase, seed(), start += stint.share * length / count});
  }
  return rounds;
}

}  // namespace shakedown::burnin
