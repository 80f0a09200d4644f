#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "benchmarks/context.hpp"
#include "benchmarks/network/buffers.hpp"
#include "platform/communicator.hpp"

namespace shakedown {

// Samples in the metric's unit, and whether the data arrived intact at all ends.
struct Transfers {
  Samples samples;
  Verification verification;
};

struct Latencies {
  Transfers mean;
  // Of single round trips.
  double median = 0;
  double slowest_percent = 0;
};

// Forward is from the lower rank to the higher.
enum class Flow { forward, backward, both };

// The path between two ranks, timed as the OSU micro-benchmarks time it. Every rank of `ranks` is the end of one path,
// and all make every call: they are timed together, and get the same results.
class Link {
 public:
  // `buffers` must outlive it.
  Link(Communicator ranks, int peer, const Buffers& buffers);

  const Communicator& ranks() const { return ranks_; }

  // Half of a blocking round trip, in seconds.
  Latencies latency(std::size_t bytes, const StoppingRule& rule);
  // Bytes a second over all paths, in windows of 64 messages, which are acknowledged if they go one way.
  Transfers bandwidth(std::size_t bytes, Flow flow, const StoppingRule& rule);
  // The same, by the slowest path's time instead of the mean.
  Transfers bandwidth_of_slowest(std::size_t bytes, Flow flow, const StoppingRule& rule);
  // Sends messages of `each` bytes both ways, for `time` or until there are `most`, and says how many bytes went each
  // way.
  std::uint64_t send_known_volume(std::size_t each, Seconds time, std::uint64_t most) const;

 private:
  bool sends(Flow flow) const { return flow == Flow::both || (flow == Flow::forward) == first_; }
  bool receives(Flow flow) const { return flow == Flow::both || !sends(flow); }

  void send(std::span<const std::byte> message) const;
  void receive(std::span<std::byte> message) const;
  void round_trip(std::size_t bytes) const;
  // Each message starts `stride` bytes after the one before.
  void window(std::size_t bytes, std::size_t messages, Flow flow, std::size_t stride = 0) const;
  std::size_t window_length(std::size_t bytes, Flow flow, const StoppingRule& rule) const;
  Transfers windows(std::size_t bytes, Flow flow, const StoppingRule& rule, bool by_slowest);

  // Puts new data in what is to be sent, and spoils what was received.
  void load(std::size_t bytes);
  Verification check_received(std::size_t bytes, Flow flow) const;
  std::uint64_t seed_of(int rank) const { return loads_ * ranks_.size() + rank; }

  Communicator ranks_;
  int peer_;
  bool first_;
  const Buffers* buffers_;
  std::uint64_t loads_ = 0;
};

}  // namespace shakedown
