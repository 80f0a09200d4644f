#pragma once

#include "harness/evidence.hpp"
#include "harness/lease.hpp"
#include "harness/scheduler.hpp"

namespace shakedown {

// Adopts the journal's live jobs, then submits what next_jobs() says until nothing is left, showing progress. It may be
// killed at any instant. The run's cancel request stops all jobs, and so does an interrupt if they would die with the
// controller anyway. Otherwise an interrupt leaves them running, and the result is false.
bool control_run(const RunFiles& files, Scheduler& scheduler, Lease& lease);

}  // namespace shakedown
