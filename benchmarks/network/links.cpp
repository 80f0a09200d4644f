// Every pair of nodes, half of the nodes sending at once; then the slow pairs again, alone.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/network/list.hpp"
#include "benchmarks/network/proof.hpp"
#include "benchmarks/network/retests.hpp"
#include "benchmarks/network/sweep.hpp"
#include "platform/clock.hpp"
#include "store/link_figures.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kLatencyBytes = 8;

const TextParameter kMeasure({.name = "measure",
                              .help = "the matrices to make",
                              .default_value = "latency,bandwidth",
                              .check = [](std::string_view list) { check_measures(list, {"latency", "bandwidth"}); }});
const BytesParameter kSize(
    {.name = "size", .help = "the messages for bandwidth", .default_value = "1 MiB", .min = 1, .max = 1 << 30});
const DurationParameter kFigureSeconds = seconds_parameter("the time for each figure of a pair", "50 ms", 60);
const IntegerParameter kEveryPair({.name = "every-pair-up-to",
                                   .help = "more nodes than this get only a sample of the rounds",
                                   .default_value = "256",
                                   .min = 0,
                                   .max = 4096});
const IntegerParameter kRounds(
    {.name = "rounds", .help = "the rounds in that sample", .default_value = "64", .min = 3, .max = 4096});
const IntegerParameter kRetests({.name = "retests",
                                 .help = "the most times that a slow pair is retested",
                                 .default_value = "3",
                                 .min = 0,
                                 .max = 9});
const FlagParameter kSerial({.name = "serial", .help = "one pair at a time, which takes N / 2 times as long"});

const Metric kPairLatency = network_metric("network.pair_latency", "s", 0.15, MetricKind::link,
                                           "half of a round trip between a node and one other");
const Metric kPairBandwidth =
    network_metric("network.pair_bandwidth", "B/s", 0.10, MetricKind::link, "the bandwidth from a node to one other");

std::size_t buffer_bytes(const Arguments& arguments) {
  return std::max<std::size_t>(arguments.get(kSize), kProofMessageBytes);
}

// Every rank learns every reading, so all can work out the same retests. Rank 0 records each round as it ends, so that
// a later hang loses nothing.
class Matrix {
 public:
  Matrix(Crew& crew, const Buffers& buffers, Figure blank)
      : crew_(crew), context_(crew.context()), buffers_(buffers), blank_(std::move(blank)) {
    blank_.provenance.erase("uuid");  // it is rank 0's
    if (is_measured(context_.arguments(), "bandwidth")) tests_.push_back({&kPairBandwidth, context_.get(kSize)});
    if (is_measured(context_.arguments(), "latency")) tests_.push_back({&kPairLatency, kLatencyBytes});
  }

  void measure(const Round& round, std::size_t number) {
    const std::string stage = fmt::format("in round {}", number);
    crew_.begin(stage);
    std::optional<Crew::End> end = crew_.join(round, buffers_);
    pairs_ += round.size();
    for (Test& test : tests_) {
      crew_.begin(stage, 2 * rule_.limit);
      Reading mine{.from = -1};
      if (end) {
        const int rank = crew_.ranks().rank();
        crew_.await(crew_.node_of(end->peer));
        const double forward = value_of(test, end->link, Flow::forward);
        const double backward = test.symmetric() ? forward : value_of(test, end->link, Flow::backward);
        mine = {rank, end->peer, rank < end->peer ? forward : backward};
      }
      crew_.end();
      for (const Reading& reading : crew_.ranks().all_gather(mine)) {
        if (reading.from < 0) continue;
        test.readings.push_back(reading);
        record(test, reading.from, reading.to, {reading.value}, std::to_string(number));
      }
    }
  }

  void retest() {
    std::size_t left = retest_allowance(pairs_);
    for (const Test& test : tests_) {
      const std::vector<Retest> retests =
          retest_slow(test.readings, *test.metric, test.symmetric(), left, static_cast<int>(context_.get(kRetests)),
                      [&](int from, int to) { return alone(test, from, to); });
      left -= retests.size();
      for (const auto& [from, to, values] : retests) {
        record(test, from, to, values, kAlone);
        if (test.symmetric()) record(test, to, from, values, kAlone);
      }
    }
  }

 private:
  struct Test {
    const Metric* metric = nullptr;
    std::size_t bytes = 0;
    std::vector<Reading> readings;

    bool symmetric() const { return metric == &kPairLatency; }
  };

  double value_of(const Test& test, Link& link, Flow flow) const {
    const Transfers transfers =
        test.symmetric() ? link.latency(test.bytes, rule_).mean : link.bandwidth(test.bytes, flow, rule_);
    return transfers.verification.ok() ? median_of(transfers.samples) : std::nan("");
  }

  double alone(const Test& test, int from, int to) {
    context_.progress(fmt::format("retesting {} to {}", crew_.node_of(from), crew_.node_of(to)));
    crew_.begin("in a retest", rule_.limit);
    std::optional<Crew::End> end = crew_.join({{from, to}}, buffers_);
    if (end) crew_.await(crew_.node_of(end->peer));
    const double value = end ? value_of(test, end->link, from < to ? Flow::forward : Flow::backward) : 0;
    crew_.end();
    return crew_.ranks().max(value);
  }

  void record(const Test& test, int from, int to, const std::vector<double>& values, const std::string& round) const {
    if (crew_.ranks().rank() != 0) return;
    Transfers transfers{.verification = Verification::passed()};
    for (const double value : values) transfers.samples.push_back({calendar_time(), value});
    if (std::erase_if(transfers.samples, [](const Sample& sample) { return std::isnan(sample.value); }) > 0)
      transfers.verification = Verification::wrong_answer("what arrived is not what was sent");
    Figure figure = figure_of(blank_, *test.metric, test.bytes, transfers);
    figure.node = crew_.node_of(from);
    figure.peers = {crew_.node_of(to)};
    figure.provenance[kRoundFact] = round;
    if (round == kAlone) figure.parameters[kRetest] = kAlone;
    context_.record_here(figure);
  }

  Crew& crew_;
  const Context& context_;
  const Buffers& buffers_;
  Figure blank_;
  StoppingRule rule_{.limit = context_.get(kFigureSeconds)};
  std::vector<Test> tests_;
  std::size_t pairs_ = 0;
};

void run(Context& context) {
  Crew crew(context, true);
  if (!crew.spans_nodes()) {
    record_not_applicable(context, "there is only one node");
    return;
  }
  const Buffers buffers(context, buffer_bytes(context.arguments()));
  const Proof proof(crew, buffers);
  Matrix matrix(crew, buffers, proof.blank());
  const auto nodes = std::ssize(crew.leaders());
  const std::vector<Round> rounds =
      every_pair(crew.leaders(), nodes > context.get(kEveryPair) ? context.get(kRounds) : nodes, context.get(kSeed));
  for (std::size_t number = 1; number <= rounds.size(); ++number) {
    context.progress(fmt::format("round {} of {}", number, rounds.size()));
    if (context.get(kSerial))
      for (const RankPair pair : rounds[number - 1]) matrix.measure({pair}, number);
    else
      matrix.measure(rounds[number - 1], number);
  }
  matrix.retest();
  proof.conclude();
}

std::vector<std::string> owes(const Arguments& arguments) {
  std::vector<std::string> names;
  if (is_measured(arguments, "latency")) names.push_back(kPairLatency.name);
  if (is_measured(arguments, "bandwidth")) names.push_back(kPairBandwidth.name);
  return names;
}

}  // namespace

Benchmark links_benchmark() {
  return {.name = "links",
          .help = "latency and bandwidth between every pair of nodes, to find the bad node, rail, link or switch",
          .parameters = {kSize, kFigureSeconds, kMeasure, kEveryPair, kRounds, kSeed, kRetests, kSerial, kTransport,
                         kRail, kBufferDevice, kBufferGpu, kPatience},
          .metrics = {kPairLatency, kPairBandwidth, kTransportProof, kPortErrors},
          .scope = Scope::all_nodes,
          .single_threaded = true,
          .check = [](const Arguments& arguments, const Resources&) { transport_environment(arguments); },
          .memory = [](const Arguments& arguments,
                       const Resources& resources) { return 2 * buffer_bytes(arguments) * resources.node_ranks; },
          .owes = owes,
          .environment = transport_environment,
          .longest_silence = std::chrono::minutes(10),
          .run = run};
}

}  // namespace shakedown
