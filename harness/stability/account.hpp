#pragma once

#include "harness/job_results.hpp"

// What the stability phase leaves in a run's results.
namespace shakedown {

// Those measurements of a stability job that are kept: all faults, and each verified figure as one sample, unless it is
// of a single core or the job's size was a matter of chance. That a job crashed or hung is only an event.
std::vector<Measurement> kept_from_mix(const JobResults& results);

// The events from which the ledger is worked out.
std::vector<Event> stability_events(const Journal& journal);

// The nodes that have not been through the whole phase, and why.
std::map<std::string, std::string> short_of_stability(const Plan& plan, const Journal& journal);

}  // namespace shakedown
