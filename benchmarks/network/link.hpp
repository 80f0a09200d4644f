#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "benchmarks/context.hpp"
#include "platform/communicator.hpp"

namespace shakedown {

// Samples in the metric's unit, and whether the data arrived intact at both ends.
struct Transfers {
  Samples samples;
  Verification verification;
};

// The path between two ranks, timed as the OSU micro-benchmarks time it. Both ranks make every call.
class Link {
 public:
  // `pair` has two ranks.
  Link(Communicator pair, std::size_t most_bytes);
  Link(const Link&) = delete;
  Link(Link&&) = default;

  // Half of a blocking round trip, in seconds.
  Transfers latency(std::size_t bytes, const StoppingRule& rule);
  // Bytes a second from the first rank to the second, in windows of 64 messages and an acknowledgement.
  Transfers bandwidth(std::size_t bytes, const StoppingRule& rule);

 private:
  void send(std::span<const std::byte> message) const;
  void receive(std::span<std::byte> message) const;
  void round_trip(std::size_t bytes) const;
  // Each message starts `stride` bytes after the one before.
  void window(std::size_t bytes, std::size_t messages, std::size_t stride) const;

  // Puts new data in what is to be sent, and spoils what was received.
  void load(std::size_t bytes);
  Verification check_received(std::size_t bytes) const;

  Communicator pair_;
  int peer_;
  // From the heap, as OSU's and applications' are. Huge pages can triple the bandwidth of shared memory.
  std::vector<std::byte> storage_;
  std::span<std::byte> outgoing_;
  std::span<std::byte> incoming_;
  std::uint64_t loads_ = 0;
};

}  // namespace shakedown
