#pragma once

#include "harness/job_results.hpp"
#include "harness/run_directory.hpp"

// From a run's files to what they show. A controller keeps no measurement in memory: it reads them here when a job has
// ended, and again for the results, which therefore come out the same however often it was killed.
namespace shakedown {

struct RunFiles {
  const Plan& plan;
  const RunDirectory& directory;
  Journal& journal;
};

// Closes `results` and fills in the rest of a conclusion that so far says only how the job ended.
Conclusion weigh_job(const RunFiles& files, JobResults& results, Conclusion conclusion);

// A job that has ended, from the segments that the controller saw and no later ones. One that has vanished is waited
// for until `deadline`.
JobResults read_again(const RunFiles& files, const JobRecord& record, double deadline);

// A run of these nodes, with what the plan and the scheduler say of them and no measurements.
Run frame_of(const RunFiles& files, const Words& nodes);
// A node's latest job of its own gives its inventory, so that a part that it has lost on the way is missed.
void add_inventory(Run& run, const JobResults& results);

}  // namespace shakedown
