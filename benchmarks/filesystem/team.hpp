#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/context.hpp"
#include "benchmarks/filesystem/isolated.hpp"

namespace shakedown::storage {

// What a worker asks of its rank. Those from `meet` on are collective.
enum class Ask {
  nothing,
  note_figure,
  note_sharing,
  mpi_read,
  mpi_write,
  meet,
  sum,
  max,
  node_sum,
  node_max,
  publish,
  mpi_create,
  mpi_open,
  mpi_sync,
  mpi_close,
  finish
};

enum class Among { all, node };

// Who takes part in an attempt.
struct Roster {
  int rank = 0;
  std::vector<int> node_of;        // by rank: an index into `nodes`
  std::vector<std::string> nodes;  // in the order of their first ranks
  std::uint64_t token = 0;         // names the attempt's directories, and keys its data

  int size() const { return static_cast<int>(node_of.size()); }
  int node() const { return node_of[rank]; }
  // Whether this is the first rank of its node.
  bool leads() const;
  // "rank 3 on n2"
  std::string describe(int other) const;
};

// A worker's way to the others. A worker makes no MPI call itself: its rank makes them on its behalf. A collective call
// never returns if any worker has failed or hung, since the ranks then kill them all; so workloads need not keep step
// after a fault, and simply throw it.
class Team : public Roster {
 public:
  Team(Roster roster, const Channel& line, std::span<std::byte> window)
      : Roster(std::move(roster)), line_(line), window_(window) {}

  // Collective.
  void meet();
  void sum(std::span<double> values, Among among = Among::all);
  void max(std::span<double> values, Among among = Among::all);
  double sum(double value, Among among = Among::all);
  double max(double value, Among among = Among::all);
  bool any(bool value) { return max(value ? 1 : 0) > 0; }
  // Records what has been noted so far, which otherwise happens only if the attempt succeeds. Collective.
  void publish() const { ask(Ask::publish); }
  // The seconds spent in all the above.
  double waited() const { return waited_; }

  // Only a node's first rank is heard.
  void note(const Figure& figure) const;
  void note_sharing(bool shared) const;

  // Gives the rank's answer.
  std::string ask(Ask what, std::string_view bytes = {}) const;
  // The memory through which MPI-IO's data passes.
  std::span<std::byte> window() const { return window_; }

 private:
  void reduce(Ask what, std::span<double> values);

  const Channel& line_;
  std::span<std::byte> window_;
  double waited_ = 0;
};

// The other end of Team::note().
Figure decoded_figure(const std::string& bytes);

}  // namespace shakedown::storage
