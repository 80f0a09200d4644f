// Latency and bandwidth between pairs of MPI ranks, over message sizes that double from one byte.

#include <algorithm>
#include <optional>

#include "benchmarks/context.hpp"
#include "benchmarks/list.hpp"
#include "benchmarks/network/link.hpp"
#include "benchmarks/network/pairing.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

const BytesParameter kMaxSize(
    {.name = "max-size", .help = "the largest message", .default_value = "4 MiB", .min = 1, .max = 1 << 30});
const DurationParameter kSweepSeconds({.name = "seconds",
                                       .help = "the time for the whole sweep, shared equally among its figures",
                                       .default_value = "2",
                                       .min = kSeconds.min,
                                       .max = kSeconds.max});

const Facts kSharedMemory{{"link", "intra-node"}};

const Metric kLatency{.name = "network.latency",
                      .unit = "s",
                      .better = Better::lower,
                      .subsystem = "network",
                      .least_gap = 0.15,
                      .help = "half of a round trip between two ranks",
                      .stand_in = kSharedMemory};
const Metric kBandwidth{.name = "network.bandwidth",
                        .unit = "B/s",
                        .better = Better::higher,
                        .subsystem = "network",
                        .least_gap = 0.10,
                        .help = "one-way bandwidth between two ranks, with 64 messages in flight",
                        .stand_in = kSharedMemory};

void check(const Arguments& /*arguments*/, const Resources& resources) {
  if (resources.ranks < 2)
    throw InputError("network needs at least two MPI ranks; start it as `mpirun -n 2 shakedown bench network`");
}

// This rank's end of a pair, and what its figures have in common.
struct End {
  Link link;
  Figure figure;
};

// Collective. Nothing for a rank that sits the round out.
std::optional<End> join(const Context& context, const Round& round) {
  const int rank = context.ranks().rank();
  const auto pair = std::ranges::find_if(round, [&](RankPair p) { return p.first == rank || p.second == rank; });
  Communicator ranks = context.ranks().split(static_cast<int>(pair - round.begin()));
  if (pair == round.end()) return std::nullopt;

  const std::string& peer = context.nodes()[pair->first + pair->second - rank];
  const bool same_node = peer == context.nodes()[rank];
  const std::vector<int> cpus = ranks.all_gather(context.cores().front().cpu);
  Figure figure{.parameters = same_node ? kSharedMemory : Facts{{"link", "inter-node"}},
                .provenance = {{"cpus", fmt::format("{} and {}", cpus[0], cpus[1])}},
                .peers = std::vector{peer}};
  if (same_node && cpus[0] == cpus[1]) {
    figure.parameters["core"] = "shared";
    ranks.yield_while_waiting();
  }
  return End{Link(ranks, context.get(kMaxSize)), figure};
}

Figure figure_of(const End& end, const Metric& metric, std::size_t bytes, const Transfers& transfers) {
  Figure figure = end.figure;
  figure.metric = metric.name;
  figure.parameters["bytes"] = std::to_string(bytes);
  figure.samples = transfers.samples;
  figure.verification = transfers.verification;
  return figure;
}

void run(Context& context) {
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = 1; bytes <= context.get(kMaxSize); bytes *= 2) sizes.push_back(bytes);
  const StoppingRule rule{.limit = context.get(kSweepSeconds) / (2 * sizes.size())};

  bool measured = false;  // a node that only partners the odd one out keeps the figures of its own pair
  for (const Round& round : pair_by_node(context.nodes())) {
    std::optional<End> end = join(context, round);
    for (const std::size_t bytes : sizes) {
      context.progress("messages of " + format_quantity(static_cast<double>(bytes), "B"));
      std::vector<Figure> figures;
      if (end) {
        figures.push_back(figure_of(*end, kLatency, bytes, end->link.latency(bytes, rule)));
        figures.push_back(figure_of(*end, kBandwidth, bytes, end->link.bandwidth(bytes, rule)));
      }
      if (measured) figures.clear();
      // Ranks that sit out must leave the cores to those that are being measured.
      context.ranks().meet_within(Seconds::max());
      context.record_all(figures);
    }
    measured = end.has_value();
  }
}

}  // namespace

Benchmark network_benchmark() {
  return {.name = "network",
          .help = "latency and bandwidth between two MPI ranks, from 1 B to 4 MiB",
          .parameters = {kMaxSize, kSweepSeconds},
          .metrics = {kLatency, kBandwidth},
          .scope = Scope::group,
          .single_threaded = true,
          .placement = [](const Arguments&, const Topology&) { return Placement{.ranks = 2, .threads = 1}; },
          .check = check,
          // Two buffers in each of at most two ranks.
          .memory = [](const Arguments& arguments, const Resources&) { return 4 * arguments.get(kMaxSize); },
          .run = run};
}

}  // namespace shakedown
