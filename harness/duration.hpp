#pragma once

#include "harness/plan.hpp"

// Fitting a plan to the time that is asked for, and to the time that a queue allows. Both throw InputError.
namespace shakedown {

// Gives the stability phase this length, or drops it for zero. Without one, shares it among the divisible steps.
void set_duration(Plan& plan, Seconds duration);

// Makes each divisible step that would outlast its queue's limit a chain of shorter ones, and shortens the stability
// jobs that are too long for their queue or their phase.
void fit_to_limits(Plan& plan);

}  // namespace shakedown
