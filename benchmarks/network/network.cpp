// Latency and bandwidth between pairs of MPI ranks, over message sizes that double, with proof of the transport.

#include <algorithm>
#include <optional>

#include "benchmarks/network/list.hpp"
#include "benchmarks/network/proof.hpp"
#include "benchmarks/network/sweep.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

const std::vector<std::string> kSweeps{"latency", "bandwidth", "two-way"};

const TextParameter kMeasure({.name = "measure",
                              .help = "the sweeps to make",
                              .default_value = "latency,bandwidth,two-way",
                              .check = [](std::string_view list) { check_measures(list, kSweeps); }});
const DurationParameter kSweepSeconds =
    seconds_parameter("the time for all sweeps, shared equally among their figures", "0.4");

constexpr MetricKind kLink = MetricKind::link;
const Metric kLatency = network_metric("network.latency", "s", 0.15, kLink, "half of a round trip between two ranks");
const Metric kMedianLatency =
    network_metric("network.latency_p50", "s", 0.15, kLink, "half of the median round trip between two ranks");
const Metric kTailLatency = network_metric("network.latency_p99", "s", 4, kLink,
                                           "half of the round trip that only one in a hundred is slower than");
const Metric kBandwidth = network_metric("network.bandwidth", "B/s", 0.10, kLink,
                                         "one-way bandwidth between two ranks, with 64 messages in flight");
const Metric kTwoWay = network_metric("network.two_way_bandwidth", "B/s", 0.10, kLink,
                                      "the bandwidth of both directions together, with 64 messages in flight each way");
const Metric kPortShare = network_metric("network.port_share", "", 0.10, kLink,
                                         "one-way bandwidth as a share of the data rate of the ports that carried it");

// Smaller messages do not fill a port.
constexpr std::size_t kFillingBytes = 1 << 20;

void check(const Arguments& arguments, const Resources& resources) {
  message_sizes(arguments);
  transport_environment(arguments);
  if (resources.ranks < 2)
    throw InputError("network needs at least two MPI ranks; start it as `mpirun -n 2 shakedown bench network`");
}

std::size_t buffer_bytes(const Arguments& arguments) {
  return std::max<std::size_t>(arguments.get(kMaxSize), kProofMessageBytes);
}

std::vector<std::string> owes(const Arguments& arguments) {
  std::vector<std::string> names;
  if (is_measured(arguments, "latency")) names.push_back(kLatency.name);
  if (is_measured(arguments, "bandwidth")) names.push_back(kBandwidth.name);
  return names.empty() ? std::vector{kTwoWay.name} : names;
}

Figure blank_of(const Crew& crew, const Proof& proof, int peer) {
  const auto [first, second] = std::minmax({crew.ranks().rank(), peer});
  Figure blank = proof.blank();
  blank.peers = {crew.node_of(peer)};
  blank.provenance["cpus"] = fmt::format("{} and {}", crew.cpu_of(first), crew.cpu_of(second));
  if (!crew.spans_nodes() && crew.share_core(first, second)) blank.parameters["core"] = "shared";
  return blank;
}

Figure port_share(Figure bandwidth, const Passage& passage) {
  bandwidth.metric = kPortShare.name;
  bandwidth.samples = scaled(bandwidth.samples, 1 / passage.rate);
  if (const double share = median_of(bandwidth.samples); passage.transport == Transport::rdma && share < 0.7)
    bandwidth.verification = Verification::remark(
        "idle_port", fmt::format("MPI reaches only {:.0f}% of the port's {}; look at the adapter's PCIe slot, and at "
                                 "whether MPI uses the layer that was made for this fabric",
                                 100 * share, format_quantity(passage.rate, "B/s")));
  return bandwidth;
}

std::vector<Figure> measure(Link& link, const std::string& sweep, std::size_t bytes, const StoppingRule& rule,
                            const Figure& blank) {
  if (sweep == "bandwidth") return {figure_of(blank, kBandwidth, bytes, link.bandwidth(bytes, Flow::forward, rule))};
  if (sweep == "two-way") return {figure_of(blank, kTwoWay, bytes, link.bandwidth(bytes, Flow::both, rule))};
  const Latencies latencies = link.latency(bytes, rule);
  const Verification& verification = latencies.mean.verification;
  return {figure_of(blank, kLatency, bytes, latencies.mean),
          figure_of(blank, kMedianLatency, bytes, {single_sample(latencies.median), verification}),
          figure_of(blank, kTailLatency, bytes, {single_sample(latencies.slowest_percent), verification})};
}

void run(Context& context) {
  const std::vector<std::size_t> sizes = message_sizes(context.arguments());
  std::vector<std::string> sweeps = kSweeps;
  std::erase_if(sweeps, [&](const std::string& sweep) { return !is_measured(context.arguments(), sweep); });
  const StoppingRule rule{.limit = context.get(kSweepSeconds) / (sweeps.size() * sizes.size())};

  Crew crew(context, true);
  const Buffers buffers(context, buffer_bytes(context.arguments()));
  const Proof proof(crew, buffers);
  bool measured = false;  // a node that only partners the odd one out keeps the figures of its own pair
  for (const Round& round : pair_by_node(context.nodes())) {
    std::optional<Crew::End> end = crew.join(round, buffers);
    for (const std::string& sweep : sweeps) {
      context.progress(sweep);
      for (const std::size_t bytes : sizes) {
        const std::string stage = fmt::format("{} at {}", sweep, format_quantity(static_cast<double>(bytes), "B"));
        crew.begin("in " + stage, rule.limit);
        std::vector<Figure> figures;
        if (end) {
          crew.await(crew.node_of(end->peer));
          figures = measure(end->link, sweep, bytes, rule, blank_of(crew, proof, end->peer));
          if (sweep == "bandwidth" && bytes == sizes.back() && bytes >= kFillingBytes && proof.passage().rate > 0 &&
              figures.front().verification.ok())
            figures.push_back(port_share(figures.front(), proof.passage()));
        }
        if (measured) figures.clear();
        crew.end();
        context.record_all(figures);
      }
    }
    measured = end.has_value();
  }
  proof.conclude();
}

}  // namespace

Benchmark network_benchmark() {
  return {.name = "network",
          .help = "latency and bandwidth between two MPI ranks, from 1 B to 4 MiB, and proof of the transport",
          .parameters = {kMinSize, kMaxSize, kSweepSeconds, kMeasure, kTransport, kRail, kBufferDevice, kBufferGpu,
                         kPatience},
          .metrics = {kLatency, kMedianLatency, kTailLatency, kBandwidth, kTwoWay, kPortShare, kTransportProof,
                      kPortErrors},
          .scope = Scope::group,
          .single_threaded = true,
          .placement = [](const Arguments&, const Topology&) { return Placement{.ranks = 2, .threads = 1}; },
          .check = check,
          .memory = [](const Arguments& arguments,
                       const Resources& resources) { return 2 * buffer_bytes(arguments) * resources.node_ranks; },
          .owes = owes,
          .environment = transport_environment,
          .run = run};
}

}  // namespace shakedown
