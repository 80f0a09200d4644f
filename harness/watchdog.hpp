#pragma once

#include <functional>

#include "harness/launch.hpp"
#include "harness/record.hpp"

namespace shakedown {

// Runs a step as a child process, through the MPI launcher if it needs several ranks, and stops it at its time-out,
// when it falls silent or stalls, or at an interrupt. Whatever becomes of the child is told in the result.
StepEnded watch_step(const Step& step, const Launch& launch, const std::function<void(Measurement)>& on_measurement,
                     const std::function<void(std::string_view)>& on_output);

inline constexpr Seconds kLongestTidying(120);

// Has the benchmark remove what an execution of this step for launch.owner left on the launch's nodes.
void tidy_after(const Step& step, Launch launch, const std::function<void(std::string_view)>& on_output);

}  // namespace shakedown
