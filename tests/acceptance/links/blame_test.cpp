#include <fmt/format.h>
#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "acceptance/judge.hpp"
#include "benchmarks/benchmark.hpp"
#include "benchmarks/network/pairing.hpp"
#include "tests/acceptance/links/simulated_fabric.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Lines = std::vector<std::string>;

constexpr double kHealthy = SimulatedFabric::kHealthyValue;

// "n3 node", "cluster pair n1 - n2", for each finding and symptom with that verdict.
Lines blamed(const Judgement& judgement, Verdict verdict = Verdict::fail) {
  Lines lines;
  for (const NodeVerdict& node : judgement.nodes)
    for (const Finding& finding : node.findings) {
      std::vector<Finding> all = finding.symptoms;
      all.push_back(finding);
      for (const Finding& one : all)
        if (one.verdict == verdict)
          lines.push_back(fmt::format("{} {}{}{}", node.name, one.cause, one.part.empty() ? "" : " ", one.part));
    }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return lines;
}

const Finding& first_finding(const Judgement& judgement, const std::string& node) {
  return std::ranges::find(judgement.nodes, node, &NodeVerdict::name)->findings.at(0);
}

Judgement judged(const SimulatedFabric& fabric, std::vector<Criterion> criteria = {}) {
  Run run{.criteria = std::move(criteria)};
  fabric.measure(run);
  return judge(run);
}

auto slow_node(int node, double factor) {
  return [=](int from, int to, bool) { return from == node || to == node ? factor : 1; };
}

Criterion at_least(double share, const char* metric = "network.pair_bandwidth") {
  return {.metric = metric, .unit = "B/s", .min = share * kHealthy, .clause = "4.2"};
}

// Faults of 20% in a cluster of 1,000 nodes on switches of 40, at places that the seed picks.
struct Planted {
  static constexpr int kPerSwitch = 40;
  SimulatedFabric fabric{.nodes = 1000, .nodes_per_switch = kPerSwitch};
  Lines expected;

  // `kinds` has a bit for each kind of fault.
  Planted(std::uint64_t seed, unsigned kinds, std::size_t rounds) {
    fabric.seed = seed;
    fabric.rounds = rounds;
    std::vector<int> all(fabric.nodes);
    std::iota(all.begin(), all.end(), 0);
    const Round measured = every_pair(all, 1, seed).front();
    const RankPair pair = measured[0];
    const int node = measured[1].first;
    const int sender = measured[2].first;
    const int receiver = measured[3].first;
    const int uplink = measured[4].first / kPerSwitch;
    const int whole = (uplink + 1 + static_cast<int>(seed % 24)) % 25;
    const auto has = [=](unsigned bit) { return (kinds >> bit & 1U) != 0; };
    if (has(0)) expected.push_back(fmt::format("n{} node", node));
    if (has(1))
      expected.insert(expected.end(), {fmt::format("n{} direction", sender), fmt::format("n{} direction", receiver)});
    const auto [low, high] = std::minmax({fmt::format("n{}", pair.first), fmt::format("n{}", pair.second)});
    if (has(2)) expected.push_back(fmt::format("cluster pair {} - {}", low, high));
    if (has(3)) expected.push_back(fmt::format("cluster switch s{}", uplink));
    if (has(4)) expected.push_back(fmt::format("cluster switch s{}", whole));
    std::ranges::sort(expected);
    fabric.factor = [=](int from, int to, bool) {
      double factor = 1;
      if ((kinds & 1U) != 0 && (from == node || to == node)) factor *= 0.8;
      if ((kinds & 2U) != 0 && (from == sender || to == receiver)) factor *= 0.8;
      if ((kinds & 4U) != 0 && from + to == pair.first + pair.second && (from == pair.first || to == pair.first))
        factor *= 0.8;
      if ((kinds & 8U) != 0 && (from / kPerSwitch == uplink) != (to / kPerSwitch == uplink)) factor *= 0.8;
      if ((kinds & 16U) != 0 && (from / kPerSwitch == whole || to / kPerSwitch == whole)) factor *= 0.8;
      return factor;
    };
  }

  void check() const {
    shakedown::Run run;
    const SimulatedFabric::Cost cost = fabric.measure(run);
    const auto start = std::chrono::steady_clock::now();
    const Judgement judgement = judge(run);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    fmt::print("seed {}: {} faults, {} of {} pairs retested, judged in {:.2f} s\n", fabric.seed, expected.size(),
               cost.retested, cost.pairs, took.count());
    EXPECT_EQ(blamed(judgement), expected) << "seed " << fabric.seed;
    EXPECT_THAT(blamed(judgement, Verdict::incomplete), IsEmpty());
    EXPECT_LE(cost.retested, cost.pairs / 100);
    EXPECT_LE(cost.most_retests, 3U);
  }
};

constexpr unsigned kAllKinds = 31;

TEST(ThousandNodes, ASampleOfRoundsNamesEveryFault) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) Planted(seed, kAllKinds, 64).check();
  for (const unsigned kinds : {0, 1, 2, 4, 8, 16}) Planted(100 + kinds, kinds, 64).check();
}

// SHAKEDOWN_SEEDS=20 makes the whole trial: each kind of fault alone, all at once, and none.
TEST(ThousandNodes, EveryPairNamesEveryFault) {
  const char* seeds = std::getenv("SHAKEDOWN_SEEDS");
  if (seeds == nullptr) Planted(1, kAllKinds, 999).check();
  for (std::uint64_t seed = 1; seeds != nullptr && seed <= std::stoul(seeds); ++seed)
    for (const unsigned kinds : {0U, 1U, 2U, 4U, 8U, 16U, kAllKinds}) Planted(seed, kinds, 999).check();
}

TEST(Blame, AClusterOfAnySizeHasItsSlowNodeNamedAndNoOther) {
  for (int nodes = 3; nodes <= 12; ++nodes)
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      SCOPED_TRACE(fmt::format("{} nodes, seed {}", nodes, seed));
      const int bad = static_cast<int>(seed) % nodes;
      const SimulatedFabric healthy{.nodes = nodes, .nodes_per_switch = static_cast<int>(seed % 4), .seed = seed};
      EXPECT_EQ(judged(healthy).verdict, Verdict::pass);
      SimulatedFabric faulty = healthy;
      faulty.factor = slow_node(bad, 0.5);
      const Judgement judgement = judged(faulty);
      EXPECT_THAT(blamed(judgement), ElementsAre(fmt::format("n{} node", bad)));
      EXPECT_THAT(blamed(judgement, Verdict::incomplete), IsEmpty());
    }
}

TEST(Blame, AFindingIsATicket) {
  const Judgement judgement =
      judged({.noise = 1e-9, .factor = [](int from, int, bool) { return from == 2 ? 0.1 : 1; }});
  const Finding& finding = first_finding(judgement, "n2");
  EXPECT_THAT(finding.message, AllOf(HasSubstr("7 of 7 links from it are bad, though it receives well"),
                                     HasSubstr("2 GB/s, 90% below the usual 20 GB/s, retested alone")));
  EXPECT_THAT(finding.command, testing::MatchesRegex("mpirun -n 2 --bind-to none --host n2,n. shakedown bench links"));
}

TEST(Blame, LatencyIsHeldAgainstWaysOfTheSameLength) {
  const auto hops = [](int from, int to, bool) { return from / 30 == to / 30 ? 1 : 1.4; };
  SimulatedFabric fabric{.nodes = 34, .nodes_per_switch = 30, .metric = "network.pair_latency", .factor = hops};
  EXPECT_EQ(judged(fabric).verdict, Verdict::pass);
  fabric.factor = [&](int from, int to, bool alone) {
    return hops(from, to, alone) * slow_node(5, 1.3)(from, to, alone);
  };
  EXPECT_THAT(blamed(judged(fabric)), ElementsAre("n5 node"));
}

TEST(Blame, SwitchesAreToldFromTheirNodes) {
  SimulatedFabric fabric{.nodes = 40, .nodes_per_switch = 8};
  const auto with = [&](auto is_slow) {
    fabric.factor = [=](int from, int to, bool) { return is_slow(from, to) ? 0.7 : 1; };
    return blamed(judged(fabric));
  };
  EXPECT_THAT(with([](int from, int to) { return from / 8 == 1 && to / 8 == 1; }), ElementsAre("cluster switch s1"));
  EXPECT_THAT(with([](int from, int to) { return from / 8 == 1 && to / 8 != 1; }), ElementsAre("cluster switch s1"));
  EXPECT_THAT(with([](int from, int to) { return (from / 8) * (to / 8) == 3; }), ElementsAre("cluster switch s1 - s3"));
  EXPECT_THAT(with([](int from, int to) { return from < 4 || to < 4; }),
              ElementsAre("n0 node", "n1 node", "n2 node", "n3 node"));
  // The node is no slower than its switch's uplink, so only its neighbours can tell.
  EXPECT_THAT(with([](int from, int to) { return (from < 8) != (to < 8) || from == 3 || to == 3; }),
              ElementsAre("cluster switch s0", "n3 node"));
}

TEST(Blame, WhatIsSlowOnlyUnderLoadBlamesNoNode) {
  SimulatedFabric fabric{.nodes = 64};
  fabric.factor = [](int from, int to, bool alone) { return !alone && (7 * from + 13 * to) % 5 == 0 ? 0.5 : 1; };
  const Judgement collisions = judged(fabric);
  EXPECT_EQ(collisions.verdict, Verdict::pass);
  EXPECT_THAT(blamed(collisions, Verdict::pass), ElementsAre("cluster congestion"));

  fabric.factor = [](int from, int to, bool alone) { return !alone && (from < 8) != (to < 8) ? 0.5 : 1; };
  EXPECT_THAT(blamed(judged(fabric)), ElementsAre("cluster switch n[0-7]"));
  fabric.nodes_per_switch = 8;
  const Judgement uplink = judged(fabric);
  EXPECT_THAT(blamed(uplink), ElementsAre("cluster switch s0"));
  EXPECT_THAT(first_finding(uplink, "cluster").message, HasSubstr("only under load"));
}

TEST(Blame, UnknownLeavesBlameNobodyAndHideNobody) {
  for (const int per_leaf : {4, 12, 16, 17, 20, 30}) {
    SCOPED_TRACE(per_leaf);
    const auto hops = [=](int from, int to, bool) { return from / per_leaf == to / per_leaf ? 1 : 1.6; };
    SimulatedFabric fabric{.nodes = 34, .metric = "network.pair_latency", .factor = hops};
    EXPECT_THAT(blamed(judged(fabric)), IsEmpty());
    fabric.factor = [&](int from, int to, bool) { return hops(from, to, false) * slow_node(31, 3)(from, to, false); };
    EXPECT_THAT(blamed(judged(fabric)), ElementsAre("n31 node"));
  }
}

TEST(Blame, OnlyLinksBetweenLikeClassesAreCompared) {
  const auto with = [](double last) {
    shakedown::Run run;
    const auto rate = [=](int from, int to, bool) {
      return (from < 6 && to < 6 ? 1 : 0.25) * slow_node(7, last)(from, to, false);
    };
    SimulatedFabric{.factor = rate}.measure(run);
    for (int node = 0; node < 8; ++node) run.inventory[run.nodes[node]][kClassFact] = node < 6 ? "gpu" : "cpu";
    return blamed(judge(run));
  };
  EXPECT_THAT(with(1), IsEmpty());
  EXPECT_THAT(with(0.5), ElementsAre("n7 node"));
}

TEST(Blame, ARateOfZeroIsSlow) { EXPECT_THAT(blamed(judged({.factor = slow_node(3, 0)})), ElementsAre("n3 node")); }

TEST(Blame, WaivingAClauseLeavesTheFleetToJudge) {
  const auto with = [](double factor) {
    shakedown::Run run{.criteria = {at_least(2)}};
    run.terms.waivers = {{.clause = "4.2", .reason = "agreed"}};
    SimulatedFabric{.factor = slow_node(3, factor)}.measure(run);
    return blamed(judge(run));
  };
  EXPECT_THAT(with(1), IsEmpty());
  EXPECT_THAT(with(0.1), ElementsAre("n3 node"));
}

TEST(Blame, OneRailOfSeveral) {
  const auto with = [](double first, double second) {
    shakedown::Run run;
    SimulatedFabric{.rail = "mlx5_0:1", .factor = slow_node(2, first)}.measure(run);
    SimulatedFabric{.seed = 2, .rail = "mlx5_1:1", .factor = slow_node(2, second)}.measure(run);
    return blamed(judge(run));
  };
  EXPECT_THAT(with(1, 0.8), ElementsAre("n2 rail mlx5_1:1"));
  EXPECT_THAT(with(0.8, 0.8), ElementsAre("n2 node"));
}

TEST(Blame, DamagedDataIsPutDownToItsSource) {
  const double damaged = std::nan("");
  EXPECT_THAT(blamed(judged({.factor = slow_node(4, damaged)})), ElementsAre("n4 wrong_answer"));
  EXPECT_THAT(blamed(judged({.factor = [&](int from, int to, bool) { return from == 4 && to < 2 ? damaged : 1; }})),
              ElementsAre("n4 wrong_answer"));
  const Judgement once = judged({.factor = [&](int from, int to, bool) { return from == 4 && to == 1 ? damaged : 1; }});
  EXPECT_THAT(blamed(once), ElementsAre("cluster wrong_answer n1 - n4"));
  EXPECT_THAT(blamed(once, Verdict::incomplete), ElementsAre("n1 suspect", "n4 suspect"));
  const Judgement everywhere = judged({.factor = [&](int, int, bool) { return damaged; }});
  EXPECT_THAT(blamed(everywhere), ElementsAre("cluster wrong_answer"));
  EXPECT_THAT(blamed(everywhere, Verdict::incomplete), testing::SizeIs(testing::Ge(8U)));
}

TEST(Blame, AMissedLimitFallsOnThePartThatMissesIt) {
  const Judgement one = judged({.noise = 0.002, .factor = slow_node(3, 0.94)}, {at_least(0.97)});
  EXPECT_THAT(blamed(one), ElementsAre("n3 node"));
  EXPECT_EQ(first_finding(one, "n3").clause, "4.2");

  const Judgement all = judged({}, {at_least(2)});
  EXPECT_THAT(blamed(all), ElementsAre("cluster fabric"));
  EXPECT_THAT(blamed(all, Verdict::incomplete), testing::SizeIs(8));

  const auto unlucky = [](int from, int to, bool alone) { return from == 1 && to == 2 && !alone ? 0.3 : 1; };
  EXPECT_EQ(judged({.factor = unlucky}, {at_least(0.5)}).verdict, Verdict::pass);
}

TEST(Blame, APlanCanWidenTheGap) {
  shakedown::Run run;
  SimulatedFabric{.factor = slow_node(3, 0.6)}.measure(run);
  run.terms.tolerances = {{.metric = "network.*", .gap = 0.5}};
  EXPECT_EQ(judge(run).verdict, Verdict::pass);
}

class Sweeps : public testing::Test {
 protected:
  // Both ends have the same figures, at two sizes.
  void add_pair(int first, int second, double share) {
    for (const auto& [node, peer] : {std::pair(first, second), std::pair(second, first)})
      for (const char* bytes : {"1024", "2048"})
        run.measurements.add({.node = fmt::format("n{}", node),
                              .peers = {fmt::format("n{}", peer)},
                              .metric = "network.bandwidth",
                              .parameters = {{"bytes", bytes}},
                              .value = share * kHealthy,
                              .outcome = Outcome::ok});
  }

  shakedown::Run run{.nodes = {"n0", "n1", "n2", "n3"},
                     .metrics = find_benchmark("network").metrics,
                     .criteria = {at_least(0.9, "network.bandwidth")}};
};

TEST_F(Sweeps, ASlowPairFailsTheRunAndNeitherNode) {
  add_pair(0, 1, 0.5);
  add_pair(2, 3, 1);
  const Judgement judgement = judge(run);
  EXPECT_EQ(judgement.verdict, Verdict::fail);
  EXPECT_THAT(blamed(judgement), ElementsAre("cluster pair n0 - n1"));
  EXPECT_THAT(blamed(judgement, Verdict::incomplete), ElementsAre("n0 suspect", "n1 suspect"));
}

TEST_F(Sweeps, TheMatrixClearsThePartner) {
  add_pair(0, 1, 0.5);
  add_pair(2, 3, 1);
  SimulatedFabric{.nodes = 4, .factor = slow_node(1, 0.5)}.measure(run);
  const Judgement judgement = judge(run);
  EXPECT_THAT(blamed(judgement), ElementsAre("n1 node"));
  EXPECT_THAT(blamed(judgement, Verdict::incomplete), IsEmpty());
}

TEST_F(Sweeps, OtherPartnersDoToo) {
  add_pair(0, 1, 0.5);
  add_pair(2, 3, 1);
  add_pair(0, 2, 1);
  add_pair(1, 3, 0.5);
  const Judgement judgement = judge(run);
  EXPECT_THAT(blamed(judgement), ElementsAre("n1 node"));
  EXPECT_THAT(blamed(judgement, Verdict::incomplete), IsEmpty());
}

TEST_F(Sweeps, OnlyAGrossGapCountsWithoutALimit) {
  run.criteria.clear();
  for (int node = 0; node < 12; node += 2)
    add_pair(node, node + 1, std::array{1.0, 1.01, 0.7, 0.99, 0.3, 1.0}.at(node / 2));
  EXPECT_THAT(blamed(judge(run)), UnorderedElementsAre("cluster pair n8 - n9"));
}

}  // namespace
}  // namespace shakedown
