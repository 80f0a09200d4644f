#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cost.hpp"

namespace shakedown::qcd {

// Uses the instruction set that is selected now, and must always be run with as many OpenMP threads as there are now.
std::unique_ptr<Backend> make_cpu_backend(Problem problem);

// The most bytes that a rank with this many threads will hold, for timing hops to the odd sites or for solving.
double cpu_backend_bytes(const Action& action, Precision precision, const Decomposition& decomposition, int threads,
                         Work work);

}  // namespace shakedown::qcd
