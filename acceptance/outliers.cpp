#include "acceptance/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "store/pattern.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

constexpr double kMadToDeviation = 1.4826;  // for a normal distribution
// So far off is an outlier even where there are too few values to know their spread. It is a little more than lies
// between the ends of a spread of 7.5% either way.
constexpr double kGrossGap = 0.17;

double deviation_about(const std::vector<double>& values, double centre) {
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return values.size() < 2 ? 0 : std::sqrt(squares / static_cast<double>(values.size() - 1));
}

// An estimate from few values is often far too small by chance. This makes up for it, as Student's t does.
double widening(std::size_t count) {
  const double others = std::max(1.0, static_cast<double>(count) - 1);
  return 1 + 5 / others + 20000 / std::pow(others, 6);
}

}  // namespace

Norm norm_of(std::vector<double> values) {
  std::ranges::sort(values);  // so that sums do not depend on the order given
  double centre = median(values);
  // A large slow minority shifts the median and swells the MAD, so the second round sees what the first could not.
  const std::size_t majority = values.size() / 2 + 1;
  for (int round = 0; round < 2; ++round) {
    std::vector<double> distances;
    distances.reserve(values.size());
    for (const double value : values) distances.push_back(std::abs(value - centre));
    const double mad = median(distances);
    const auto count = static_cast<double>(values.size());
    double reach = std::min(3 * kMadToDeviation * mad * (1 + 4 / count),
                            std::max(kGrossGap * std::abs(centre), 4 * mad * count / (count + 20)));
    const auto last_of_majority = distances.begin() + static_cast<std::ptrdiff_t>(majority - 1);
    std::ranges::nth_element(distances, last_of_majority);
    reach = std::max(reach, *last_of_majority);
    std::erase_if(values, [&](double value) { return std::abs(value - centre) > reach; });
    centre = median(values);
  }
  const double deviation = deviation_about(values, centre);
  return {.median = centre, .spread = deviation == 0 ? 0 : deviation / std::abs(centre), .count = values.size()};
}

Norm norm_of_sound(std::vector<double> values, Better better, double least_gap) {
  // Nothing at all is never the sound rate, however many nodes give it.
  if (better == Better::higher && std::ranges::max(values) > 0) std::erase(values, 0.0);
  if (values.size() <= kFewestPeers) return norm_of(std::move(values));
  std::ranges::sort(values);
  if (better == Better::higher) std::ranges::reverse(values);
  // The better half of a sound fleet has about half of its spread.
  const auto half = values.begin() + (std::ssize(values) + 1) / 2;
  Norm best = norm_of({values.begin(), half});
  best.spread *= 2;
  const double gap = std::max(kGrossGap, allowed_gap(best, least_gap));
  const auto end =
      std::ranges::find_if(values, [&](double value) { return shortfall(value, best.median, better) > gap; });
  if (end >= half) values.erase(end, values.end());
  return norm_of(std::move(values));
}

double allowed_gap(const Norm& norm, double least_gap) {
  const auto count = static_cast<double>(norm.count);
  const double gross = std::max({kGrossGap, 2 * least_gap, kDeviations * norm.spread * count / (count + 10)});
  if (norm.count < 2) return gross;
  return std::max(least_gap, std::min(kDeviations * norm.spread * widening(norm.count), gross));
}

double shortfall(double value, double usual, Better better) {
  if (value == usual || better == Better::neither) return 0;
  return (better == Better::higher ? usual - value : value - usual) / std::abs(usual);
}

double least_gap(const Run& run, const Metric& metric) {
  double gap = metric.least_gap;
  for (const Tolerance& tolerance : run.terms.tolerances)
    if (matches_pattern(tolerance.metric, metric.name)) gap = std::max(gap, tolerance.gap);
  return gap;
}

}  // namespace shakedown
