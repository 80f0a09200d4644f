#pragma once

#include <functional>

#include "harness/plan.hpp"
#include "harness/record.hpp"

namespace shakedown {

// Where and how a step is started.
struct Launch {
  Words nodes;
  int node_ranks = 1;
  JobSettings settings;

  int ranks() const { return node_ranks * static_cast<int>(nodes.size()); }
};

// Runs a step as a child process, through the MPI launcher if it needs several ranks, and stops it at its time-out or
// at an interrupt. Whatever becomes of the child is told in the result.
StepEnded watch_step(const Step& step, const Launch& launch, const std::function<void(Measurement)>& on_measurement,
                     const std::function<void(std::string_view)>& on_output);

}  // namespace shakedown
