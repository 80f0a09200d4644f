#pragma once

#include "harness/journal.hpp"
#include "harness/run_directory.hpp"

namespace shakedown {

// A job's one process on its node, under any scheduler. It takes the inventory, runs the job's steps of the run's plan
// and publishes what comes of them as segments. After an interrupt it publishes what it has and starts nothing more.
void run_agent(const RunDirectory& directory, const Job& job);

}  // namespace shakedown
