#pragma once

#include <span>
#include <vector>

#include "platform/communicator.hpp"
#include "platform/topology.hpp"

namespace shakedown {

// The cores of one of `ranks` processes that were all given `cores`: an equal, contiguous share, or one core shared
// with others where there are too few.
std::vector<Core> share_of_cores(std::span<const Core> cores, int rank, int ranks);

// The cores that this rank may fill with threads without meeting another rank's. Collective.
std::vector<Core> cores_of_rank(const Topology& topology, const Communicator& ranks);

// From now on OpenMP regions have one thread pinned to each of `cores`.
void pin_threads(const Topology& topology, std::span<const Core> cores);

}  // namespace shakedown
