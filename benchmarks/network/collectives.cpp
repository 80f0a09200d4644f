// Barrier, allreduce and alltoall, over message sizes and job sizes that double.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "benchmarks/network/collective_calls.hpp"
#include "benchmarks/network/list.hpp"
#include "benchmarks/network/proof.hpp"
#include "benchmarks/network/sweep.hpp"
#include "platform/mpi_start_up.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// Alltoall's sweep ends where a rank would send more than this in all.
constexpr std::size_t kMostAlltoallBytes = 64 << 20;

const std::vector<std::string> kCalls{"barrier", "allreduce", "alltoall"};

const TextParameter kMeasure({.name = "measure",
                              .help = "the collectives to time",
                              .default_value = "barrier,allreduce,alltoall",
                              .check = [](std::string_view list) { check_measures(list, kCalls); }});
const DurationParameter kFigureSeconds = seconds_parameter("the time for each figure", "20 ms", 60);

constexpr MetricKind kShared = MetricKind::shared;
const Metric kBarrier = network_metric("network.barrier", "s", 0.25, kShared, "one barrier");
const Metric kAllreduce = network_metric("network.allreduce", "s", 0.25, kShared, "one sum of floats over all ranks");
const Metric kAlltoall =
    network_metric("network.alltoall", "s", 0.25, kShared, "one exchange of a message between every two ranks");
const Metric kInit =
    network_metric("network.mpi_init", "s", 1, kShared, "the longest that a rank of the whole job spent in MPI_Init");

std::size_t buffer_bytes(const Arguments& arguments, std::size_t ranks) {
  const std::size_t alltoall =
      std::max(std::min(ranks * arguments.get(kMaxSize), kMostAlltoallBytes), ranks * arguments.get(kMinSize));
  return std::max({is_measured(arguments, "alltoall") ? alltoall : 0, arguments.get(kMaxSize), kProofMessageBytes});
}

// The ranks of jobs of 2, 4, 8... and all nodes. On a single node, of so many ranks.
std::vector<std::vector<int>> growing_jobs(const Context& context) {
  std::vector<std::vector<int>> units = ranks_by_node(context.nodes());
  if (units.size() == 1) {
    units.clear();
    for (int rank = 0; rank < context.ranks().size(); ++rank) units.push_back({rank});
  }
  std::vector<std::vector<int>> jobs;
  std::vector<int> ranks;
  for (std::size_t count = 1; count <= units.size(); ++count) {
    ranks.insert(ranks.end(), units[count - 1].begin(), units[count - 1].end());
    if (count > 1 && (std::has_single_bit(count) || count == units.size())) jobs.push_back(ranks);
  }
  return jobs;
}

struct Call {
  const Metric* metric = nullptr;
  std::size_t bytes = 0;
};

std::vector<Call> calls_of(const Arguments& arguments, std::size_t ranks, std::size_t room) {
  std::vector<Call> calls;
  if (is_measured(arguments, "barrier")) calls.push_back({&kBarrier});
  std::vector<std::size_t> sizes = message_sizes(arguments);
  if (is_measured(arguments, "allreduce"))
    for (const std::size_t bytes : sizes)
      if (bytes >= sizeof(float) || bytes == sizes.back())
        calls.push_back({&kAllreduce, std::max<std::size_t>(1, bytes / sizeof(float)) * sizeof(float)});
  if (is_measured(arguments, "alltoall"))
    for (const std::size_t bytes : sizes)
      if (bytes * ranks <= room) calls.push_back({&kAlltoall, bytes});
  return calls;
}

Transfers time_call(const Call& call, const Communicator& ranks, const Buffers& buffers, const StoppingRule& rule) {
  if (call.metric == &kBarrier) return time_barrier(ranks, rule);
  return (call.metric == &kAllreduce ? time_allreduce : time_alltoall)(ranks, buffers, call.bytes, rule);
}

void measure_job(Crew& crew, const Buffers& buffers, const std::vector<int>& members, Figure blank) {
  const Context& context = crew.context();
  const StoppingRule rule{.limit = context.get(kFigureSeconds)};
  const bool member = std::ranges::count(members, crew.ranks().rank()) > 0;
  Communicator ranks = crew.ranks().split(member ? 0 : 1);
  if (crew.any_share_core(members)) ranks.yield_while_waiting();
  std::vector<std::string> nodes;  // each node's ranks come together
  for (const int rank : members)
    if (nodes.empty() || nodes.back() != crew.node_of(rank)) nodes.push_back(crew.node_of(rank));
  blank.peers = nodes;
  blank.parameters.insert({{"nodes", std::to_string(nodes.size())}, {"ranks", std::to_string(members.size())}});

  context.progress(fmt::format("{} ranks", members.size()));
  for (const Call& call : calls_of(context.arguments(), members.size(), buffers.incoming().size())) {
    const std::string stage = fmt::format("{} of {} on {} ranks", call.metric->name,
                                          format_quantity(static_cast<double>(call.bytes), "B"), members.size());
    crew.begin("in " + stage, rule.limit);
    const Figure figure =
        figure_of(blank, *call.metric, call.bytes, member ? time_call(call, ranks, buffers, rule) : Transfers());
    crew.end();
    if (std::ssize(members) == crew.ranks().size())
      record_shared(context, {figure});
    else
      context.record_here(figure);
  }
}

void run(Context& context) {
  if (context.ranks().size() < 2) {
    record_not_applicable(context, "there is only one rank");
    return;
  }
  Crew crew(context, context.resources().node_ranks == 1);
  const Buffers buffers(context, buffer_bytes(context.arguments(), crew.ranks().size()));
  const Proof proof(crew, buffers);
  Figure start = figure_of(proof.blank(), kInit, 0,
                           {single_sample(crew.ranks().max(mpi_start_up_time().count())), Verification::passed()});
  start.parameters.insert(
      {{"nodes", std::to_string(crew.leaders().size())}, {"ranks", std::to_string(crew.ranks().size())}});
  record_shared(context, {start});
  for (const std::vector<int>& members : growing_jobs(context)) measure_job(crew, buffers, members, proof.blank());
  proof.conclude();
}

void check(const Arguments& arguments, const Resources& /*resources*/) {
  message_sizes(arguments);
  transport_environment(arguments);
}

std::vector<std::string> owes(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const std::string& call : kCalls)
    if (is_measured(arguments, call)) names.push_back("network." + call);
  return names;
}

}  // namespace

Benchmark collectives_benchmark() {
  return {.name = "collectives",
          .help = "barrier, allreduce and alltoall, on 2, 4, 8... and all nodes",
          .parameters = {kMinSize, kMaxSize, kFigureSeconds, kMeasure, with_default(kRanksPerNode, "1"), kTransport,
                         kRail, kBufferDevice, kBufferGpu, kPatience},
          .metrics = {kBarrier, kAllreduce, kAlltoall, kInit, kTransportProof, kPortErrors},
          .scope = Scope::all_nodes,
          .single_threaded = true,
          .placement = ranks_per_node,
          .check = check,
          .memory =
              [](const Arguments& arguments, const Resources& resources) {
                return 2 * buffer_bytes(arguments, resources.ranks) * resources.node_ranks;
              },
          .owes = owes,
          .environment = transport_environment,
          .longest_silence = std::chrono::minutes(10),
          .run = run};
}

}  // namespace shakedown
