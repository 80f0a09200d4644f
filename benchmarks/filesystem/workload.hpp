#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "benchmarks/filesystem/trial.hpp"
#include "store/metric.hpp"

namespace shakedown::storage {

inline constexpr std::uint64_t kUsualFileBytes = 256 << 20;
inline constexpr std::uint64_t kSmallFileBytes = 3901;  // as in IO500's mdtest-hard

struct Workload {
  std::string name;
  std::vector<Metric> owed;    // by every node. One at least is the node's own, and can carry its faults
  std::vector<Metric> others;  // totals, and what not every filesystem has
  // The parameters that it obeys, beside those that all do.
  std::vector<Parameter> obeys;
  std::uint64_t block_bytes = 4 << 20;  // unless --block is given
  int copies = 1;                       // of --size, for each rank
  std::uint64_t small_file_bytes = 0;   // of each of --files
  int least_ranks = 1;
  std::string hazard;  // to a filesystem that others use
  // In the worker. Collective.
  std::function<void(Trial&)> run;
};

std::vector<Workload> bandwidth_workloads();
std::vector<Workload> metadata_workloads();
std::vector<Workload> load_workloads();
Workload integrity_workload();
Workload consistency_workload();
Workload fitness_workload();

inline Metric filesystem_metric(const std::string& name, const std::string& unit, Better better, double least_gap,
                                const std::string& help, MetricKind kind = MetricKind::figure) {
  return {"filesystem." + name, unit, better, "filesystem", least_gap, help, {}, kind};
}

// The same over all nodes of a job that share the filesystem.
inline Metric total_of(Metric metric) {
  metric.name += ".total";
  metric.help = "over all nodes, to the end of the slowest: " + metric.help;
  metric.kind = MetricKind::shared;
  return metric;
}

inline const Metric kVerified =
    filesystem_metric("verified", "B", Better::neither, 0, "the data that a node read back and found right");

// A fault that is the shared filesystem's, and no one node's.
inline const Metric kSharedFault =
    filesystem_metric("fault", "", Better::neither, 0, "a fault of the filesystem itself", MetricKind::shared);

}  // namespace shakedown::storage
