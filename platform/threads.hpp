#pragma once

#include <span>
#include <string>
#include <vector>

#include "platform/communicator.hpp"
#include "platform/topology.hpp"

namespace shakedown {

// As a measurement names it: "core17".
inline std::string part_of(const Core& core) { return "core" + std::to_string(core.cpu); }

// The cores of one of `ranks` processes that were all given `cores`: an equal, contiguous share, or one core shared
// with others where there are too few.
std::vector<Core> share_of_cores(std::span<const Core> cores, int rank, int ranks);

// The cores that this rank may fill with threads without meeting another rank's. Collective.
std::vector<Core> cores_of_rank(const Topology& topology, const Communicator& ranks);

// The first `most` of `cores` in each NUMA domain.
std::vector<Core> first_in_each_domain(std::span<const Core> cores, std::size_t most);

// Throws InputError if OMP_THREAD_LIMIT allows fewer.
void check_thread_limit(int threads);

// From now on OpenMP regions have one thread pinned to each of `cores`. Throws InputError if OpenMP's settings forbid
// it.
void pin_threads(const Topology& topology, std::span<const Core> cores);

// For a thread that will only watch others: ends OpenMP's, which may spin while they wait, and lets this one run on any
// core.
void dismiss_threads(const Topology& topology);

}  // namespace shakedown
