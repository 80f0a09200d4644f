#pragma once

#include <cstddef>

#include "harness/job_results.hpp"
#include "harness/progress.hpp"

namespace shakedown {

// For a run on one node: a line for each step that has ended since the first `shown`, and a status for the one under
// way. Gives how many have now been shown.
std::size_t show_steps(Progress& progress, const Plan& plan, const JobResults& results, std::size_t shown);

}  // namespace shakedown
