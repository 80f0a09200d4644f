#pragma once

#include "harness/evidence.hpp"

namespace shakedown {

// All that the run's ended jobs measured, and a measurement without a value for all that they did not.
Run collect_run(const RunFiles& files);

}  // namespace shakedown
