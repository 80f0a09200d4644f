#include "acceptance/series/sag.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "store/statistics.hpp"

namespace shakedown {
namespace {

// The deeper a drop, the sooner it counts.
struct Rule {
  double drop;     // as a share of the level
  double seconds;  // that it must last. The level must have been held for a third as long, which a turbo burst is not
};

constexpr std::size_t kLeastSamples = 3;

// The standard deviation of the logarithm, from neighbouring samples, so that a sag does not add to it.
double noise_of(std::span<const double> values) {
  constexpr double kMedianStep = 0.954;  // between two draws from the standard normal distribution
  std::vector<double> steps;
  for (std::size_t index = 1; index < values.size(); ++index)
    if (values[index - 1] > 0 && values[index] > 0)
      steps.push_back(std::abs(std::log(values[index] / values[index - 1])));
  return steps.empty() ? 0 : median(steps) / kMedianStep;
}

// The time under load before each sample, and after the last. A sample stands for the shorter of the steps beside it,
// which leaves out the wait between two jobs of a chain.
std::vector<double> loaded_time(std::span<const double> times) {
  std::vector<double> total{0};
  for (std::size_t index = 0; index < times.size(); ++index) {
    const std::size_t middle = std::clamp<std::size_t>(index, 1, times.size() - 2);
    total.push_back(total.back() + std::min(times[middle] - times[middle - 1], times[middle + 1] - times[middle]));
  }
  return total;
}

// One good sample does not end a sag, and one bad sample is none.
std::vector<double> smoothed(std::span<const double> values) {
  std::vector<double> smooth(values.begin(), values.end());
  for (std::size_t index = 1; index + 1 < values.size(); ++index)
    smooth[index] = std::clamp(values[index], std::min(values[index - 1], values[index + 1]),
                               std::max(values[index - 1], values[index + 1]));
  return smooth;
}

// The level is the highest median that the series has had from its start, so that a slow slide cannot take it along.
std::optional<Sag> first_sag(std::span<const double> values, std::span<const double> loaded, const Rule& rule) {
  const auto lasts = [&](std::size_t begin, std::size_t end, double seconds) {
    return end - begin >= kLeastSamples && loaded[end] - loaded[begin] >= seconds;
  };
  std::vector<double> sorted;
  Sag sag;
  for (const double value : values) {
    if (value < (1 - rule.drop) * sag.level)
      ++sag.end;
    else if (lasts(sag.begin, sag.end, rule.seconds))
      break;
    else
      sag.begin = ++sag.end;
    sorted.insert(std::ranges::upper_bound(sorted, value), value);
    if (lasts(0, sorted.size(), rule.seconds / 3)) sag.level = std::max(sag.level, sorted[(sorted.size() - 1) / 2]);
  }
  return lasts(sag.begin, sag.end, rule.seconds) ? std::optional(sag) : std::nullopt;
}

}  // namespace

std::optional<Sag> find_sag(std::span<const double> times, std::span<const double> values, double least_gap) {
  if (values.size() < 2 * kLeastSamples) return std::nullopt;
  const std::vector<double> loaded = loaded_time(times);
  const std::vector<double> smooth = smoothed(values);
  const double beyond_noise = 1 - std::exp(-4 * noise_of(values));
  const double least_drop = std::max(beyond_noise, std::clamp(2 * least_gap, 0.1, 0.95));
  for (const Rule& rule : {Rule{0.75, 6}, Rule{0.5, 120}, Rule{0, 600}}) {
    if (auto sag = first_sag(smooth, loaded, {std::max(rule.drop, least_drop), rule.seconds})) {
      const auto stretch = values.subspan(sag->begin, sag->end - sag->begin);
      sag->low = median({stretch.begin(), stretch.end()});
      return sag;
    }
  }
  return std::nullopt;
}

}  // namespace shakedown
