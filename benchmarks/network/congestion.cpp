// What congestion does to others, as GPCNeT measures it: a fifth of the nodes are timed, first while the rest are quiet
// and then while they flood the fabric.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "benchmarks/network/congestors.hpp"
#include "benchmarks/network/list.hpp"
#include "benchmarks/network/proof.hpp"
#include "benchmarks/network/sweep.hpp"
#include "benchmarks/network/victims.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kFewestNodes = 4;
constexpr int kVictim = 4;  // the roles before it are those of Congestion

const DurationParameter kTestSeconds = seconds_parameter("the time for each of the six measurements", "10", 120);

constexpr MetricKind kShared = MetricKind::shared;
const std::array kMeasured{
    network_metric("network.ring_latency", "s", 0.25, kShared, "half of an exchange of 8 B with two random neighbours"),
    network_metric("network.ring_bandwidth", "B/s", 0.25, kShared, "what a rank sends to two random neighbours"),
    network_metric("network.ring_allreduce", "s", 0.25, kShared, "a sum of 8 B over one rank of each measured node")};
const Metric kImpact{.name = "network.congestion_impact",
                     .better = Better::lower,
                     .subsystem = "network",
                     .least_gap = 0.5,
                     .help = "how many times slower congestion makes a measurement",
                     .kind = kShared};

struct Role {
  int kind = kVictim;
  int place = 0;  // among the ranks of its node
};

// Every group has two nodes or more, so small jobs have fewer kinds of congestion. Ranks beyond those that every node
// has would be alone in their groups, and get no role.
std::optional<Role> role_of(int rank, const std::vector<std::vector<int>>& nodes, std::uint64_t seed) {
  std::vector<int> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  order = shuffled(order, seed);
  const std::size_t victims = std::max<std::size_t>(2, nodes.size() / 5);
  const std::size_t kinds = std::min<std::size_t>(kVictim, (nodes.size() - victims) / 2);
  const std::size_t places = std::ranges::min(nodes, {}, &std::vector<int>::size).size();
  for (std::size_t index = 0; index < order.size(); ++index)
    for (std::size_t place = 0; place < places; ++place)
      if (nodes[order[index]][place] == rank)
        return Role{index < victims ? kVictim : static_cast<int>((index - victims) % kinds), static_cast<int>(place)};
  return std::nullopt;
}

class Trial {
 public:
  explicit Trial(Crew& crew)
      : crew_(crew),
        context_(crew.context()),
        role_(role_of(crew.ranks().rank(), ranks_by_node(context_.nodes()), context_.get(kSeed))),
        is_victim_(role_ && role_->kind == kVictim),
        everyone_(part(0)),
        victims_(part(is_victim_ ? 0 : 1)),
        group_(part(role_ ? 1 + role_->place * (kVictim + 1) + role_->kind : 0)) {
    if (role_ && !is_victim_) congestors_.emplace(group_, static_cast<Congestion>(role_->kind));
  }

  // All ranks get the result.
  StepTimes measure(VictimTest test, bool congested) {
    const Seconds limit = context_.get(kTestSeconds);
    const std::string stage = fmt::format("{}, {}", kMeasured.at(static_cast<std::size_t>(test)).name, load(congested));
    context_.progress(stage);
    crew_.begin("in " + stage, limit);
    StepTimes times{.verification = Verification::passed()};
    if (is_victim_) {
      if (congested) std::this_thread::sleep_for(limit / 10);  // for the queues to fill
      times = time_victims(test, victims_, group_, limit, context_.get(kSeed));
    }
    if (congested) {
      MPI_Request finished = MPI_REQUEST_NULL;
      MPI_Ibarrier(everyone_.handle(), &finished);
      if (congestors_) congestors_->run_until(finished);
      everyone_.wait({&finished, 1});
    }
    crew_.end();
    return {everyone_.max(times.mean), everyone_.max(times.slowest_percent), agreed(times.verification, everyone_)};
  }

  static const char* load(bool congested) { return congested ? "congested" : "quiet"; }

 private:
  Communicator part(int colour) const {
    Communicator ranks = crew_.ranks().split(colour);
    if (crew_.ranks().yields()) ranks.yield_while_waiting();
    return ranks;
  }

  Crew& crew_;
  const Context& context_;
  std::optional<Role> role_;
  bool is_victim_;
  Communicator everyone_;
  Communicator victims_;
  Communicator group_;
  std::optional<Congestors> congestors_;
};

std::vector<Figure> figures_of(VictimTest test, const StepTimes& quiet, const StepTimes& congested,
                               const Figure& blank) {
  const Metric& metric = kMeasured.at(static_cast<std::size_t>(test));
  std::vector<Figure> figures;
  for (const auto& [name, statistic] : {std::pair("mean", &StepTimes::mean), {"p99", &StepTimes::slowest_percent}}) {
    const auto add = [&](const Metric& of, double value, const Verification& verification, Facts parameters) {
      figures.push_back(figure_of(blank, of, 0, {single_sample(value), verification}));
      figures.back().parameters.merge(parameters);
    };
    for (const StepTimes* times : {&quiet, &congested})
      add(metric, test == VictimTest::ring_bandwidth ? kRingBytes / times->*statistic : times->*statistic,
          times->verification, {{"statistic", name}, {"load", Trial::load(times == &congested)}});
    add(kImpact, congested.*statistic / quiet.*statistic,
        quiet.verification.ok() ? congested.verification : quiet.verification,
        {{"statistic", name}, {"of", metric.name.substr(metric.name.find('.') + 1)}});
  }
  return figures;
}

void run(Context& context) {
  Crew crew(context, false);
  if (crew.leaders().size() < kFewestNodes) {
    record_not_applicable(context, fmt::format("there are fewer than {} nodes", kFewestNodes));
    return;
  }
  const Buffers buffers(context, kProofMessageBytes);
  const Proof proof(crew, buffers);
  Figure blank = proof.blank();
  blank.parameters.insert(
      {{"nodes", std::to_string(crew.leaders().size())}, {"ranks", std::to_string(crew.ranks().size())}});
  Trial trial(crew);
  constexpr std::array kTests{VictimTest::ring_latency, VictimTest::ring_bandwidth, VictimTest::allreduce};
  std::array<StepTimes, kTests.size()> quiet;
  for (std::size_t i = 0; i < kTests.size(); ++i) quiet.at(i) = trial.measure(kTests.at(i), false);
  for (std::size_t i = 0; i < kTests.size(); ++i)
    record_shared(context, figures_of(kTests.at(i), quiet.at(i), trial.measure(kTests.at(i), true), blank));
  proof.conclude();
}

}  // namespace

Benchmark congestion_benchmark() {
  return {
      .name = "congestion",
      .help = "latency and bandwidth of a fifth of the nodes while the rest flood the fabric",
      .parameters = {kTestSeconds, kSeed, kRanksPerNode, kTransport, kRail, kPatience},
      .metrics = {kImpact, kMeasured[0], kMeasured[1], kMeasured[2], kTransportProof, kPortErrors},
      .scope = Scope::all_nodes,
      .single_threaded = true,
      .placement = ranks_per_node,
      .check = [](const Arguments& arguments, const Resources&) { transport_environment(arguments); },
      .owes = [](const Arguments&) { return std::vector{kImpact.name}; },
      .environment = transport_environment,
      .hazards =
          [](const Arguments&) {
            return std::vector<std::string>{"floods the fabric, which slows every job and filesystem that shares it"};
          },
      .longest_silence = std::chrono::minutes(10),
      .run = run};
}

}  // namespace shakedown
