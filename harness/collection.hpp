#pragma once

#include "harness/evidence.hpp"

namespace shakedown {

// What has been measured so far on these nodes, which must be whole classes.
Run collect_so_far(const RunFiles& files, const Words& nodes);

// All that the run's ended jobs measured, and a measurement without a value for all that they did not.
Run collect_run(const RunFiles& files);

}  // namespace shakedown
