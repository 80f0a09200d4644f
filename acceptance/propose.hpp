#pragma once

#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Criteria that the healthy nodes of this run meet: for each kind of figure of each class, a limit that lies `margin`
// from the median, or further where the figures' own spread or the metric's least gap asks for that.
std::vector<Criterion> propose_criteria(const Run& run, const Judgement& judgement, double margin = 0.05);

}  // namespace shakedown
