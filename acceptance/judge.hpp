#pragma once

#include <set>
#include <string>
#include <utility>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Judges a run's samples by its criteria, its fleet and its baseline, under the rules in docs/criteria.md. The result
// depends on nothing else, not even on the order of the measurements.
Judgement judge(const Run& run);

// For a run that holds one job or one benchmark only. It leaves out whatever takes the whole cluster: the fleet, the
// baseline, the inventory, the ledger, and criteria on totals and facts. Missing a criterion on a share of the nodes
// makes a figure slow, and fails nothing.
Judgement judge_job(const Run& run);

// The nodes and steps of the plan that have a slow figure, and so deserve a retest. Waived figures, those of the
// stability phase and those that are no one node's are left out.
std::set<std::pair<std::string, int>> slow_steps(const Run& run, const Judgement& judgement);

}  // namespace shakedown
