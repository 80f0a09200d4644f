#pragma once

#include "harness/evidence.hpp"
#include "harness/lease.hpp"
#include "harness/scheduler.hpp"

namespace shakedown {

// Controls a run to its end, writes its results and report, prints the verdict and gives the exit status. With `detach`
// all that goes on in the background, writing to the run's controller.log, and this process exits at once.
int see_run_through(const RunFiles& files, Scheduler& scheduler, Lease& lease, bool detach);

}  // namespace shakedown
