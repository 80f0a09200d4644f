#pragma once

#include <limits>
#include <optional>
#include <vector>

// Ratios of means with 95% confidence intervals. The node is the unit of evidence: a node's samples repeat one another,
// and say nothing about the next node that the vendor ships.
namespace shakedown::history {

struct NodeValues {
  std::vector<double> values;  // NaN where a node has none
  int job_nodes = 1;           // nodes that were timed together count as one
  double assumed_spread = 0;   // relative; it stands in when the values cannot show their own

  double mean() const;
};

struct Ratio {
  double value = std::numeric_limits<double>::quiet_NaN();
  double low = value;
  double high = value;
  bool assumed = false;  // the interval rests on an assumed spread

  bool is_clear() const { return low > 1 || high < 1; }
  Ratio times(double factor) const { return {value * factor, low * factor, high * factor, assumed}; }
  Ratio inverse() const { return {1 / value, 1 / high, 1 / low, assumed}; }
};

// If `paired`, the two list the same machines in the same order. Empty unless both means are positive.
std::optional<Ratio> ratio_of(const NodeValues& system, const NodeValues& reference, bool paired = false);

// The point of Student's t that 2.5% lies beyond. Fractions of a degree of freedom are dropped.
double student_975(double freedom);

}  // namespace shakedown::history
