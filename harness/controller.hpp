#pragma once

#include "harness/journal.hpp"
#include "harness/plan.hpp"
#include "harness/run_directory.hpp"
#include "harness/scheduler.hpp"
#include "store/run.hpp"

namespace shakedown {

JobRequest job_request(const Plan& plan, const RunDirectory& directory, const Job& job);

// Submits what next_jobs() says for `run.nodes` until nothing is left, showing progress, and fills `run` with all that
// the jobs measured or owe. An interrupt cancels them. The caller holds the directory's lease.
void control_run(const Plan& plan, const RunDirectory& directory, Scheduler& scheduler, Run& run);

}  // namespace shakedown
