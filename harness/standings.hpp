#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/journal.hpp"
#include "harness/plan.hpp"

namespace shakedown {

// Where one node stands after the jobs so far.
struct Standing {
  enum class Progress : char { not_planned, open, given_up, settled };

  std::string node;
  std::string node_class;
  std::vector<Progress> steps;   // by step number
  std::array<bool, 4> failed{};  // by phase
  bool busy = false;
  std::string absence;    // why it can take no job; empty if it can
  Steps broken;           // group steps that went wrong with it, and have not since gone right
  bool doubted = false;   // it has had its try at those with a proven partner
  bool unstable = false;  // it failed in a stability job

  // Why it is kept out of a phase's jobs; empty if it is not.
  std::string unfit_for(Scope phase) const;
  std::string unfit_for_stability() const;
  bool has_failed() const;
};

// For each of the run's nodes in order, and last for the scheduler if the plan tests it.
std::vector<Standing> standings(const Plan& plan, const Journal& journal);

}  // namespace shakedown
