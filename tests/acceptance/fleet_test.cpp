// The judges of the fleet and of the baseline.
#include <algorithm>
#include <random>

#include "acceptance/baseline.hpp"
#include "acceptance/propose.hpp"
#include "tests/acceptance/verdicts.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using AnyRun = shakedown::Run;  // within a test, Run is a method

std::vector<bool> failed(const Run& run) {
  std::vector<bool> nodes;
  for (const NodeVerdict& node : judge(run).nodes) nodes.push_back(node.verdict != Verdict::pass);
  return nodes;
}

template <class Distribution>
std::vector<double> drawn(int count, Distribution distribution, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = distribution(random);
  return values;
}

TEST(Fleet, NamesEveryNodeThatIsATenthSlowInOneOfFiftyMetrics) {
  int healthy = 0;
  int blamed = 0;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    AnyRun run = example_fleet(1000, 50, 0, seed);
    MeasurementTable& table = run.measurements;
    for (std::size_t node = 0; node < 1000; node += 20)
      for (std::size_t sample = 0; sample < 10; ++sample)
        table.sample_value[(node * 50 + node / 20) * 10 + sample] *= 0.9;
    const std::vector<bool> nodes = failed(run);
    for (std::size_t node = 0; node < 1000; ++node) {
      EXPECT_TRUE(node % 20 != 0 || nodes[node]) << node;
      healthy += node % 20 != 0 ? 1 : 0;
      blamed += node % 20 != 0 && nodes[node] ? 1 : 0;
    }
  }
  EXPECT_LT(blamed, healthy / 1000);
}

TEST(Fleet, IsNotBlindedByALargeSlowMinority) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::vector<double> values = drawn(1000, std::normal_distribution(100.0, 2.0), seed);
    for (int node = 0; node < 300; ++node) values[node] *= 0.8;
    const std::vector<bool> nodes = failed(run_of(values));
    EXPECT_GE(std::count(nodes.begin(), nodes.begin() + 300, true), 297);
    EXPECT_EQ(std::count(nodes.begin() + 300, nodes.end(), true), 0);
  }
}

TEST(Fleet, NamesASlowHalfAndRemarksOnASlowMajority) {
  EXPECT_EQ(findings_of(run_of({100, 65, 101, 66})), "fail n002:outlier n004:outlier");
  std::vector<double> values = drawn(1000, std::normal_distribution(100.0, 2.0), 1);
  for (int node = 0; node < 480; ++node) values[node] *= 0.8;
  EXPECT_EQ(std::ranges::count(judge(run_of(values)).nodes, Verdict::fail, &NodeVerdict::verdict), 480);
  const Judgement judgement = judge(run_of({100, 65, 65, 65}));
  EXPECT_EQ(judgement.verdict, Verdict::pass);
  EXPECT_THAT(judgement.notes, ElementsAre(HasSubstr("far better than the rest in memory.triad")));
}

TEST(Fleet, BearsAWideSpreadYetNamesAGrossOutlierAmongThree) {
  for (const int size : {3, 4, 5, 8, 16, 50, 1000}) {
    for (unsigned seed = 1; seed <= (size < 1000 ? 100U : 5U); ++seed) {
      std::vector<double> values = drawn(size, std::uniform_real_distribution(92.5, 107.5), seed);
      EXPECT_EQ(findings_of(run_of(values)), "pass") << size << " nodes, seed " << seed;
      values[0] *= 0.65;
      EXPECT_EQ(findings_of(run_of(values)), "fail n001:outlier") << size << " nodes, seed " << seed;
    }
  }
}

TEST(Fleet, AmongIdenticalValuesTheLeastGapDecidesOnTheWorseSideOnly) {
  for (const int size : {3, 4, 1000}) {
    std::vector<double> values(size, 100);
    const auto with = [&](double value, const char* metric) {
      values[1] = value;
      return findings_of(run_of(values, metric));
    };
    EXPECT_EQ(with(99, "memory.triad"), "pass");
    EXPECT_EQ(with(90, "memory.triad"), "fail n002:outlier");
    EXPECT_EQ(with(200, "memory.triad"), "pass");
    EXPECT_EQ(with(110, "network.latency"), "fail n002:outlier");
    EXPECT_EQ(with(50, "network.latency"), "pass");
  }
}

TEST(Fleet, AFindingIsATicketAndEarnsARetest) {
  AnyRun run = run_of({171e9, 118e9, 171e9, 171e9});
  const Judgement judgement = judge(run);
  const Finding& finding = judgement.nodes[1].findings.at(0);
  EXPECT_EQ(finding.message, "memory.triad 118 GB/s, 31% below its 3 peers (171 GB/s)");
  EXPECT_EQ(finding.headline, "memory: slow");
  EXPECT_EQ(finding.command, "shakedown bench memory");
  EXPECT_EQ(judgement.groups.at(0).outliers, 1U);
  EXPECT_THAT(slow_steps(run, judgement), ElementsAre(Pair("n002", 0)));
  EXPECT_EQ(judge_job(run).verdict, Verdict::pass);
  for (const int attempt : {2, 3}) {
    Measurement again = measured("n002", "memory.triad", 171e9);
    again.attempt = attempt;
    run.measurements.add(again);
  }
  EXPECT_EQ(findings_of(run), "pass n002:(intermittent)");
}

TEST(Fleet, SaysWhenThereAreTooFewNodesWhichAcceptanceDoesNotPass) {
  AnyRun run = run_of({100, 10});
  EXPECT_EQ(findings_of(run), "pass");
  EXPECT_THAT(judge(run).notes, ElementsAre(HasSubstr("Too few nodes")));
  run.needs_criteria = true;
  EXPECT_EQ(findings_of(run), "incomplete n001:unjudged? n002:unjudged?");
  run = run_of({100, 100, 100});
  run.needs_criteria = true;
  EXPECT_EQ(findings_of(run), "pass");
  run.metrics[1].unit = "";
  EXPECT_THAT(findings_of(run), HasSubstr("n003:unjudged?"));
}

TEST(Fleet, ComparesOnlyLikeWithLike) {
  const auto with_fourth = [](const Measurement& fourth, const Facts& inventory = {}) {
    AnyRun run = run_of({100, 100, 100});
    run.nodes.emplace_back("n004");
    run.measurements.add(fourth);
    run.inventory["n004"] = inventory;
    return findings_of(run);
  };
  const Measurement slow = measured("n004", "memory.triad", 50);
  EXPECT_EQ(with_fourth(slow, {{"memory.bytes", "1"}}), "fail n004:outlier");
  EXPECT_EQ(with_fourth(slow, {{"cpu.model", "Other"}}), "pass");
  EXPECT_EQ(with_fourth(slow, {{kClassFact, "fat"}}), "pass");
  EXPECT_EQ(with_fourth(measured("n004", "memory.triad", 50, {{"threads", "1"}})), "pass");
  EXPECT_EQ(with_fourth(measured("n004", "memory.triad", 50, {}, "/scratch")), "pass");
  Measurement other = slow;
  other.provenance["kernel_revision"] = "2";
  EXPECT_EQ(with_fourth(other), "pass");
  other = slow;
  other.peers = {"n001"};
  EXPECT_EQ(with_fourth(other), "pass");
}

TEST(Fleet, AToleranceWidensTheGap) {
  const std::string tolerance = "[[tolerance]]\nmetric = 'memory.*'\ngap = '30%'";
  EXPECT_EQ(findings_of(under(run_of({100, 75, 100}), tolerance)), "pass");
  EXPECT_EQ(findings_of(under(run_of({100, 65, 100}), tolerance)), "fail n002:outlier");
}

TEST(Fleet, NoGapIsTooWideForATenfoldLoss) {
  EXPECT_EQ(findings_of(under(run_of({391, 551, 787, 35}), "[[tolerance]]\nmetric = '*'\ngap = '67%'")),
            "fail n004:outlier");
  std::vector<double> values = drawn(200, std::uniform_real_distribution(50.0, 150.0), 1);
  values[0] = 10;
  EXPECT_EQ(findings_of(run_of(values)), "fail n001:outlier");
  EXPECT_EQ(findings_of(run_of({0, 0, 0, 100, 100})), "fail n001:outlier n002:outlier n003:outlier");
}

Run with_parts(const std::vector<std::vector<double>>& nodes, const std::string& kind) {
  Run run = example_run(0);
  for (const std::vector<double>& values : nodes) {
    run.nodes.push_back(fmt::format("n{:03}", run.nodes.size() + 1));
    for (int part = 0; const double value : values)
      run.measurements.add(measured(run.nodes.back(), "memory.triad", value, {}, kind + std::to_string(part++)));
  }
  return run;
}

TEST(Fleet, TheCoresOfANodeArePeersButItsPathsAreNot) {
  EXPECT_EQ(findings_of(with_parts({{100, 100, 70, 100}}, "core")), "fail n001:outlier");
  EXPECT_EQ(findings_of(with_parts({{100, 100, 70, 100}}, "/disk")), "pass");
  AnyRun alone = with_parts({{100, 100, 100}}, "core");
  alone.needs_criteria = true;
  EXPECT_EQ(findings_of(alone), "incomplete n001:unjudged?");
}

TEST(Fleet, APartThatIsSlowOnAllNodesIsNoNodesFault) {
  EXPECT_EQ(findings_of(with_parts({{50, 170}, {50, 170}, {170, 170}}, "numa")), "fail n001:outlier n002:outlier");
  EXPECT_EQ(findings_of(with_parts({{80, 100, 100}, {80, 100, 100}, {80, 100, 100}}, "core")),
            "pass cluster:(uneven_parts)");
  EXPECT_EQ(findings_of(with_parts({{80, 100, 100}, {50, 100, 100}, {80, 100, 100}}, "core")),
            "fail n002:outlier cluster:(uneven_parts)");
}

TEST(Fleet, SlowTriadAndSlowSolverAreOneFindingAboutMemory) {
  AnyRun run = example_run(3);
  run.nodes.emplace_back("n004");
  run.inventory["n004"] = run.inventory["n001"];
  run.measurements.add(measured("n004", "cg.dwf.rate", 30e9, {{"lattice", "8x8x8x8"}, {"ls", "16"}}));
  run.measurements.add(measured("n004", "memory.triad", 170e9, {}, "numa0"));
  run.measurements.add(measured("n004", "memory.triad", 119e9, {}, "numa1"));
  run.measurements.add(measured("n004", "network.latency", 9e-6, {{"bytes", "8"}}));
  const std::vector<Finding> findings = judge(run).nodes[3].findings;
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].headline, "memory: slow on numa1");
  EXPECT_EQ(
      findings[0].message,
      "memory.triad 119 GB/s, 30% below its 3 peers (170 GB/s); also cg.dwf.rate (40% below); likely cause: memory");
  EXPECT_EQ(findings[0].symptoms.at(0).metric, "cg.dwf.rate");
  EXPECT_EQ(findings[1].subsystem, "network");
}

TEST(Fleet, ThePartnerOfASlowNodeIsNotBlamed) {
  const auto in_pairs = [](AnyRun run) {
    const auto add = [&](std::size_t node, std::size_t peer) {
      Measurement joint = measured(run.nodes[node], "cg.dwf.rate", node < 2 ? 50 : 100);
      joint.peers = {run.nodes[peer]};
      run.measurements.add(joint);
    };
    for (std::size_t node = 0; node < run.nodes.size(); ++node) add(node, node ^ 1U);
    return findings_of(run);
  };
  EXPECT_EQ(in_pairs(run_of({100, 50, 100, 100, 100, 100})), "fail n001:held_back? n002:outlier");
  EXPECT_EQ(in_pairs(run_of({100, 100, 100, 100, 100, 100})), "fail n001:held_back? n002:held_back? cluster:slow_job");
}

TEST(Fleet, KeepsItsFindingsFewWhereEverythingFails) {
  const Judgement judgement =
      judge(under(example_fleet(1000, 100), "[[criterion]]\nmetric = 'site.*'\nmin = '1 TB/s'"));
  EXPECT_EQ(judgement.criteria[0].missed, 100'000U);
  EXPECT_EQ(judgement.nodes.back().findings.size(), 2U);
  EXPECT_EQ(judgement.nodes.back().findings.back().cause, "more");
}

TEST(Fleet, JudgesARunOfTheFirstFormatToo) {
  EXPECT_EQ(findings_of(read_results(SHAKEDOWN_STORED_FILES "/format-1.h5", ReadExtent::to_judge)),
            "fail n004:outlier n004:not_run?");
}

class WithBaseline : public testing::Test {
 protected:
  void remember(AnyRun run) {
    run.started = ++day_ * 86400.0;
    write_results(folder_.path() / "earlier.h5", run);
    builder_.add(read_outline(folder_.path() / "earlier.h5"));
  }
  // By way of its file, which is to hold all that the verdict needs.
  AnyRun stored(AnyRun run) const {
    run.baseline = builder_.finish();
    run.needs_criteria = true;
    write_results(folder_.path() / "results.h5", run);
    return read_results(folder_.path() / "results.h5", ReadExtent::to_judge);
  }
  static AnyRun with_board(AnyRun run, const char* serial) {
    run.inventory["n001"]["board.serial"] = serial;
    return run;
  }

 private:
  ScratchFolder folder_;
  BaselineBuilder builder_;
  int day_ = 0;
};

TEST_F(WithBaseline, ALoneNodeAnswersToItsClass) {
  remember(run_of(drawn(50, std::normal_distribution(100.0, 1.0), 1)));
  const auto of_spare = [&](double value, const Facts& inventory = {}) {
    AnyRun run = example_run(0);
    run.nodes = {"spare"};
    run.inventory["spare"] = inventory;
    run.measurements.add(measured("spare", "memory.triad", value));
    return findings_of(stored(run));
  };
  EXPECT_EQ(of_spare(99), "pass");
  EXPECT_EQ(of_spare(90), "fail spare:outlier");
  EXPECT_EQ(of_spare(90, {{"cpu.model", "Other"}}), "incomplete spare:unjudged?");
}

TEST_F(WithBaseline, ANodeAnswersToItsOwnPastUntilItsHardwareIsReplaced) {
  for (const double value : {120.0, 121.0, 60.0, 119.0, 120.0}) remember(with_board(run_of({value, 100, 100}), "A"));
  EXPECT_EQ(findings_of(stored(with_board(run_of({118, 100, 100}), "A"))), "pass");
  EXPECT_EQ(findings_of(stored(with_board(run_of({100, 100, 100}), "A"))), "fail n001:regression");
  EXPECT_EQ(findings_of(stored(run_of({100, 100, 100}))), "fail n001:regression");
  const AnyRun replaced = with_board(run_of({100, 100, 100}), "B");
  EXPECT_EQ(findings_of(stored(replaced)), "pass");
  EXPECT_THAT(judge(stored(replaced)).notes, Contains(HasSubstr("n001 was replaced")));
  remember(replaced);
  EXPECT_EQ(findings_of(stored(replaced)), "pass");
}

TEST_F(WithBaseline, WhatSlowsAllNodesIsTheClustersAndAChangeOfBuildIsShownAsThat) {
  remember(run_of({100, 100, 100, 100}));
  AnyRun run = run_of({80, 80, 80, 80});
  EXPECT_EQ(findings_of(stored(run)), "fail cluster:regression");
  EXPECT_EQ(findings_of(stored(run_of({80, 80, 80, 100}))), "fail n001:regression n002:regression n003:regression");
  run.version = "9.9";
  EXPECT_EQ(findings_of(stored(run)), "incomplete cluster:changed_build?");

  run = example_run(0);
  Measurement revised = measured(run.nodes.emplace_back("n001"), "memory.triad", 50);
  revised.provenance["kernel_revision"] = "2";
  run.measurements.add(revised);
  EXPECT_EQ(findings_of(stored(run)), "incomplete n001:unjudged?");
  EXPECT_THAT(judge(stored(run)).notes, Contains(HasSubstr("another revision")));
}

TEST_F(WithBaseline, AFigureThatMissedItsContractSetsNoStandard) {
  remember(under(run_of({50}), "[[criterion]]\nmetric = 'memory.triad'\nmin = '90 B/s'"));
  EXPECT_EQ(findings_of(stored(run_of({50}))), "incomplete n001:unjudged?");
}

TEST_F(WithBaseline, RepeatingARunDoesNotClearABadNode) {
  remember(run_of({170}));
  for (int repeat = 0; repeat < 35; ++repeat) {
    remember(run_of({155}));
    if (repeat % 17 == 0) {
      EXPECT_EQ(findings_of(stored(run_of({155}))), "fail n001:regression");
    }
  }
}

TEST_F(WithBaseline, NoiseRaisesNothing) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    const AnyRun run = run_of(drawn(300, std::normal_distribution(100.0, 2.0), seed));
    EXPECT_EQ(findings_of(stored(run)), "pass") << seed;
    remember(run);
  }
}

TEST(Proposals, AreMetByTheGoodRunAndMissedByASlowerOne) {
  const AnyRun good = example_run(3);
  const std::string toml = contract_to_toml({.criteria = propose_criteria(good, judge(good))});
  const AnyRun held = under(good, toml);
  EXPECT_EQ(held.criteria.size(), 4U);
  EXPECT_THAT(toml, HasSubstr("metric = \"memory.triad\"\npart = \"numa*\"\nmin = \"161 GB/s\""));
  EXPECT_EQ(findings_of(held), "pass");
  AnyRun slower = held;
  for (double& sample : slower.measurements.sample_value) sample *= 0.9;
  EXPECT_EQ(findings_of(slower), "fail n001:below_min n002:below_min n003:below_min");

  const AnyRun flawed = run_of({100, 100, 10, 100});
  EXPECT_EQ(propose_criteria(flawed, judge(flawed)).at(0).min, 95);
}

}  // namespace
}  // namespace shakedown
