#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/context.hpp"
#include "benchmarks/network/link.hpp"
#include "benchmarks/network/pairing.hpp"
#include "benchmarks/network/stall_watch.hpp"

namespace shakedown {

inline const DurationParameter kPatience({.name = "patience",
                                          .help = "how long ranks wait for one another before the job counts as hung",
                                          .default_value = "60",
                                          .min = 1,
                                          .max = 86400});

inline const Facts kWithinNode{{"link", "intra-node"}};
inline const Facts kBetweenNodes{{"link", "inter-node"}};

// The ranks of a benchmark of the network. They go through it in stages, under a watchdog.
class Crew {
 public:
  // Collective. With `leaders_only`, each node's first rank moves to a core near the adapter.
  Crew(const Context& context, bool leaders_only);

  const Context& context() const { return context_; }
  // All of them, yielding if any share a core.
  const Communicator& ranks() const { return ranks_; }
  const std::string& node_of(int rank) const { return context_.nodes()[rank]; }
  bool spans_nodes() const { return leaders_.size() > 1; }
  const std::vector<int>& leaders() const { return leaders_; }
  bool is_leader() const;
  int cpu_of(int rank) const { return seats_[rank].cpu; }
  bool share_core(int first, int second) const { return seats_[first] == seats_[second]; }
  bool any_share_core(const std::vector<int>& ranks) const;

  // Waits, asleep, for all to finish the stage before. The next, such as "in round 2", should take about `expected`.
  void begin(const std::string& stage, Seconds expected = {});
  // Waits likewise, so that what comes next does not disturb those that are still being measured.
  void end();
  // Says for whom this rank may have to wait in this stage.
  void await(const std::string& whom);

  // Collective. This rank's end of its pair, which is timed by itself; nothing for a rank that sits the round out.
  struct End {
    Link link;
    int peer = 0;
  };
  std::optional<End> join(const Round& round, const Buffers& buffers) const;
  // Likewise, where the pairs of each team are timed together.
  std::optional<End> join_teams(const std::vector<Round>& teams, const Buffers& buffers) const;

 private:
  // Containers on one kernel have different names, and may still share a core.
  struct Seat {
    std::uint64_t kernel = 0;
    int cpu = 0;

    auto operator<=>(const Seat&) const = default;
  };
  Seat take_seat(bool leaders_only) const;

  const Context& context_;
  Seconds patience_;
  StallWatch watch_;
  Communicator ranks_;
  std::vector<int> leaders_;
  std::vector<Seat> seats_;  // by rank
  std::string stage_ = "at the start";
};

}  // namespace shakedown
