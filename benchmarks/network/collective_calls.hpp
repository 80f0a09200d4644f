#pragma once

#include <cstddef>

#include "benchmarks/network/link.hpp"

// Collectives, timed as OSU times them: each call by itself and followed by an untimed barrier, and the mean over the
// ranks. All ranks get the same results.
namespace shakedown {

Transfers time_barrier(const Communicator& ranks, const StoppingRule& rule);

// A sum of `bytes` of floats.
Transfers time_allreduce(const Communicator& ranks, const Buffers& buffers, std::size_t bytes,
                         const StoppingRule& rule);

// `bytes` go to each rank.
Transfers time_alltoall(const Communicator& ranks, const Buffers& buffers, std::size_t bytes, const StoppingRule& rule);

}  // namespace shakedown
