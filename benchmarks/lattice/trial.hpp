#pragma once

#include <optional>
#include <string>

#include "benchmarks/timing.hpp"
#include "kernels/backend.hpp"

// Timing a back end on a seeded source, and checking what it computed meanwhile. Collective over its ranks.
namespace shakedown::qcd {

struct Trial {
  Samples seconds;                   // for each hop or iteration
  std::optional<std::string> fault;  // the first that was traced to this rank
  Facts facts;
};

Trial time_hops(Backend& backend, const StoppingRule& rule);

// Each sample is a solve from x = 0, of `iterations` unless it reaches rounding error sooner.
Trial time_iterations(Backend& backend, const StoppingRule& rule, int iterations);

}  // namespace shakedown::qcd
