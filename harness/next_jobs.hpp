#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/journal.hpp"
#include "harness/plan.hpp"

namespace shakedown {

// The controller's one decision: what to submit now. It depends on nothing but its arguments, and never repeats a job
// that the journal holds. Each node gets one job with all the steps and then, one at a time, its retests.
std::vector<Job> next_jobs(const Plan& plan, std::span<const std::string> nodes, std::span<const JournalEntry> journal);

}  // namespace shakedown
