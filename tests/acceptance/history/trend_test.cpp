#include "acceptance/history/trend.hpp"

#include <gmock/gmock.h>

#include <set>

#include "tests/acceptance/history/simulation.hpp"

namespace shakedown::history {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<const Move*> moves_of(const Trend& trend, int node) {
  std::vector<const Move*> moves;
  for (const Change& change : trend.changes)
    for (const Member& member : change.main().members)
      if (std::cmp_equal(member.node, node)) moves.push_back(&member.move);
  return moves;
}

// "fleet step worse standing 200"
std::vector<std::string> outline_of(const Trend& trend) {
  std::vector<std::string> lines;
  for (const Change& change : trend.changes) {
    const Effect& main = change.main();
    lines.push_back(fmt::format("{} {} {} {} {}", to_string(main.reach), main.move.is_drift() ? "drift" : "step",
                                to_string(main.direction()), to_string(main.state()), change.nodes.size()));
  }
  return lines;
}

double share(const char* what, int count, int of) {
  fmt::print("{}: {} of {}, {:.2f}%\n", what, count, of, 100.0 * count / of);
  return static_cast<double>(count) / of;
}

// The first `faulty` of 200 nodes each change at a run of their own.
template <class Shape, class Found>
double share_found(const char* what, int faulty, int first, int last, Shape shape, Found found) {
  int count = 0;
  const int histories = 400 / faulty * trial_scale();
  for (unsigned seed = first_seed(); seed < first_seed() + histories; ++seed) {
    std::mt19937 random(~seed);
    std::vector<int> onsets(faulty);
    for (int& onset : onsets) onset = first + static_cast<int>(random() % (last - first + 1));
    const History history =
        simulated(200, 120, seed, [&](int node, int run) { return node < faulty ? shape(run, onsets[node]) : 1; });
    const Trend trend = find_trend(history, {});
    for (int node = 0; node < faulty; ++node)
      if (const auto moves = moves_of(trend, node); moves.size() == 1 && found(*moves[0], onsets[node])) ++count;
  }
  return share(what, count, histories * faulty);
}

TEST(TrendTrial, DatesStepsToWithinTwoRuns) {
  const auto shape = [](int run, int onset) { return step(run, onset, 0.95); };
  const auto dated = [](const Move& move, int onset) { return !move.is_drift() && std::abs(move.began - onset) <= 2; };
  EXPECT_GE(share_found("steps dated", 20, 10, 110, shape, dated), 0.95);
  EXPECT_GE(share_found("steps dated, when every node has one", 200, 10, 110, shape, dated), 0.95);
}

TEST(TrendTrial, FindsSlowDrifts) {
  const auto shape = [](int run, int onset) { return drift(run, onset, 40, -0.001); };
  EXPECT_GE(share_found("drifts found", 20, 0, 80, shape, [](const Move& move, int) { return move.size < 0; }), 0.95);
  EXPECT_GE(
      share_found("drifts called drifts", 20, 0, 80, shape, [](const Move& move, int) { return move.is_drift(); }),
      0.9);
}

TEST(TrendTrial, LeavesHealthyNodesAlone) {
  for (const int nodes : {200, 6, 1}) {
    int raised = 0;
    const int histories = 1200 / nodes * trial_scale();
    for (unsigned seed = first_seed(); seed < first_seed() + histories; ++seed) {
      const History history = simulated(nodes, 120, seed);
      const Trend trend = find_trend(history, {});
      std::set<std::string> named;
      for (const Change& change : trend.changes) named.insert(change.nodes.begin(), change.nodes.end());
      for (const Suspicion& suspicion : trend.suspicions) named.insert(suspicion.nodes.begin(), suspicion.nodes.end());
      raised += static_cast<int>(named.size());
    }
    EXPECT_LT(share(fmt::format("healthy nodes named, in fleets of {}", nodes).c_str(), raised, histories * nodes),
              0.01);
  }
}

// With so many lines, two low runs in a row happen somewhere on most nights, and so does a wander like a step.
TEST(TrendTrial, ALargeHealthyFleetWakesNobody) {
  int alerts = 0;
  const int histories = 4 * trial_scale();
  for (unsigned seed = first_seed(); seed < first_seed() + histories; ++seed) {
    const History history = simulated(20000, std::array{4, 8, 20, 40}.at(seed % 4), seed);
    if (find_trend(history, {}).verdict != Verdict::pass) ++alerts;
  }
  EXPECT_LE(share("healthy histories of 20,000 lines that do not pass", alerts, histories), 0.1);
}

TEST(TrendTrial, AStepOfTheWholeFleetIsOneChange) {
  int single = 0;
  const int histories = 10 * trial_scale();
  for (unsigned seed = first_seed(); seed < first_seed() + histories; ++seed) {
    const int onset = 10 + static_cast<int>(seed * 37 % 101);
    // Whole runs are low too, as when the room is hot.
    const History history =
        simulated(200, 120, seed, [&](int, int run) { return step(run, onset, 0.95) * (run == 5 ? 0.8 : 1); });
    const Trend trend = find_trend(history, {});
    ASSERT_EQ(std::ranges::count_if(trend.changes, [](const Change& change) { return change.nodes.size() > 1; }), 1);
    const Effect& main = trend.changes.front().main();
    EXPECT_EQ(main.reach, Reach::fleet);
    EXPECT_EQ(main.move.began, onset);
    EXPECT_NEAR(main.move.size, std::log(0.95), 0.003);
    EXPECT_EQ(trend.verdict, Verdict::fail);
    if (trend.changes.size() == 1) ++single;
  }
  EXPECT_GE(share("fleet-wide steps with no other change beside them", single, histories), 0.8);
}

std::vector<std::string> changes_in(int nodes, const Planted& planted, Verdict verdict, int runs = 120) {
  const History history = simulated(nodes, runs, 7, planted);
  const Trend trend = find_trend(history, {});
  EXPECT_EQ(trend.verdict, verdict);
  return outline_of(trend);
}

TEST(Trend, TellsANodesChangeFromTheFleets) {
  EXPECT_THAT(changes_in(
                  50, [](int node, int run) { return step(run, 40, 0.9) * (node == 3 ? step(run, 80, 0.9) : 1); },
                  Verdict::fail),
              ElementsAre("fleet step worse standing 50", "node step worse standing 1"));
  EXPECT_THAT(changes_in(
                  50, [](int, int run) { return drift(run, 30, 40, -0.001); }, Verdict::fail),
              ElementsAre("fleet drift worse standing 50"));
  EXPECT_THAT(changes_in(
                  3, [](int, int run) { return step(run, 60, 0.9); }, Verdict::fail),
              ElementsAre("fleet step worse standing 3"));
  EXPECT_THAT(changes_in(
                  1, [](int, int run) { return step(run, 6, 0.8); }, Verdict::fail, 10),
              ElementsAre("node step worse standing 1"));
}

TEST(Trend, NodesLeftOutOfAnUpgradeHaveNotMoved) {
  for (const int upgraded : {10, 25, 35})
    for (const double factor : {0.9, 1.1})
      EXPECT_THAT(changes_in(
                      50, [&](int node, int run) { return node < upgraded ? step(run, 60, factor) : 1; },
                      factor < 1 ? Verdict::fail : Verdict::pass),
                  ElementsAre(fmt::format("group step {} standing {}", factor < 1 ? "worse" : "better", upgraded)));
}

TEST(Trend, ARollingUpgradeThatHelpsIsNoRegression) {
  EXPECT_THAT(
      changes_in(
          60, [](int node, int run) { return step(run, 30 + node / 20 * 20, 1.1); }, Verdict::pass),
      ElementsAre("group step better standing 20", "group step better standing 20", "group step better standing 20"));
}

TEST(Trend, ARegressionStandsUntilItIsUndone) {
  const auto dip = [](int run, double back) { return step(run, 50, 0.85) * step(run, 56, back / 0.85); };
  EXPECT_THAT(changes_in(
                  20, [&](int node, int run) { return node == 0 ? dip(run, 1) : 1; }, Verdict::pass),
              ElementsAre("node step better standing 1", "node step worse undone 1"));
  EXPECT_THAT(changes_in(
                  20, [&](int node, int run) { return node == 0 ? dip(run, 0.93) : 1; }, Verdict::fail),
              ElementsAre("node step worse standing 1", "node step better standing 1"));
  // Also for a node that left while the fleet was slow.
  EXPECT_THAT(changes_in(
                  20, [&](int node, int run) { return node == 0 && run > 53 ? 0 : dip(run, 1); }, Verdict::pass),
              ElementsAre("fleet step better standing 19", "fleet step worse undone 20"));
  EXPECT_THAT(changes_in(
                  20, [](int node, int run) { return (node == 0 ? step(run, 30, 0.9) : 1) * step(run, 70, 1.2); },
                  Verdict::fail),
              ElementsAre("node step worse standing 1", "fleet step better standing 20"));
}

TEST(Trend, NodesThatComeAndGoMoveNothing) {
  // Slower nodes take over from faster ones, and each night tests a third of them.
  const auto present = [](int node, int run) {
    if ((node + run + node * run / 7) % 3 != 0 || (node < 40 ? run > 50 + node : run < node - 20)) return 0.0;
    return node < 40 ? 1 : 0.7;
  };
  EXPECT_THAT(changes_in(80, present, Verdict::pass), IsEmpty());
  EXPECT_THAT(changes_in(
                  80, [&](int node, int run) { return present(node, run) * step(run, 60, 0.92); }, Verdict::fail),
              ElementsAre(testing::StartsWith("fleet step worse standing")));
}

TEST(Trend, AFreshDropIsSuspectedAndThenConfirmed) {
  const auto since = [](int first) { return [=](int node, int run) { return node == 2 ? step(run, first, 0.7) : 1; }; };
  EXPECT_THAT(changes_in(20, since(119), Verdict::pass), IsEmpty());
  EXPECT_THAT(changes_in(20, since(118), Verdict::pass), IsEmpty());
  EXPECT_EQ(find_trend(simulated(20, 120, 7, since(118)), {}).suspicions.size(), 1);
  EXPECT_THAT(changes_in(20, since(117), Verdict::fail), ElementsAre("node step worse standing 1"));
  EXPECT_THAT(changes_in(20, [](int, int run) { return step(run, 118, 0.9); }, Verdict::incomplete), IsEmpty());
  for (int runs = 2; runs <= 5; ++runs)
    for (int first = 1; first < runs; ++first)
      EXPECT_THAT(changes_in(3, since(first), Verdict::incomplete, runs), IsEmpty());
}

TEST(Trend, ADropOnManyNodesIsNoAccidentThoughEachHasItsOwnNight) {
  const auto in_turn = [](int node, int run) { return node == run % 8 ? step(run, 64, 0.8) : 0; };
  EXPECT_THAT(changes_in(8, in_turn, Verdict::incomplete, 80), IsEmpty());
}

TEST(Trend, LowRunsThatAreOverAreNoRegression) {
  const auto thrice = [](int node, int run) { return node == 2 && run >= 116 && run < 119 ? 0.8 : 1; };
  EXPECT_THAT(changes_in(20, thrice, Verdict::pass), IsEmpty());
}

class Nights : public testing::Test {
 protected:
  // Thirty nights on eight nodes, given to the builder out of order.
  const Trend& analyse(const Planted& planted, const std::function<void(int, shakedown::Run&)>& alter,
                       const TrendRules& rules = {}) {
    HistoryBuilder builder;
    for (int i = 0; i < 30; ++i) {
      const int number = i * 7 % 30;
      shakedown::Run run = night(number, 8, [&](int node, const Metric&) {
        return planted(node, number) * (1 + 0.004 * std::sin(node + 5.0 * number * number));
      });
      alter(number, run);
      builder.add(std::to_string(number), {run, inventory_table(run.inventory)});
    }
    history_ = std::move(builder).finish();
    return trend_ = find_trend(history_, rules);
  }

  static void unaltered(int /*number*/, shakedown::Run& /*run*/) {}

 private:
  History history_;
  Trend trend_;
};

TEST_F(Nights, OneChangeListsItsFiguresAndWhatChangedWithIt) {
  const Trend& trend = analyse([](int, int run) { return step(run, 12, 0.9); },
                               [](int number, shakedown::Run& run) {
                                 for (auto& [node, facts] : run.inventory) {
                                   if (number >= 12) facts["bios.version"] = "2.0";
                                   if (number >= 20) facts["kernel"] = "6.2.0";
                                   if (number == 11) facts.erase("board.serial");
                                   facts["memory.bytes"] = std::to_string(270'000'000'000 + number * 4096L);
                                 }
                               });
  ASSERT_THAT(outline_of(trend), ElementsAre("fleet step worse standing 8"));
  const Change& change = trend.changes.front();
  EXPECT_EQ(change.effects.size(), 4);
  EXPECT_EQ(change.main().curve->key->metric, "cg.dwf.rate");
  EXPECT_EQ(change.main().move.began, 12);
  EXPECT_NEAR(change.main().move.before, 500e9, 2e9);
  EXPECT_THAT(change.inventory, ElementsAre(testing::FieldsAre("bios.version", "1.4", "2.0", false, change.nodes)));
}

TEST_F(Nights, NewWorkBreaksTheLineAndIsNoRegression) {
  for (const bool revised : {true, false}) {
    const auto change_work = [&](int number, shakedown::Run& run) {
      if (number < 15) return;
      edit(run, [&](Measurement& m) { (revised ? m.provenance["kernel_revision"] : m.parameters["ls"]) = "8"; });
    };
    const Trend& trend = analyse([](int, int run) { return step(run, 15, 0.5); }, change_work);
    EXPECT_EQ(trend.verdict, Verdict::pass);
    EXPECT_THAT(trend.changes, IsEmpty());
    ASSERT_FALSE(trend.breaks.empty());
    EXPECT_EQ(trend.breaks.back().run, 15);
    EXPECT_EQ(describe_differences(trend.breaks.back().differences, "to"),
              revised ? "kernel_revision 1 to 8" : "ls 16 to 8");
    // A node that was slow before is still behind its peers after.
    EXPECT_THAT(outline_of(analyse([](int node, int run) { return node == 1 ? step(run, 8, 0.8) : 1; }, change_work)),
                ElementsAre("node step worse standing 1"));
    EXPECT_THAT(outline_of(analyse([](int, int run) { return step(run, 8, 0.8); }, change_work)),
                ElementsAre("fleet step worse standing 8"));
    EXPECT_THAT(outline_of(analyse([](int, int run) { return run >= 8 && run < 22 ? 0.8 : 1; }, change_work)),
                ElementsAre("fleet step better standing 8", "fleet step worse undone 8"));
    EXPECT_THAT(
        outline_of(analyse([](int node, int run) { return node == 1 && run >= 8 && run < 15 ? 0.8 : 1; }, change_work)),
        ElementsAre("node step worse superseded 1"));
    // Most of the fleet keeps its place at the median, however slow it is.
    EXPECT_THAT(outline_of(analyse([](int node, int run) { return node < 5 ? step(run, 8, 0.8) : 1; }, change_work)),
                ElementsAre("group step worse standing 5"));
  }
}

TEST_F(Nights, ReplacedHardwareAnswersToItsPeers) {
  const auto new_board = [](int number, shakedown::Run& run) {
    if (number >= 15) run.inventory["n001"]["board.serial"] = "new";
  };
  const Trend& trend = analyse([](int node, int run) { return node == 1 && run < 15 ? 1.08 : 1; }, new_board);
  ASSERT_THAT(outline_of(trend), ElementsAre("node step worse replaced 1"));
  EXPECT_THAT(trend.changes[0].inventory,
              ElementsAre(testing::FieldsAre("board.serial", "Bn001", "new", true, ElementsAre("n001"))));
  EXPECT_EQ(trend.verdict, Verdict::pass);
  EXPECT_EQ(analyse([](int node, int run) { return node == 1 ? step(run, 15, 0.9) : 1; }, new_board).verdict,
            Verdict::fail);
  // A repaired node is often tested by itself.
  const auto last_alone = [](int node, int run) { return node == 1 ? step(run, 15, 0.7) : step(run, 29, 0); };
  EXPECT_EQ(analyse(last_alone, new_board).verdict, Verdict::fail);
}

TEST_F(Nights, WrongAndMissingResultsAreNotHealth) {
  const auto spoil = [](int when, Outcome outcome) {
    return [=](int number, shakedown::Run& run) {
      edit(run, [&](Measurement& m) {
        if (number == when && m.node == "n004" && m.metric == kDwf.name) m.outcome = outcome;
      });
    };
  };
  const Trend& trend = analyse(healthy, spoil(29, Outcome::wrong_answer));
  EXPECT_EQ(trend.verdict, Verdict::fail);
  ASSERT_EQ(trend.ratings.size(), 1);
  EXPECT_TRUE(trend.ratings[0].upper_bound);
  EXPECT_NEAR(trend.ratings[0].points[28].value, 8 * 400e9, 20e9);
  EXPECT_NEAR(trend.ratings[0].points[29].value, 7 * 400e9, 20e9);
  EXPECT_EQ(analyse(healthy, spoil(29, Outcome::not_run)).verdict, Verdict::incomplete);
  EXPECT_EQ(analyse(healthy, spoil(29, Outcome::timeout), {.excluded = {"n004"}}).verdict, Verdict::pass);
  EXPECT_THAT(analyse(healthy, spoil(20, Outcome::timeout)).lapses, IsEmpty());
  EXPECT_EQ(analyse(healthy, spoil(20, Outcome::wrong_answer)).lapses.size(), 1);
  EXPECT_EQ(trend.verdict, Verdict::pass);
}

TEST(Occasions, AFailureWithoutADateIsTakenToBeTheLatest) {
  shakedown::Run table{.started = kFirstNight, .finished = kFirstNight + kDay, .metrics = {kDwf}};
  table.measurements.add({.node = "n1",
                          .metric = kDwf.name,
                          .samples = {{table.started, 1}, {table.finished, 1}},
                          .value = 1,
                          .outcome = Outcome::ok});
  table.measurements.add({.node = "n1", .metric = kDwf.name, .outcome = Outcome::wrong_answer});
  HistoryBuilder builder;
  for_each_occasion(table, [&](const RunOutline& occasion) { builder.add("table", occasion); });
  EXPECT_EQ(find_trend(std::move(builder).finish(), {}).verdict, Verdict::fail);
}

TEST_F(Nights, NamesUntestedNodesAndNarrowsToThoseAskedFor) {
  const auto planted = [](int node, int run) {
    if (node == 7 && run > 10) return 0.0;
    return (node == 1 ? step(run, 20, 0.8) : 1) * step(run, 5, 1.1);
  };
  const Trend& trend = analyse(planted, unaltered);
  EXPECT_THAT(trend.untested, ElementsAre(testing::FieldsAre(10, ElementsAre("n007"))));
  EXPECT_EQ(trend.ratings[0].points[24].nodes, 8);
  EXPECT_EQ(trend.ratings[0].points[25].nodes, 7);
  EXPECT_EQ(trend.verdict, Verdict::fail);
  EXPECT_THAT(outline_of(analyse(planted, unaltered, {.nodes = {"n002", "n099"}})),
              ElementsAre("fleet step better standing 1"));
  EXPECT_THAT(trend.untested, ElementsAre(testing::FieldsAre(std::nullopt, ElementsAre("n099"))));
  EXPECT_THAT(analyse(planted, unaltered, {.least_change = 0.3}).changes, IsEmpty());
}

}  // namespace
}  // namespace shakedown::history
