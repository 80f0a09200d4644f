#pragma once

#include <functional>
#include <span>

#include "harness/standings.hpp"

// The stability phase's jobs.
namespace shakedown {

// Whether a stability job ran to its end on all its nodes.
bool completed(const JobRecord& record);

// Jobs for all nodes that are idle, fit and `usable` at `now`. The same journal and seed give the same jobs.
std::vector<Job> next_in_mix(const Plan& plan, const Journal& journal, std::span<const Standing> standings,
                             const std::function<bool(const std::string& node)>& usable, double now);

}  // namespace shakedown
