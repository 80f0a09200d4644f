#pragma once

#include "harness/evidence.hpp"
#include "harness/scheduler.hpp"

namespace shakedown {

// What to ask of the scheduler for a job. `states` fills in the cores and the queue where the plan leaves them out.
JobRequest job_request(const RunFiles& files, const Job& job, const NodeStates& states);

}  // namespace shakedown
