#pragma once

#include <string>

#include "harness/journal.hpp"
#include "harness/scheduler.hpp"

// Which scheduler a run goes through, and which nodes it loads. All of these throw InputError.
namespace shakedown {

// For a plan that names a batch system or nothing: inside a batch job, its allocation; else the one named; else the one
// that answers; else this host.
std::string choose_scheduler(const std::string& planned);

// scheduler.nodes(), for when nothing can be done without it.
NodeStates require_nodes(Scheduler& scheduler);

// Those of `list` ("all", or a host list) that the site does not exclude, by the scheduler's own names for them. An
// empty list selects all only where they have been set aside for us already.
Words select_nodes(const Site& site, const NodeStates& states, const std::string& list);

// A class for each queue that some of these nodes need because the default queue lacks them.
std::vector<NodeClass> classes_by_queue(const Site& site, const NodeStates& states);

// Gives the site and its classes their queues' limits on walltime, where the plan sets none and the scheduler has one.
void learn_walltime_limits(Site& site, Scheduler& scheduler);
// Journals what the scheduler says of these nodes, if it will.
void record_declared(Journal& journal, Scheduler& scheduler, const Words& nodes);

}  // namespace shakedown
