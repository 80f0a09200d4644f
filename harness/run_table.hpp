#pragma once

#include <functional>
#include <string>

#include "harness/journal.hpp"

namespace shakedown {

// How many jobs of each phase wait, run, or have ended in which way. `runs` is asked of each that has not ended, and
// `due` are those that are yet to be submitted.
std::string run_table(const Journal& journal, const std::vector<Job>& due, const std::function<bool(const Job&)>& runs);

// "job 7 on n[3-4]"
std::string describe_job(const Job& job);

}  // namespace shakedown
