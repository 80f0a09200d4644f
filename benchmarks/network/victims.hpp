#pragma once

#include <cstdint>
#include <vector>

#include "benchmarks/context.hpp"

namespace shakedown {

// GPCNeT's three measurements.
enum class VictimTest {
  ring_latency,    // half of an exchange of 8 B with both neighbours on a random ring
  ring_bandwidth,  // eight messages of 128 KiB to each neighbour, and a barrier
  allreduce,       // of 8 B
};

// The bytes that a rank sends in one step of ring_bandwidth.
inline constexpr std::size_t kRingBytes = std::size_t{2} * 8 * (128U << 10U);

// Over all steps of all ranks, in seconds.
struct StepTimes {
  double mean = 0;
  double slowest_percent = 0;
  Verification verification;
};

// Collective over `all`. Each `ring` is a part of them, with one rank from each node.
StepTimes time_victims(VictimTest test, const Communicator& all, const Communicator& ring, Seconds limit,
                       std::uint64_t seed);

}  // namespace shakedown
