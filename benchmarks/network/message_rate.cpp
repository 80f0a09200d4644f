// Messages a second between two nodes, with a rank on every core of each.

#include <algorithm>

#include "benchmarks/network/list.hpp"
#include "benchmarks/network/proof.hpp"
#include "benchmarks/network/sweep.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

const DurationParameter kSweepSeconds =
    seconds_parameter("the time for the whole sweep, shared equally among its sizes", "1");

const Metric kMessageRate = network_metric("network.message_rate", "1/s", 0.15, MetricKind::link,
                                           "the messages that all ranks of a node send to those of another");

void check(const Arguments& arguments, const Resources& resources) {
  message_sizes(arguments);
  transport_environment(arguments);
  // A plan's step with one rank on each node is checked as if it had only the one.
  if (resources.ranks < 2 && !arguments.find(kRanksPerNode))
    throw InputError("message-rate needs at least two MPI ranks; start it with mpirun, and a rank on each core");
}

std::size_t buffer_bytes(const Arguments& arguments) {
  return std::max<std::size_t>(arguments.get(kMaxSize), kProofMessageBytes);
}

// Each rank of a node is paired with its like on the other. On a single node, the first half sends to the second.
std::vector<Round> teams_of(const Round& round, const std::vector<std::vector<int>>& nodes) {
  const auto ranks_with = [&](int leader) {
    return std::span(*std::ranges::find(nodes, leader, [](const std::vector<int>& ranks) { return ranks.front(); }));
  };
  std::vector<Round> teams;
  for (const RankPair leaders : round) {
    std::span<const int> first = ranks_with(leaders.first);
    const std::span<const int> second = nodes.size() == 1 ? first.last(first.size() / 2) : ranks_with(leaders.second);
    Round& team = teams.emplace_back();
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) team.push_back({first[i], second[i]});
  }
  return teams;
}

void run(Context& context) {
  if (context.ranks().size() < 2) {
    record_not_applicable(context, "there is only one rank");
    return;
  }
  const std::vector<std::size_t> sizes = message_sizes(context.arguments());
  const StoppingRule rule{.limit = context.get(kSweepSeconds) / sizes.size()};
  Crew crew(context, false);
  const Buffers buffers(context, buffer_bytes(context.arguments()));
  const Proof proof(crew, buffers);
  bool measured = false;  // a node that only partners the odd one out keeps the figures of its own pair
  for (const Round& round : pair_by_node(context.nodes())) {
    std::optional<Crew::End> end = crew.join_teams(teams_of(round, ranks_by_node(context.nodes())), buffers);
    for (const std::size_t bytes : sizes) {
      const std::string stage = "messages of " + format_quantity(static_cast<double>(bytes), "B");
      context.progress(stage);
      crew.begin("in " + stage, rule.limit);
      std::vector<Figure> figures;
      if (end) {
        crew.await(crew.node_of(end->peer));
        Transfers transfers = end->link.bandwidth(bytes, Flow::forward, rule);
        transfers.samples = scaled(transfers.samples, 1 / static_cast<double>(bytes));
        Figure figure = figure_of(proof.blank(), kMessageRate, bytes, transfers);
        figure.parameters["pairs"] = std::to_string(end->link.ranks().size() / 2);
        figure.peers = {crew.node_of(end->peer)};
        if (crew.is_leader() && !measured) figures.push_back(figure);
      }
      crew.end();
      context.record_all(figures);
    }
    measured = end.has_value();
  }
  proof.conclude();
}

}  // namespace

Benchmark message_rate_benchmark() {
  return {.name = "message-rate",
          .help = "messages a second between two nodes, with a rank on each core",
          .parameters = {kMinSize, kMaxSize, kSweepSeconds, kRanksPerNode, kTransport, kRail, kBufferDevice, kBufferGpu,
                         kPatience},
          .metrics = {kMessageRate, kTransportProof, kPortErrors},
          .scope = Scope::group,
          .single_threaded = true,
          .placement = ranks_per_node,
          .check = check,
          .memory = [](const Arguments& arguments,
                       const Resources& resources) { return 2 * buffer_bytes(arguments) * resources.node_ranks; },
          .owes = [](const Arguments&) { return std::vector{kMessageRate.name}; },
          .environment = transport_environment,
          .run = run};
}

}  // namespace shakedown
