#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "benchmarks/filesystem/trial.hpp"

// Phases and single calls, timed as IOR and mdtest time them.
namespace shakedown::storage {

// Bytes or calls, and the time that they took.
struct Tally {
  double node_amount = 0;
  double node_seconds = 0;  // its slowest rank's, without the time spent waiting for others
  double all_amount = 0;
  double all_seconds = 0;  // from the common start to the last rank's end

  Tally& operator+=(const Tally& more);
};

class Stopwatch {
 public:
  // Collective: all ranks start together.
  explicit Stopwatch(Team& team);
  // Notes the end of this rank's work.
  void stop();
  // Collective. A rank that did nothing took no time.
  Tally tally(std::uint64_t amount) const;

 private:
  Team& team_;
  Clock::time_point start_;
  double waited_ = 0;
  double seconds_ = 0;
};

// A sample from each round.
struct Rates {
  Samples node;
  Samples total;

  void add(const Tally& tally);
  // Notes the node's figure and, if the nodes share the filesystem, the job's under `total_metric`.
  void note(const Trial& trial, Figure figure, const std::string& total_metric) const;
  // Whether to take another sample, having begun at `start`. Collective.
  bool want_more(Trial& trial, Clock::time_point start, std::size_t least = 3) const;
};

// The times of single calls, to 6%, in memory that does not grow.
class Laps {
 public:
  void restart() { last_ = Clock::now(); }
  // Counts the time since the last lap, and gives the time now.
  Clock::time_point lap();
  void add(std::chrono::nanoseconds time);

  double longest() const { return longest_; }
  // Makes these the laps of all those ranks. Collective.
  void merge(Team& team, Among among);
  // The time within which this share of the calls returned.
  double quantile(double share) const;

 private:
  static constexpr int kPerOctave = 16;
  Clock::time_point last_ = Clock::now();
  std::array<double, std::size_t{64} * kPerOctave> counts_{};
  double longest_ = 0;
};

// IOR's stonewall with wear-out. Takes `count` steps, or as many as fit in `limit`; then every rank catches up with the
// one that got furthest. `flush` follows each of the two runs. Gives the number of steps. Collective.
std::uint64_t until_stonewall(Trial& trial, std::uint64_t count, Seconds limit, Laps& laps,
                              const std::function<void(std::uint64_t)>& step, const std::function<void()>& flush);

}  // namespace shakedown::storage
