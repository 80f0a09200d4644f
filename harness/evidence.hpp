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

// All that the run's ended jobs measured, and a measurement without a value for all that they did not.
Run collect_run(const RunFiles& files);

}  // namespace shakedown
