#include "benchmarks/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "platform/input_error.hpp"
#include "platform/memory.hpp"
#include "platform/shell.hpp"
#include "platform/threads.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// "n1:2,n2:2", or nothing for one node or very many.
std::string host_slots(std::span<const std::string> nodes) {
  std::map<std::string, int> slots;
  for (const std::string& node : nodes) ++slots[node];
  std::string list;
  for (const auto& [node, count] : slots) list += fmt::format("{}{}:{}", list.empty() ? "" : ",", node, count);
  return slots.size() > 1 && slots.size() <= kMostNamedNodes ? list : "";
}

}  // namespace

Resources resources_of(const Topology& topology) {
  const int cores = static_cast<int>(topology.cores().size());
  return {.cores = cores,
          .node_cores = cores,
          .numa_domains = static_cast<int>(topology.numa_domains().size()),
          .cache_bytes = topology.cache_bytes(),
          .memory_budget = memory_budget()};
}

Placement placement_of(const Benchmark& benchmark, const Arguments& arguments, const Topology& topology) {
  Placement placement{.threads = benchmark.single_threaded ? 1 : static_cast<int>(topology.cores().size())};
  if (benchmark.placement) placement = benchmark.placement(arguments, topology);
  placement.threads = static_cast<int>(arguments.find(kThreads).value_or(placement.threads));
  return placement;
}

std::vector<Metric> declared_metrics(const Benchmark& benchmark, const Arguments& arguments) {
  std::vector<Metric> metrics = benchmark.metrics;
  if (benchmark.own_metrics) add_new(metrics, benchmark.own_metrics(arguments));
  return metrics;
}

std::vector<Metric> owed_metrics(const Benchmark& benchmark, const Arguments& arguments) {
  std::vector<Metric> metrics = benchmark.metrics;
  if (benchmark.owes) {
    const std::vector<std::string> names = benchmark.owes(arguments);
    std::erase_if(metrics, [&](const Metric& metric) { return std::ranges::find(names, metric.name) == names.end(); });
  }
  if (benchmark.own_metrics) add_new(metrics, benchmark.own_metrics(arguments));
  return metrics;
}

void check_arguments(const Benchmark& benchmark, const Arguments& arguments, const Resources& resources) {
  const int cores_each = resources.node_cores / resources.node_ranks;
  if (const auto threads = arguments.find(kThreads); threads > cores_each)
    throw InputError("threads: {} were asked for, but each rank has room for {}, one to a core", threads.value_or(0),
                     cores_each);
  if (benchmark.check) benchmark.check(arguments, resources);
  const std::uint64_t needed = benchmark.memory ? benchmark.memory(arguments, resources) : 0;
  if (needed > resources.memory_budget)
    throw InputError("`{}` does not fit in memory: it needs {} and may use {}, which is 80% of what is available",
                     command_line(benchmark, arguments, 1), format_quantity(static_cast<double>(needed), "B"),
                     format_quantity(static_cast<double>(resources.memory_budget), "B"));
}

void check_arguments(const Benchmark& benchmark, const Arguments& arguments, const Topology& topology) {
  const Placement placement = placement_of(benchmark, arguments, topology);
  Resources resources = resources_of(topology);
  const int threads = std::min(placement.threads, std::max(1, resources.cores / placement.ranks));
  check_thread_limit(threads);
  resources.ranks = resources.node_ranks = placement.ranks;
  resources.cores = resources.node_cores = placement.ranks * threads;
  check_arguments(benchmark, arguments, resources);
}

std::string command_line(const Benchmark& benchmark, const Arguments& arguments, int ranks,
                         std::span<const std::string> nodes) {
  std::vector<std::string> words;
  // Left unbound, the ranks share out all cores among themselves.
  if (ranks > 1) words = {"mpirun", "-n", std::to_string(ranks), "--bind-to", "none"};
  if (const std::string hosts = host_slots(nodes); !hosts.empty()) words.insert(words.end(), {"--host", hosts});
  words.insert(words.end(), {"shakedown", "bench", benchmark.name});
  std::ranges::copy(arguments.words(), std::back_inserter(words));
  return one_line_command(words);
}

}  // namespace shakedown
