#pragma once

#include <cstddef>
#include <vector>

#include "store/run.hpp"

// The statistics of the fleet judge.
namespace shakedown {

// Fewer like figures cannot tell which of them is the odd one.
inline constexpr std::size_t kFewestPeers = 3;

// Among many healthy values, one in three million is this many standard deviations too bad.
inline constexpr double kDeviations = 5;

// What is usual among values of which up to about 40% may be far off.
struct Norm {
  double median = 0;      // of those that are not far off
  double spread = 0;      // their standard deviation, as a share of the median
  std::size_t count = 0;  // their number
};

// The values must be finite, and there must be some.
Norm norm_of(std::vector<double> values);

// The same, where as many as half of them may be far worse than the rest.
Norm norm_of_sound(std::vector<double> values, Better better, double least_gap);

// The share of the median by which a value must be worse to be an outlier. It is never below `least_gap`, and the
// fewer the values, the less their spread is trusted.
double allowed_gap(const Norm& norm, double least_gap);

// By what share of `usual` the value is worse than it; negative if it is better.
double shortfall(double value, double usual, Better better);

// The metric's own, or what the run's tolerances widen it to.
double least_gap(const Run& run, const Metric& metric);

}  // namespace shakedown
