#include "acceptance/history/comparison.hpp"

#include <gmock/gmock.h>

#include "acceptance/history/departures.hpp"
#include "tests/acceptance/history/simulation.hpp"
#include "tests/refusal.hpp"

namespace shakedown::history {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The systems are named a, b and so on.
Comparison compared(const std::vector<Run>& runs, const std::string& scoring_text = "") {
  Scoring scoring = scoring_text.empty() ? Scoring{} : parse_scoring(scoring_text, "scoring.toml");
  std::vector<Metric> metrics;
  std::vector<System> systems;
  for (char letter = 'a'; const Run& run : runs) {
    const std::string name(1, letter++);
    systems.push_back(summarise(run, scoring.systems[name], metrics));
    systems.back().name = name;
  }
  return compare_systems(systems, metrics, scoring);
}

const Row& row_of(const Comparison& comparison, const std::string& metric) {
  return comparison.rows.at(std::ranges::find(comparison.rows, metric, [](const Row& row) { return row.key.metric; }) -
                            comparison.rows.begin());
}

Ratio ratio_in(const Measures& measures, Basis basis = Basis::node) {
  return measures.at(basis).ratio.value_or(Ratio{});
}

// 0 if there is none.
double score_in(const Comparison& comparison, std::size_t system, Basis basis = Basis::node) {
  const Measures& per = comparison.scores[system].per;
  return per.contains(basis) ? per.at(basis).value : 0;
}

Run system_of(int nodes, double speed) {
  return night(0, nodes, [&](int node, const Metric&) { return speed * (1 + 0.01 * std::sin(node * speed * 9)); });
}

// Nodes 2% apart, each with ten samples 1% apart.
Run sampled_system(int nodes, double speed, std::mt19937& random) {
  std::normal_distribution<double> normal;
  Run run{.metrics = {kDwf}};
  for (int node = 0; node < nodes; ++node) {
    const double level = speed * (1 + 0.02 * normal(random));
    Measurement measurement{.node = node_name(node), .metric = kDwf.name, .value = level, .outcome = Outcome::ok};
    for (int sample = 0; sample < 10; ++sample) measurement.samples.push_back({0, level * (1 + 0.01 * normal(random))});
    run.measurements.add(measurement);
  }
  return run;
}

double share_claimed(int first, int second, double speed, int trials) {
  std::mt19937 random(first_seed() + 100 * first + second);
  int claims = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Comparison comparison = compared({sampled_system(first, 1, random), sampled_system(second, speed, random)});
    const Ratio ratio = ratio_in(comparison.rows[0].cells[1].per);
    if (speed == 1 ? ratio.is_clear() : ratio.low > 1) ++claims;
  }
  fmt::print("{} and {} nodes, ratio {}: {} of {} claim a difference, {:.2f}%\n", first, second, speed, claims, trials,
             100.0 * claims / trials);
  return static_cast<double>(claims) / trials;
}

TEST(CompareTrial, EqualSystemsRarelyDiffer) {
  EXPECT_LE(share_claimed(8, 8, 1, 4000), 0.06);
  for (const auto& [first, second] : {std::pair{1, 1}, {1, 8}, {2, 2}, {2, 8}, {3, 3}})
    EXPECT_LE(share_claimed(first, second, 1, 4000), 0.06);
}

TEST(CompareTrial, FindsFivePercentOnEightNodes) { EXPECT_GE(share_claimed(8, 8, 1.05, 1000 * trial_scale()), 0.95); }

TEST(Compare, StudentsPointsAreThoseOfTheTables) {
  for (const auto& [freedom, point] : {std::pair{1.0, 12.706}, {4.9, 2.776}, {5, 2.571}, {14, 2.145}, {120, 1.980}})
    EXPECT_NEAR(student_975(freedom), point, 0.004);
}

TEST(Compare, NodesOfOneJobAreOnePieceOfEvidence) {
  const NodeValues alone{.values = {100, 100.1, 99.9, 100}, .assumed_spread = 0.02};
  NodeValues faster{.values = {101, 101.1, 100.9, 101}, .assumed_spread = 0.02};
  EXPECT_TRUE(ratio_of(faster, alone).value_or(Ratio{}).is_clear());
  faster.job_nodes = 4;
  EXPECT_THAT(ratio_of(faster, alone),
              testing::Optional(testing::FieldsAre(testing::_, testing::Lt(1), testing::Gt(1.04), true)));
}

TEST(Compare, TheSameMachinesAreComparedInPairs) {
  const auto machines = [](double gain) {
    return night(
        0, 8, [=](int node, const Metric&) { return gain * (1 + 0.03 * node) + 0.001 * std::sin(node * gain * 99); });
  };
  shakedown::Run after = machines(1.02);
  EXPECT_TRUE(ratio_in(compared({machines(1), after}).scores[1].per).is_clear());
  after.inventory["n000"]["board.serial"] = "another";
  EXPECT_FALSE(ratio_in(compared({machines(1), after}).scores[1].per).is_clear());
}

TEST(Compare, DividesByCoresWattsAndPriceAndWeighsTheScore) {
  shakedown::Run second = night(0, 4, [](int, const Metric& metric) { return metric == kDwf ? 4 : 2; });
  for (auto& [node, facts] : second.inventory) facts["cpu.cores"] = "128";
  const Comparison comparison = compared({night(0, 4, [](int, const Metric&) { return 1; }), second}, R"(
    weight = [{metric = "cg.dwf.rate", weight = 3}, {metric = "memory.*"}]
    system = [{name = "a", price-per-node = 10000, watts-per-node = 500}, {name = "b", price-per-node = 25000, watts-per-node = 800}])");
  const Measures& dwf = row_of(comparison, "cg.dwf.rate").cells[1].per;
  EXPECT_DOUBLE_EQ(dwf.at(Basis::core).value, 2000e9 / 128);
  EXPECT_DOUBLE_EQ(ratio_in(dwf, Basis::core).value, 2);
  EXPECT_DOUBLE_EQ(ratio_in(dwf, Basis::watt).value, 2.5);
  EXPECT_DOUBLE_EQ(ratio_in(dwf, Basis::price).value, 1.6);
  EXPECT_FALSE(dwf.contains(Basis::gpu));
  EXPECT_DOUBLE_EQ(row_of(comparison, "memory.triad").cells[0].per.at(Basis::node).value, 340e9);
  const double score = std::pow(4 * 4 * 4 * 2, 0.25);
  EXPECT_NEAR(score_in(comparison, 1), score, 1e-12);
  EXPECT_NEAR(score_in(comparison, 1, Basis::price), score / 2.5, 1e-12);
  EXPECT_NEAR(comparison.scores[1].core_hours.at(Basis::core).value, score / 2, 1e-12);
  EXPECT_NEAR(comparison.scores[1].core_hours.at(Basis::node).value, score * 64, 1e-9);
  EXPECT_THAT(comparison.differing, ElementsAre("cpu.cores"));
  EXPECT_EQ(comparison.verdict, Verdict::pass);
}

TEST(Compare, NodesWithDifferentNumbersOfGpusMeet) {
  const auto with_gpus = [](int gpus, double each, double latency) {
    shakedown::Run run{
        .nodes = {"g"}, .metrics = {kDwf, kLatency}, .inventory = {{"g", {{"gpu.count", std::to_string(gpus)}}}}};
    for (int gpu = 0; gpu < gpus; ++gpu) {
      Measurement figure =
          measured("g", kDwf.name, each, {{"device", "gpu"}, {"gpus", "1"}, {"sites_per_gpu", "32x32x32x32"}},
                   fmt::format("gpu 0000:{}{}:00.0", gpus, gpu));
      figure.provenance["watts"] = "500";
      run.measurements.add(figure);
    }
    run.measurements.add(measured("g", kLatency.name, latency));
    return run;
  };
  const Comparison comparison =
      compared({with_gpus(4, 2e12, 2e-6), with_gpus(8, 3e12, 1e-6)},
               R"(weight = [{metric = "cg.dwf.rate", parameters = {device = "gpu"}}, {metric = "network.latency"}])");
  const Measures& dwf = comparison.rows[0].cells[1].per;
  EXPECT_DOUBLE_EQ(ratio_in(dwf).value, 3);
  EXPECT_DOUBLE_EQ(ratio_in(dwf, Basis::gpu).value, 1.5);
  EXPECT_DOUBLE_EQ(dwf.at(Basis::gpu_watt).value, 6e9);
  EXPECT_DOUBLE_EQ(ratio_in(comparison.rows[1].cells[1].per).value, 0.5);
  EXPECT_NEAR(score_in(comparison, 1), std::sqrt(3 * 2), 1e-12);
}

TEST(Compare, UnlikeFiguresAreListedAndNeverScored) {
  shakedown::Run other = system_of(4, 2);
  edit(other, [](Measurement& m) {
    if (m.metric == kDwf.name) m.parameters["ls"] = "8";
    if (m.metric == kAsqtad.name) m.provenance["kernel_revision"] = "2";
  });
  const Comparison comparison = compared({system_of(4, 1), other, system_of(4, 3)});
  EXPECT_NEAR(score_in(comparison, 2), 3, 0.05);
  std::vector<std::string> listed;
  listed.reserve(comparison.mismatches.size());
  for (const Mismatch& mismatch : comparison.mismatches)
    listed.push_back(mismatch.metrics.at(0) + ": " + describe_differences(mismatch.differences, "to"));
  EXPECT_THAT(listed, ElementsAre("cg.asqtad.rate: kernel_revision 1 to 2", "cg.dwf.rate: ls 16 to 8"));
  EXPECT_EQ(score_in(comparison, 1), 0);
  EXPECT_EQ(comparison.verdict, Verdict::incomplete);
  EXPECT_TRUE(ratio_in(row_of(comparison, "memory.triad").cells[1].per).is_clear());
}

TEST(Compare, LosingAResultNeverRaisesAScore) {
  std::mt19937 random(first_seed());
  std::uniform_real_distribution<double> speed(0.41, 2);
  const std::string scoring = R"(weight = [{metric = "cg.*"}, {metric = "memory.triad"}])";
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<shakedown::Run> runs;
    for (int system = 0; system < 3; ++system) {
      runs.push_back(night(0, 1 + static_cast<int>(random() % 3), [&](int, const Metric&) { return speed(random); }));
      // In half of the trials triad stands for a time, whose parts are averaged.
      if (trial % 2 == 0) runs.back().metrics[2].better = Better::lower;
    }
    const Comparison before = compared(runs, scoring);
    const std::size_t spoilt = random() % 3;
    std::size_t row = random() % runs[spoilt].measurements.size();
    const auto outcome = static_cast<Outcome>(random() % 6);
    const bool erased = random() % 3 == 0;
    edit(runs[spoilt], [&](Measurement& m) {
      if (row-- != 0) return;
      if (erased && m.part.empty()) m.metric.clear();
      m.outcome = outcome;
      if (outcome == Outcome::ok) m.samples[0].value = std::nan("");
    });
    const Comparison after = compared(runs, scoring);
    EXPECT_NE(after.verdict, Verdict::pass) << trial;
    EXPECT_LT(score_in(after, spoilt), score_in(before, spoilt)) << trial;
    for (std::size_t system = 0; system < 3; ++system)
      EXPECT_LE(score_in(after, system), score_in(before, system)) << trial;
  }
}

TEST(Compare, OneNodeInTheWrongUnitRaisesNoScore) {
  for (const int nodes : {2, 8}) {
    const Comparison comparison =
        compared({system_of(nodes, 1), night(0, nodes, [](int node, const Metric&) { return node == 1 ? 1000 : 1; })});
    EXPECT_EQ(score_in(comparison, 1), 0);
    EXPECT_THAT(comparison.scores[1].remark, HasSubstr("n001 has over 5 times"));
    EXPECT_EQ(comparison.verdict, Verdict::incomplete);
  }
}

TEST(Compare, AStepThatCrashedOnTheReferenceIsStillOwed) {
  shakedown::Run whole = system_of(1, 1);
  shakedown::Run crashed = whole;
  whole.measurements.add(measured("n000", kDwf.name, 1e9, {{"precision", "double"}}));
  crashed.measurements.add(
      {.node = "n000", .metric = kDwf.name, .parameters = {{"unfinished", "cg"}}, .outcome = Outcome::error});
  EXPECT_EQ(score_in(compared({crashed, whole}, "weight = [{metric = 'cg.dwf.rate'}]"), 1), 0);
}

TEST(Compare, TheBuyerMayExcludeANodeButAFileCannotRedefineAMetric) {
  shakedown::Run broken = system_of(4, 1);
  edit(broken, [](Measurement& m) { m.outcome = m.node == "n002" ? Outcome::timeout : m.outcome; });
  shakedown::Run slow = system_of(4, 0.5);
  for (Metric& metric : slow.metrics) metric.better = Better::lower;
  EXPECT_THAT(compared({broken, slow}).scores[0].remark, HasSubstr("missing on n002"));
  EXPECT_NEAR(score_in(compared({broken, slow}, R"(system = [{name = "a", exclude = "n002"}])"), 1), 0.5, 0.01);
  EXPECT_NEAR(score_in(compared({system_of(4, 1), broken}), 1), 0.75, 0.01);
  EXPECT_THAT(compared({broken, slow}, R"(system = [{name = "a", exclude = "n002,n2"}])").notes,
              ElementsAre(HasSubstr("excludes n2, which a does not have")));
  EXPECT_EQ(compared({system_of(4, 1), broken}, "reference = 'b'").systems[0].name, "b");
}

TEST(Scoring, RefusesWhatIsAmbiguous) {
  const auto refused = [](const std::string& text) {
    return refusal([&] { check_weights(parse_scoring(text, "s.toml"), std::vector{kDwf}); });
  };
  EXPECT_THAT(refused("[[system]]\nname = 'a'\nprice-per-node = '12.500'"),
              HasSubstr("s.toml:3: price-per-node: expected a number"));
  EXPECT_THAT(refused("[[system]]\nname = 'a'\nprice-per-nod = 1"), HasSubstr("did you mean \"price-per-node\""));
  EXPECT_THAT(refused("# nothing\n"), HasSubstr("is empty"));
  EXPECT_THAT(refused("system = [{name = 'a'}, {name = 'a'}]"), HasSubstr("already"));
  for (const char* weight : {"0", "-1", "nan", "inf"})
    EXPECT_THAT(refused(fmt::format("[[weight]]\nmetric = 'cg.dwf.rate'\nweight = {}", weight)),
                HasSubstr("above zero"));
  EXPECT_THAT(refused("[[weight]]\nmetric = 'cg.dwf.rat'"), HasSubstr("did you mean \"cg.dwf.rate\""));
}

class Departures : public testing::Test {
 protected:
  Departures() {
    run.name = "vendor";
    run.plan = preset;
    edit(run, [](Measurement& m) {
      m.provenance["step"] = m.metric == kTriad.name ? "2" : "1";
      m.samples = {{0, m.value}, {5, m.value}, {10, m.value}, {15, m.value}};
    });
  }

  std::vector<std::string> with_plan(const std::string& from, const std::string& to) const {
    shakedown::Run changed = run;
    changed.plan.replace(changed.plan.find(from), from.size(), to);
    return departures_from(preset, changed);
  }

  std::vector<std::string> with_figure(const std::function<void(Measurement&)>& change) const {
    shakedown::Run changed = run;
    edit(changed, [&](Measurement& m) {
      if (m.node == "n001") change(m);
    });
    return departures_from(preset, changed);
  }

  const std::string preset =
      "workload = 'vendor-1'\nretests = 0\n[scheduler]\n[[benchmark]]\nname = 'cg'\ntimeout = '60 s'\nseconds = '20'\n"
      "[[benchmark]]\nname = 'memory'\n";
  shakedown::Run run = system_of(2, 1);
};

TEST_F(Departures, ComeFromThePlan) {
  EXPECT_THAT(with_plan("'60 s'", "'90 s'"), IsEmpty());
  EXPECT_THAT(with_plan("[scheduler]", "[scheduler]\nqueue = 'q'"), IsEmpty());
  EXPECT_THAT(with_plan("'20'", "'2'"), ElementsAre("changed cg (seconds=20): seconds 20 to 2"));
  EXPECT_THAT(with_plan("vendor-1", "vendor-0"), ElementsAre("changed workload vendor-1 to vendor-0"));
  EXPECT_THAT(with_plan("retests = 0", "retests = 4"), ElementsAre("changed retests 0 to 4"));
  EXPECT_THAT(with_plan("'memory'", "'network'"), ElementsAre("left out memory", "added network"));
  EXPECT_THAT(with_plan("[scheduler]", "[scheduler]\nexclude = 'n007'\nwrapper = ['chrt', '9']"),
              ElementsAre("excluded the nodes n007", "ran each benchmark under chrt 9"));
  EXPECT_THAT(with_plan("[scheduler]", "[["), ElementsAre(HasSubstr("holds no plan")));
}

TEST_F(Departures, ComeFromTheSamplesAndTheNodes) {
  EXPECT_THAT(with_figure([](Measurement& m) { m.value *= 2; }),
              ElementsAre(HasSubstr("n001 differ from their samples")));
  EXPECT_THAT(with_figure([](Measurement& m) { m.samples.clear(); }), ElementsAre("figures of n001 have no samples"));
  EXPECT_THAT(with_figure([](Measurement& m) { m.samples.back().time = 1; }), ElementsAre(HasSubstr("span less time")));
  EXPECT_THAT(with_figure([](Measurement& m) { m.attempt = 2; }), ElementsAre("measured again on n001"));
  EXPECT_THAT(with_figure([](Measurement& m) { m.metric.clear(); }), Contains("no record of memory on n001"));
  EXPECT_THAT(with_figure([](Measurement& m) { m.provenance.insert({{"cores_used", "8"}, {"cores_present", "64"}}); }),
              ElementsAre("used 8 of the 64 cores of n001"));
  run.inventory["n000"]["hostname"] = run.inventory["n001"]["hostname"] = "golden";
  run.inventory["n001"].insert_or_assign("cpu.model", "Faster");
  run.inventory["n001"]["gpu.0000:17:00.0.ecc"] = "off";
  run.events.push_back({0, "n000", "repaired", "again"});
  EXPECT_THAT(departures_from(preset, run),
              ElementsAre(HasSubstr("not alike"), "discarded the first results of n000: again",
                          "n001 may be n000 under another name", "GPU memory had no ECC on n001"));
}

}  // namespace
}  // namespace shakedown::history
