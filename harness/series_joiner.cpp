#include "harness/series_joiner.hpp"

#include <algorithm>

#include "benchmarks/timing.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kLongestSeries = 1000;

// The means over half as many equal stretches of time.
std::vector<Sample> thinned(const std::vector<Sample>& samples) {
  const auto [first, last] = std::ranges::minmax(samples, {}, &Sample::time);
  const double stretch = std::max(last.time - first.time, 1.0) / (kLongestSeries / 2.0);
  std::map<std::int64_t, std::pair<Sample, double>> sums;
  for (const Sample& sample : samples) {
    auto& [sum, count] = sums[static_cast<std::int64_t>((sample.time - first.time) / stretch)];
    sum = {sum.time + sample.time, sum.value + sample.value};
    ++count;
  }
  std::vector<Sample> means;
  means.reserve(sums.size());
  for (const auto& [index, sum] : sums) means.push_back({sum.first.time / sum.second, sum.first.value / sum.second});
  return means;
}

}  // namespace

void SeriesJoiner::add(std::vector<Measurement>& list, Measurement measurement, const Metric* metric) {
  if (metric != nullptr && metric->kind == MetricKind::series && measurement.outcome == Outcome::ok &&
      !measurement.provenance.contains(kCause)) {
    const auto step = measurement.provenance.find("step");
    const auto [place, is_new] =
        places_.try_emplace({measurement.node, measurement.metric, measurement.part, measurement.parameters,
                             step == measurement.provenance.end() ? "" : step->second, measurement.attempt},
                            list.size());
    if (!is_new) {
      std::vector<Sample>& samples = list.at(place->second).samples;
      samples.insert(samples.end(), measurement.samples.begin(), measurement.samples.end());
      if (samples.size() > kLongestSeries) samples = thinned(samples);
      return;
    }
  }
  list.push_back(std::move(measurement));
}

void SeriesJoiner::close(std::vector<Measurement>& list) {
  for (const auto& [key, place] : places_) list.at(place).value = median_of(list.at(place).samples);
  places_.clear();
}

}  // namespace shakedown
