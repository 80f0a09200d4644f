#include "benchmarks/network/retests.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace shakedown {
namespace {

constexpr std::size_t kRetestsForEachSide = 3;

// Of times. Half of them may be slow.
double better_median(std::vector<double>& times) {
  const auto middle = times.begin() + (std::ssize(times) - 1) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

// The time of each link as a multiple of the usual, and likewise for each node's sending and receiving.
class Slowness {
 public:
  Slowness(std::span<const Reading> readings, const Metric& metric)
      : is_rate_(metric.better == Better::higher),
        limit_(is_rate_ ? 1 / (1 - metric.least_gap) : 1 + metric.least_gap) {
    std::array<std::vector<std::vector<double>>, 2> times;
    for (const Reading& reading : readings) {
      for (auto& side : times) side.resize(std::max<std::size_t>(side.size(), std::max(reading.from, reading.to) + 1));
      if (std::isnan(reading.value)) continue;
      times[0][reading.from].push_back(of(reading.value));
      times[1][reading.to].push_back(of(reading.value));
    }
    std::vector<double> all;
    for (std::size_t side = 0; side < 2; ++side)
      for (std::vector<double>& own : times.at(side))
        levels_.at(side).push_back(own.empty() ? 0 : all.emplace_back(better_median(own)));
    if (!all.empty()) usual_ = better_median(all);
  }

  double of(double value) const { return (is_rate_ ? 1 / std::max(value, 1e-15) : value) / usual_; }
  // Side 0 sends, and side 1 receives.
  double of_node(std::size_t side, int node) const { return std::max(1.0, levels_.at(side)[node] / usual_); }
  bool matters(double slowness) const { return slowness > limit_; }
  std::size_t nodes() const { return levels_[0].size(); }

 private:
  bool is_rate_;
  double limit_;
  double usual_ = 1;
  std::array<std::vector<double>, 2> levels_;
};

std::vector<Retest> choose(std::span<const Reading> readings, const Slowness& slowness, bool symmetric,
                           std::size_t most) {
  std::vector<std::pair<double, std::size_t>> isolated;
  std::vector<std::pair<std::size_t, std::size_t>> examples;  // with how many its node already has
  std::array counts{std::vector<std::size_t>(slowness.nodes()), std::vector<std::size_t>(slowness.nodes())};
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const auto [from, to, value] = readings[index];
    if ((symmetric && from > to) || !slowness.matters(slowness.of(value))) continue;
    const double sending = slowness.of_node(0, from);
    const double receiving = slowness.of_node(1, to);
    if (const double own = slowness.of(value) / sending / receiving; slowness.matters(own))
      isolated.emplace_back(-own, index);
    else if (std::size_t& count = sending > receiving ? counts[0][from] : counts[1][to];
             slowness.matters(std::max(sending, receiving)) && count < kRetestsForEachSide)
      examples.emplace_back(count++, index);
  }
  std::ranges::sort(isolated);
  std::ranges::sort(examples);
  examples.resize(std::min(examples.size(), std::max(most / 4, most - std::min(most, isolated.size()))));
  isolated.resize(std::min(isolated.size(), most - examples.size()));

  std::vector<Retest> chosen;
  chosen.reserve(isolated.size() + examples.size());
  for (const auto& [order, index] : isolated) chosen.push_back({readings[index].from, readings[index].to});
  for (const auto& [order, index] : examples) chosen.push_back({readings[index].from, readings[index].to});
  return chosen;
}

}  // namespace

std::size_t retest_allowance(std::size_t pairs) { return std::max<std::size_t>(pairs / 100, 32); }

std::vector<Retest> retest_slow(std::span<const Reading> readings, const Metric& metric, bool symmetric,
                                std::size_t most, int times, const std::function<double(int from, int to)>& alone) {
  if (times == 0) return {};
  const Slowness slowness(readings, metric);
  std::vector<Retest> retests = choose(readings, slowness, symmetric, most);
  // Pass by pass, so that one passing disturbance cannot spoil all retests of a pair.
  for (int pass = 0; pass < times; ++pass)
    for (Retest& retest : retests) {
      const auto slow =
          std::ranges::count_if(retest.values, [&](double value) { return slowness.matters(slowness.of(value)); });
      if (std::max(slow, std::ssize(retest.values) - slow) <= times / 2)
        retest.values.push_back(alone(retest.from, retest.to));
    }
  return retests;
}

}  // namespace shakedown
