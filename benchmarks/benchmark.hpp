#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/parameter.hpp"
#include "platform/topology.hpp"
#include "store/metric.hpp"

namespace shakedown {

class Context;

// Which nodes one execution spans.
enum class Scope { each_node, group, all_nodes, controller };

// Naming every node in each node's measurements would grow with the square of a job's size, so larger jobs do not.
inline constexpr std::size_t kMostNamedNodes = 64;

// How a benchmark wants to be started on one node. More than one rank needs a launcher.
struct Placement {
  int ranks = 1;
  int threads = 1;  // in each rank
};

// A job's arguments passed their checks where the plan was read, so a path that its node lacks is that node's fault.
enum class Caller { user, job };

// What an execution has to work with, as planned from its placement or as the launcher really gave it.
struct Resources {
  int ranks = 1;
  int cores = 1;  // over all ranks, with a thread on each
  int node_ranks = 1;
  int node_cores = 1;
  int numa_domains = 1;             // those of Topology::numa_domains()
  std::uint64_t cache_bytes = 0;    // Topology::cache_bytes()
  std::uint64_t memory_budget = 0;  // for all ranks on this node
  Caller caller = Caller::user;
};

// Flags, plan keys, `shakedown list` and validation all derive from this. The functions before `run` may be left out.
struct Benchmark {
  std::string name;
  std::string help;
  std::vector<Parameter> parameters;
  std::vector<Metric> metrics;
  Scope scope = Scope::each_node;
  // Each rank then keeps to one core, and MPI is started in its faster mode.
  bool single_threaded = false;
  // It measures NUMA domains one at a time, so a limit on threads holds for each domain and leaves none out.
  bool domain_by_domain = false;
  // Pure. Default: one rank, with a thread on each core unless single_threaded.
  std::function<Placement(const Arguments&, const Topology&)> placement;
  // Throws InputError for arguments that cannot work. It may read files, but changes nothing and uses no MPI.
  std::function<void(const Arguments&, const Resources&)> check;
  // The bytes that all ranks on this node need together. Pure, and asked only once `check` has passed.
  std::function<std::uint64_t(const Arguments&, const Resources&)> memory;
  // The names of the metrics that an execution must yield. Default: all.
  std::function<std::vector<std::string>(const Arguments&)> owes;
  // Metrics that the arguments define, beside those above. All are owed. Pure.
  std::function<std::vector<Metric>(const Arguments&)> own_metrics;
  // Variables that its ranks need before MPI starts. The plan's own take precedence. Pure.
  std::function<Facts(const Arguments&)> environment;
  // What it would do with these arguments that can hurt a production cluster, for --dry-run to list. Pure.
  std::function<std::vector<std::string>(const Arguments&)> hazards;
  // If not zero, it has hung once it has been silent for so long: no figure, and no Context::beat().
  std::chrono::seconds longest_silence{};
  // Its `seconds` may be shared out among a chain of jobs, whose series are then joined.
  bool divisible = false;
  // Removes what a killed execution with these arguments and this Context::owner() left behind, as far as this host
  // can see it. It may hang on a dead mount, so it is called in a child process, without MPI.
  std::function<void(const Arguments&, const std::string& owner)> tidy;
  // Called on every rank.
  std::function<void(Context&)> run;
};

// The explicit list, in benchmarks/list.cpp.
std::span<const Benchmark> all_benchmarks();
// Throws InputError, naming those that exist.
const Benchmark& find_benchmark(std::string_view name, std::span<const Benchmark> among = all_benchmarks());
// For starting MPI, which comes before any error can be reported: false for an unknown name.
bool is_single_threaded(std::string_view name);

// The resources of one rank with a thread on every core of `topology`, and this node's memory budget.
Resources resources_of(const Topology& topology);

// With the `threads` argument applied.
Placement placement_of(const Benchmark& benchmark, const Arguments& arguments, const Topology& topology);
// All that an execution may yield, and those that it must.
std::vector<Metric> declared_metrics(const Benchmark& benchmark, const Arguments& arguments);
std::vector<Metric> owed_metrics(const Benchmark& benchmark, const Arguments& arguments);

// Throws InputError if the benchmark rejects the arguments or would not fit in the memory budget.
void check_arguments(const Benchmark& benchmark, const Arguments& arguments, const Resources& resources);
// The same, for an execution on this node alone, as placement_of() would place it.
void check_arguments(const Benchmark& benchmark, const Arguments& arguments, const Topology& topology);

// The shell command that runs it by hand: "shakedown bench memory --seconds 1", under mpirun for several ranks. `nodes`
// has each rank's node, and is needed only if they differ.
std::string command_line(const Benchmark& benchmark, const Arguments& arguments, int ranks,
                         std::span<const std::string> nodes = {});

}  // namespace shakedown
