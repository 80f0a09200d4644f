#pragma once

#include <vector>

#include "harness/journal.hpp"
#include "harness/plan.hpp"

namespace shakedown {

// The controller's one decision: what to submit now, numbered in that order. It depends on nothing but its arguments,
// never repeats a job that the journal holds, and never gives a node two jobs at once.
//
// Each class goes through its phases in turn: a job for each node, jobs for groups of the nodes that survived, and one
// job for all that survived those. A phase ends when its retests have. The test of the scheduler comes after them all.
std::vector<Job> next_jobs(const Plan& plan, const Journal& journal);

}  // namespace shakedown
