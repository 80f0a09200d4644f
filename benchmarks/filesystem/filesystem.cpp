// `bench filesystem`: the choice of workload, and its attempts until every node has figures or a finding.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "benchmarks/filesystem/attempt.hpp"
#include "benchmarks/filesystem/blame.hpp"
#include "benchmarks/filesystem/check.hpp"
#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/workload.hpp"
#include "benchmarks/list.hpp"
#include "store/text.hpp"

namespace shakedown::storage {
namespace {

constexpr int kMostAttempts = 6;

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = [] {
    std::vector<Workload> list = bandwidth_workloads();
    for (const std::vector<Workload>& more :
         {load_workloads(), metadata_workloads(), {integrity_workload(), consistency_workload(), fitness_workload()}})
      list.insert(list.end(), more.begin(), more.end());
    return list;
  }();
  return all;
}

const ChoiceParameter& workload_parameter() {
  static const ChoiceParameter parameter = [] {
    Parameter choice{.name = "workload", .help = "what to do there", .default_value = workloads().front().name};
    std::ranges::transform(workloads(), std::back_inserter(choice.choices), &Workload::name);
    return ChoiceParameter(choice);
  }();
  return parameter;
}

const Workload& workload_of(const Arguments& arguments) {
  return *std::ranges::find(workloads(), arguments.get(workload_parameter()), &Workload::name);
}

// "/scratch/", "/scratch/." and "/scratch" are one part.
std::string part_name(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// Gives a figure all that makes it unlike one taken in another way.
Figure identified(Figure figure, const Arguments& arguments, int ranks) {
  figure.part = part_name(arguments.get(kPath));
  const auto add = [&](const char* name, const auto& value) {
    if (value) figure.parameters[name] = std::to_string(*value);
  };
  if (const auto size = arguments.find(kSize))
    figure.parameters["file_bytes"] = std::to_string(*size / File::kAlignment * File::kAlignment);
  add("block_bytes", arguments.find(kBlock));
  add("files", arguments.find(kFiles));
  add("stripe_count", arguments.find(kStripeCount));
  add("stripe_bytes", arguments.find(kStripeSize));
  if (ranks > 1) figure.parameters["ranks"] = std::to_string(ranks);
  if (arguments.get(kDirect)) figure.parameters["direct"] = "true";
  if (uses_mpi_io(arguments)) figure.parameters["api"] = arguments.get(kApi);
  return figure;
}

// What this node has to say in place of its figures, or beside them.
std::vector<Figure> findings(const Context& context, const Blame& blame, bool measured) {
  const Arguments& arguments = context.arguments();
  const auto verdict = [](const Fault& fault) {
    return Verification::fault(fault.cause, printable(fault.detail), fault.outcome);
  };
  std::vector<Figure> figures;
  const auto add = [&](const Metric& metric, const Verification& verification) {
    figures.push_back(
        identified({.metric = metric.name, .verification = verification}, arguments, context.ranks().size()));
  };
  const auto own = blame.of_nodes().find(context.nodes()[context.ranks().rank()]);
  const bool faulty = own != blame.of_nodes().end();
  const Verification unmeasured = Verification::unknown(
      blame.of_filesystem() ? "a fault of the shared filesystem ended the test" : "faults of nodes ended the test");
  for (const Metric& metric : workload_of(arguments).owed)
    if (faulty && metric.kind != MetricKind::shared)
      add(metric, verdict(own->second));
    else if (faulty || !measured)
      add(metric, unmeasured);
  if (const std::optional<Fault>& fault = blame.of_filesystem()) add(kSharedFault, verdict(*fault));
  return figures;
}

void run(Context& context) {
  const Arguments& arguments = context.arguments();
  const Workload& workload = workload_of(arguments);
  const std::uint64_t block_bytes = block_bytes_of(workload, arguments);
  const auto start = Clock::now();
  Attempt attempt{.context = context, .block_bytes = block_bytes};
  attempt.work = [&](Team& team) {
    Trial trial(team, context, block_bytes, Clock::now() - start);
    workload.run(trial);
  };
  attempt.record = [&](std::vector<Figure> figures, const Roster& roster) {
    for (Figure& figure : figures) {
      figure = identified(figure, arguments, roster.size());
      figure.peers = roster.nodes;
    }
    context.record_all(figures);
  };

  const std::size_t nodes = std::set(context.nodes().begin(), context.nodes().end()).size();
  Blame blame;
  bool measured = false;
  bool shared = false;
  bool again = true;
  for (int count = 0; again && !measured && count < kMostAttempts; ++count) {
    context.progress(fmt::format("{} in {}", workload.name, printable(arguments.get(kPath).string())));
    attempt.takes_part = !blame.of_nodes().contains(context.nodes()[context.ranks().rank()]);
    const AttemptResult result = make_attempt(attempt);
    measured = result.measured;
    shared |= result.shared;
    again = blame.weigh(result.faults, nodes - blame.of_nodes().size(), shared);
  }
  context.record_all(findings(context, blame, measured));
}

std::vector<std::string> hazards(const Arguments& arguments) {
  const std::string& hazard = workload_of(arguments).hazard;
  if (hazard.empty()) return {};
  return {fmt::format("puts {} on {}, which slows all who share that filesystem", hazard,
                      printable(arguments.get(kPath).string()))};
}

// Each rank forks a worker, which some RDMA libraries must be told of.
Facts environment(const Arguments& /*arguments*/) {
  return {{"RDMAV_FORK_SAFE", "1"}, {"CXI_FORK_SAFE", "1"}, {"OMPI_MCA_mpi_warn_on_fork", "0"}};
}

}  // namespace
}  // namespace shakedown::storage

namespace shakedown {

Benchmark filesystem_benchmark() {
  using namespace storage;
  Benchmark benchmark{
      .name = "filesystem",
      .help = "bandwidth, metadata, integrity, consistency, fitness or stress of a filesystem",
      .parameters = {kPath, workload_parameter(), kSize, kSeconds, kBlock, kFiles, kStonewall, kDirect, kApi,
                     kStripeCount, kStripeSize, kType, kOptions, kShared, kMaxWait, kPatience, kRanksPerNode},
      .single_threaded = true,
      .environment = environment,
      .hazards = hazards,
      .run = run};
  for (const Workload& workload : workloads()) {
    add_new(benchmark.metrics, workload.owed);
    add_new(benchmark.metrics, workload.others);
  }
  benchmark.metrics.push_back(kSharedFault);
  benchmark.placement = [](const Arguments& arguments, const Topology&) {
    const int least = least_ranks_of(workload_of(arguments), arguments);
    return Placement{.ranks = static_cast<int>(arguments.find(kRanksPerNode).value_or(least))};
  };
  benchmark.check = [](const Arguments& arguments, const Resources& resources) {
    check_workload(workload_of(arguments), arguments, resources);
  };
  benchmark.memory = [](const Arguments& arguments, const Resources& resources) {
    return block_bytes_of(workload_of(arguments), arguments) * resources.node_ranks;
  };
  benchmark.owes = [](const Arguments& arguments) {
    std::vector<std::string> names;
    std::ranges::transform(workload_of(arguments).owed, std::back_inserter(names), &Metric::name);
    return names;
  };
  benchmark.tidy = [](const Arguments& arguments, const std::string& owner) {
    remove_abandoned(arguments.get(kPath), owner);
  };
  return benchmark;
}

}  // namespace shakedown
