#pragma once

#include <span>
#include <vector>

#include "acceptance/history/noise.hpp"

// The steps and drifts of one line of values.
namespace shakedown::history {

// The values that it takes to establish a level.
inline constexpr int kLeastLevel = 3;

// A move from one level to another. Positions are indices into the values.
struct Shift {
  int from = 0;  // the last value at the old level
  int to = 0;    // the first at the new: the next for a step, a later one for a drift
  double size = 0;
  int earliest = 0;  // the range of `from` that the values allow
  int latest = 0;
  double surplus = 0;  // what it explains beyond the least that is kept, in units of the noise's variance

  bool is_drift() const { return to > from + 1; }
};

struct Course {
  double first_level = 0;
  std::vector<Shift> shifts;  // in order, and never overlapping
  double cost = 0;            // squared errors in units of the noise, plus a charge for each shift: less is likelier
};

// Levels joined by steps and straight drifts, by generalised least squares. A shift is kept only if it explains as much
// as an error of about five standard deviations. The values must be free of strays.
Course fit_course(std::span<const double> values, const Noise& noise);

}  // namespace shakedown::history
