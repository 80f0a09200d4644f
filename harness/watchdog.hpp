#pragma once

#include <functional>

#include "harness/plan.hpp"
#include "harness/record.hpp"

namespace shakedown {

// Runs a step on this node as a child process, through the MPI launcher if it needs several ranks, and stops it at its
// time-out or at an interrupt. What the child prints goes to our standard error. `on_tick` is called several times a
// second. Whatever becomes of the child is told in the result.
StepEnded watch_step(const Step& step, const std::function<void(Measurement)>& on_measurement,
                     const std::function<void()>& on_tick);

}  // namespace shakedown
