#pragma once

#include "harness/job_results.hpp"

// What the stability phase leaves in a run's results.
namespace shakedown {

// Those measurements of a stability job that are kept: faults, series that went wrong, whatever could not be measured,
// and each verified figure as one sample, unless it is of a single core or the job's size was a matter of chance. That
// a job crashed or hung is only an event.
std::vector<Measurement> kept_from_mix(const Plan& plan, const JobResults& results);
// Whether such a measurement is a fault, and no attempt at a figure.
bool stands_alone(const Measurement& kept);

// The events from which the ledger is worked out.
std::vector<Event> stability_events(const Journal& journal);

// Why a node cannot pass a step of the mix.
struct Shortfall {
  std::string node;
  int step = 0;
  Outcome outcome = Outcome::not_run;
  std::string reason;
};

// Nodes that have not been through the whole phase, and those that failed an earlier one and have not been repaired.
std::vector<Shortfall> short_of_stability(const Plan& plan, const Journal& journal);

}  // namespace shakedown
