#pragma once

#include "acceptance/history/comparison.hpp"

namespace shakedown::history {

// Fills in the rows' weights and the scores: weighted geometric means of the ratios to the reference. The rows are all
// the figures that any system has.
//
// Losing a result never raises a score. A node without a value counts as zero; a system that lacks a scored figure, or
// gave a wrong answer, has no score; and nobody has one if the reference is not whole.
void score_systems(Comparison& comparison, const std::vector<Weight>& weights);

}  // namespace shakedown::history
