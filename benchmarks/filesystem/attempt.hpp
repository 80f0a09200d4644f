#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "benchmarks/context.hpp"
#include "benchmarks/filesystem/fault.hpp"
#include "benchmarks/filesystem/team.hpp"

namespace shakedown::storage {

// A filesystem that the nodes share is worked on in the directory of one of the first so many.
inline constexpr int kHostingNodes = 3;

struct Attempt {
  const Context& context;
  bool takes_part = true;  // the same on all ranks of a node
  std::uint64_t block_bytes = 0;
  // Runs in the worker.
  std::function<void(Team&)> work;
  // Collective over the context's ranks.
  std::function<void(std::vector<Figure>, const Roster&)> record;
};

// The same on every rank.
struct AttemptResult {
  std::vector<Fault> faults;  // each names its node
  bool shared = false;        // as far as the workers came to know
  bool measured = false;      // only the clean-up can have failed
};

// Starts a worker for each rank that takes part, serves them until all have finished or one has failed or hung, and
// removes their directories. Collective over the context's ranks.
AttemptResult make_attempt(const Attempt& attempt);

}  // namespace shakedown::storage
