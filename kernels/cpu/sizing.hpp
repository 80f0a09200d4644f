#pragma once

#include "kernels/backend.hpp"
#include "kernels/cost.hpp"
#include "kernels/stencil.hpp"

// How the CPU back end fits a problem to the caches and to memory.
namespace shakedown::qcd {

// The best that the CPU has, unless half of its lanes would be empty. Leaves it in use.
void use_instruction_set_for(const Action& action, Precision precision, const Decomposition& decomposition);

// Collective.
SweepOrder sweep_order(const Problem& problem, const LaneLayout& layout);

// Prefetching and streaming stores double the speed from memory, and cost up to a tenth of that from cache.
bool out_of_cache(std::size_t bytes, int threads);

// The most bytes that a rank with this many threads will hold, for timing hops to the odd sites or for solving.
double cpu_backend_bytes(const Action& action, Precision precision, const Decomposition& decomposition, int threads,
                         Work work);

}  // namespace shakedown::qcd
