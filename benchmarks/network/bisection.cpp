// The bandwidth between two halves of the nodes, when all send and receive at once.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "benchmarks/network/list.hpp"
#include "benchmarks/network/proof.hpp"
#include "benchmarks/network/sweep.hpp"

namespace shakedown {
namespace {

const BytesParameter kSize(
    {.name = "size", .help = "each message", .default_value = "1 MiB", .min = 1, .max = 1 << 30});
const DurationParameter kCutSeconds = seconds_parameter("the time for each cut", "0.5", 60);
const IntegerParameter kCuts(
    {.name = "cuts", .help = "the random ways of halving the nodes", .default_value = "8", .min = 1, .max = 1000});

const Metric kBisection = network_metric("network.bisection", "B/s", 0.10, MetricKind::shared,
                                         "the bandwidth between two halves of the nodes, both directions together");

std::size_t buffer_bytes(const Arguments& arguments) {
  return std::max<std::size_t>(arguments.get(kSize), kProofMessageBytes);
}

// The first half of `order` meets the second, rank by rank. An odd node out rests.
Round across(const std::vector<int>& order, const std::vector<std::vector<int>>& nodes) {
  Round pairs;
  const std::size_t half = order.size() / 2;
  for (std::size_t node = 0; node < half; ++node) {
    const std::vector<int>& first = nodes[order[node]];
    const std::vector<int>& second = nodes[order[node + half]];
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) pairs.push_back({first[i], second[i]});
  }
  return pairs;
}

// All ranks get the result.
Transfers measure(Crew& crew, const Buffers& buffers, const Round& pairs, std::int64_t number) {
  const Context& context = crew.context();
  const StoppingRule rule{.limit = context.get(kCutSeconds)};
  context.progress(fmt::format("cut {}", number));
  crew.begin(fmt::format("in cut {}", number), rule.limit);
  std::optional<Crew::End> end = crew.join_teams({pairs}, buffers);
  Transfers transfers{single_sample(0), Verification::passed()};
  if (end) transfers = end->link.bandwidth_of_slowest(context.get(kSize), Flow::both, rule);
  crew.end();
  return {single_sample(crew.ranks().max(median_of(transfers.samples))), agreed(transfers.verification, crew.ranks())};
}

void run(Context& context) {
  Crew crew(context, context.resources().node_ranks == 1);
  if (!crew.spans_nodes()) {
    record_not_applicable(context, "there is only one node");
    return;
  }
  const Buffers buffers(context, buffer_bytes(context.arguments()));
  const Proof proof(crew, buffers);
  const std::vector<std::vector<int>> nodes = ranks_by_node(context.nodes());
  std::vector<int> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto record = [&](const char* cut, const Transfers& transfers) {
    Figure figure = figure_of(proof.blank(), kBisection, context.get(kSize), transfers);
    figure.parameters.insert({{"cut", cut}, {"nodes", std::to_string(nodes.size())}});
    record_shared(context, {figure});
  };

  record("halves", measure(crew, buffers, across(order, nodes), 0));
  Transfers random{.verification = Verification::passed()};
  for (std::int64_t cut = 1; cut <= context.get(kCuts); ++cut) {
    const Transfers one = measure(crew, buffers, across(shuffled(order, context.get(kSeed) + cut), nodes), cut);
    random.samples.push_back(one.samples.front());
    if (random.verification.ok()) random.verification = one.verification;
  }
  record("random", random);
  proof.conclude();
}

}  // namespace

Benchmark bisection_benchmark() {
  return {.name = "bisection",
          .help = "the bandwidth between two halves of the nodes",
          .parameters = {kSize, kCutSeconds, kCuts, kSeed, with_default(kRanksPerNode, "1"), kTransport, kRail,
                         kBufferDevice, kBufferGpu, kPatience},
          .metrics = {kBisection, kTransportProof, kPortErrors},
          .scope = Scope::all_nodes,
          .single_threaded = true,
          .placement = ranks_per_node,
          .check = [](const Arguments& arguments, const Resources&) { transport_environment(arguments); },
          .memory = [](const Arguments& arguments,
                       const Resources& resources) { return 2 * buffer_bytes(arguments) * resources.node_ranks; },
          .owes = [](const Arguments&) { return std::vector{kBisection.name}; },
          .environment = transport_environment,
          .longest_silence = std::chrono::minutes(10),
          .run = run};
}

}  // namespace shakedown
