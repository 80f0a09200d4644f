#pragma once

#include <memory>

#include "kernels/backend.hpp"

namespace shakedown::qcd {

// Uses the instruction set that is selected now, and must always be run with as many OpenMP threads as there are now.
std::unique_ptr<Backend> make_cpu_backend(Problem problem);

}  // namespace shakedown::qcd
