#pragma once

#include <memory>

#include "harness/scheduler.hpp"

namespace shakedown {

// Runs jobs on this host, as children of the controller. A job's id is its agent's process id.
std::unique_ptr<Scheduler> make_local_scheduler();

}  // namespace shakedown
