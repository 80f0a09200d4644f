// Each kind of criterion, waivers, the rating and the stability ledger.
#include <cmath>
#include <sstream>

#include "store/import.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "tests/acceptance/verdicts.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;
using AnyRun = shakedown::Run;  // within a test, Run is a method

const std::string kOnTriad = "[[criterion]]\nmetric = 'memory.triad'\n";
// So that only the contract speaks.
const std::string kNoFleet = "[[tolerance]]\nmetric = '*'\ngap = '100%'\n";

std::string held_to(const std::vector<double>& values, const std::string& keys) {
  return findings_of(under(run_of(values), kNoFleet + kOnTriad + keys));
}

TEST(Contract, AReferenceBoundsTheWorseSide) {
  EXPECT_EQ(held_to({95, 200, 94.9}, "reference = '100 B/s'\ntolerance = '5%'"), "fail n003:below_min");
  AnyRun run = run_of({95, 106});
  run.metrics[1].better = Better::neither;
  EXPECT_EQ(findings_of(under(run, kOnTriad + "reference = '100 B/s'\ntolerance = '5%'")), "fail n002:above_max");
}

TEST(Contract, AnAdvisoryCriterionDecidesNothing) {
  AnyRun run = under(run_of({1}), kOnTriad +
                                      "min = '2 B/s'\nadvisory = true\nclause = '4.10'\n[[criterion]]\nmetric = "
                                      "'cg.dwf.rate'\nmin = '1 flop/s'\nadvisory = true");
  EXPECT_EQ(findings_of(run), "pass n001:(below_min)");
  EXPECT_EQ(judge(run).criteria[0].verdict, Verdict::fail);
  EXPECT_EQ(judge(run).criteria[1].verdict, Verdict::incomplete);
  EXPECT_EQ(judge(run).nodes[0].findings[0].clause, "4.10");
  run.needs_criteria = true;
  EXPECT_EQ(judge(run).verdict, Verdict::incomplete);
}

TEST(Contract, AShareOfTheNodesMayMissButNoneMayGoUnmeasured) {
  const std::string keys = "min = '10 B/s'\nshare = '75%'";
  EXPECT_EQ(held_to({10, 10, 9, 10}, keys), "pass n003:(below_min)");
  EXPECT_EQ(held_to({10, 9, 9, 10}, keys), "fail n002:below_min n003:below_min");
  EXPECT_EQ(held_to({10, NAN, 9, 10}, keys), "incomplete n002:not_finite? n003:(below_min)");
  const AnyRun one_job = under(run_of({9}), kOnTriad + keys + "\n" + kOnTriad + "min = '99 B/s'\nover = 'total'");
  EXPECT_EQ(judge_job(one_job).verdict, Verdict::pass);
  EXPECT_EQ(slow_steps(one_job, judge_job(one_job)).size(), 1U);
  EXPECT_EQ(judge(one_job).criteria[0].required, "at least 10 B/s on 75% of the nodes");
}

TEST(Contract, TotalsAndMeansAreTheClusters) {
  EXPECT_EQ(held_to({10, 20, 60}, "min = '90 B/s'\nover = 'total'"), "pass");
  EXPECT_EQ(held_to({10, 20, 60}, "min = '91 B/s'\nover = 'total'"), "fail cluster:below_min");
  EXPECT_EQ(held_to({10, 20, 60}, "min = '30 B/s'\nover = 'mean'"), "pass");
  EXPECT_EQ(held_to({10, 20, 60}, "min = '30 B/s'\nover = 'median'"), "fail cluster:below_min");
  EXPECT_EQ(held_to({10, NAN, 60}, "min = '90 B/s'\nover = 'total'"), "incomplete n002:not_finite?");
  EXPECT_EQ(judge(under(example_run(2), kOnTriad + "min = '1 TB/s'\nover = 'total'")).criteria[0].measured, "680 GB/s");
}

TEST(Contract, VariationTakesRepeats) {
  AnyRun run = under(run_of({90}), kOnTriad + "variation = '10%'");
  EXPECT_EQ(findings_of(run), "incomplete n001:unmeasured?");
  const auto repeat = [&](double value, const char* step) {
    Measurement again = measured("n001", "memory.triad", value);
    again.provenance["step"] = step;
    run.measurements.add(again);
  };
  repeat(100, "2");
  repeat(110, "3");
  EXPECT_EQ(findings_of(run), "pass");
  EXPECT_EQ(judge(run).criteria[0].measured, "10%");
  repeat(130, "4");
  EXPECT_EQ(findings_of(run), "fail n001:variation");
}

TEST(Contract, ANodeOwesEachMetricOfAPatternThatItsClassHas) {
  AnyRun run = run_of({5, 5});
  run.metrics.push_back({"memory.copy", "B/s", Better::higher});
  run.measurements.add(measured("n001", "memory.copy", 5));
  run = under(run, "[[criterion]]\nmetric = 'memory.*'\nmin = '5 B/s'");
  EXPECT_EQ(findings_of(run), "incomplete n002:unmeasured?");
  run.inventory["n002"][kClassFact] = "thin";
  EXPECT_EQ(findings_of(run), "pass");
}

TEST(Contract, ANodeOwesThePartsAndParametersThatMostOfItsClassHave) {
  AnyRun run = example_run(2);
  run.inventory[run.nodes.emplace_back("n003")] = run.inventory["n001"];
  run.measurements.add(measured("n003", "memory.triad", 170e9, {}, "numa0"));
  run.measurements.add(measured("n003", "cg.dwf.rate", 50e9, {{"ls", "8"}}));
  for (const std::string& toml : {kOnTriad + "min = '1 B/s'\npart = 'numa*'", kOnTriad + "min = '1 B/s'\nover = 'mean'",
                                  std::string("[[criterion]]\nmetric = 'cg.dwf.rate'\nmin = '1 flop/s'")})
    EXPECT_EQ(findings_of(under(run, toml)), "incomplete n003:unmeasured?");
  EXPECT_EQ(findings_of(under(run, kOnTriad + "min = '1 B/s'\npart = 'numa0'")), "pass");
}

TEST(Contract, HoldsTheInventoryToValuesLimitsOrLikeness) {
  AnyRun run = run_of({1, 1, 1});
  const auto with = [&](const std::string& keys) { return findings_of(under(run, "[[criterion]]\n" + keys)); };
  for (const std::string& node : run.nodes)
    run.inventory[node] = {{"site.image", node == "n002" ? "2.9" : "2.10"}, {"memory.bytes", "270000000000"}};
  EXPECT_EQ(with("fact = 'site.image'\nequals = '2.10'"), "fail n002:wrong_fact");
  EXPECT_EQ(with("fact = 'site.image'\nequals = '2.*'"), "pass");
  EXPECT_EQ(with("fact = 'site.*'\nalike = true"), "fail n002:wrong_fact");
  EXPECT_EQ(with("fact = 'memory.bytes'\nequals = '256 GiB'"), "pass");
  EXPECT_THAT(with("fact = 'memory.bytes'\nequals = '288 GiB'"), HasSubstr("n001:wrong_fact"));
  EXPECT_THAT(with("fact = 'memory.bytes'\nmin = '256 GiB'"), HasSubstr("n001:wrong_fact"));
  EXPECT_THAT(with("fact = 'bios.version'\nequals = '1'"), HasSubstr("incomplete n001:unmeasured?"));
}

TEST(Contract, WhatTheNodesShareIsBlamedOnTheCluster) {
  AnyRun run = under(run_of({5, 5, 5}), kOnTriad + "min = '10 B/s'");
  EXPECT_EQ(findings_of(run), "fail n001:below_min n002:below_min n003:below_min");
  run.metrics[1].subsystem = "filesystem";
  EXPECT_EQ(findings_of(run), "fail cluster:below_min");
  run.metrics[1].kind = MetricKind::shared;
  EXPECT_EQ(findings_of(run), "fail cluster:below_min");
  EXPECT_EQ(judge(run).criteria[0].missed, 1U);
  EXPECT_TRUE(slow_steps(run, judge(run)).empty());
}

TEST(Waivers, LetAFindingPassAndShowWhy) {
  const std::string limit = kOnTriad + "min = '10 B/s'\nclause = '7'\n[[waiver]]\nreason = 'agreed'\n";
  const AnyRun run = under(run_of({10, 5, 10, 10}), limit + "nodes = 'n002'\nclause = '7'");
  EXPECT_EQ(findings_of(run), "pass n002:(below_min)");
  const Judgement judgement = judge(run);
  EXPECT_EQ(judgement.nodes[1].findings[0].waiver, "agreed");
  EXPECT_EQ(judgement.waived, std::vector<std::size_t>{1});
  EXPECT_EQ(judgement.criteria[0].waived, 1U);
  EXPECT_EQ(findings_of(under(run, limit + "nodes = 'n001'")), "fail n002:below_min");
  EXPECT_EQ(findings_of(under(run, limit + "clause = '7'")), "fail n002:outlier n002:(below_min)");
}

TEST(Waivers, CoverNeitherAWrongAnswerNorWhatWasNotMeasured) {
  const auto waiving = [](Outcome outcome, const Facts& provenance) {
    AnyRun run = under(run_of({1}), "[[waiver]]\nnodes = 'n001'\nreason = 'agreed'");
    run.measurements.add(
        {.node = "n001", .metric = "cg.dwf.rate", .provenance = provenance, .value = 1, .outcome = outcome});
    return findings_of(run);
  };
  EXPECT_EQ(waiving(Outcome::wrong_answer, {{kCause, "flipped_bits"}}), "fail n001:flipped_bits");
  EXPECT_EQ(waiving(Outcome::timeout, {}), "fail n001:timeout");
  EXPECT_EQ(waiving(Outcome::not_run, {}), "incomplete n001:not_run?");
  EXPECT_EQ(waiving(Outcome::error, {{kCause, "narrow_link"}}), "pass n001:(narrow_link)");
  EXPECT_EQ(waiving(Outcome::ok, {{kCause, "stray_load"}}), "pass n001:(stray_load)");
}

Run imported(const std::string& rows) {
  std::istringstream csv("node,metric,value,unit\n" + rows);
  return import_figures(csv, {.source = "fermilab.csv"});
}

TEST(Rating, ReproducesFermilabs) {
  const AnyRun jpsi = imported("jpsi[001-856],rating.dwf,10061,MFlops\njpsi[001-856],rating.asqtad,9563,MFlops\n");
  const AnyRun kaon = imported("kaon[001-600],cg.dwf.rate,4696,MFlops\nkaon[001-600],cg.asqtad.rate,3832,MFlops\n");
  EXPECT_EQ(format_quantity(judge(jpsi).ratings.at(0).value, "flop/s"), "8.4 TFlop/s");
  EXPECT_EQ(format_quantity(judge(kaon).ratings.at(0).value, "flop/s"), "2.56 TFlop/s");

  const std::string rating = "[[criterion]]\nmetric = 'rating'\n";
  EXPECT_EQ(findings_of(under(jpsi, rating + "min = '8.39 TFlops'")), "pass");
  EXPECT_EQ(findings_of(under(jpsi, rating + "min = '8.41 TFlops'")), "fail cluster:below_min");
  EXPECT_EQ(findings_of(under(jpsi, rating + "min = '1 TFlops'\nparameters.lattice = '32x32x32x32'")),
            "incomplete cluster:unmeasured?");
  AnyRun half = run_of({1});
  for (const char* metric : {"rating.dwf", "rating.asqtad"})
    half.measurements.add(measured("n001", metric, 1, {{"precision", "half"}}));
  EXPECT_TRUE(judge(half).ratings.empty());
  EXPECT_TRUE(judge(kaon).ratings[0].upper_bound);
  EXPECT_EQ(findings_of(under(kaon, rating + "min = '2 TFlops'")), "incomplete cluster:unmeasured?");
  EXPECT_EQ(findings_of(under(kaon, rating + "min = '2 TFlops'\nparameters.nodes = 1")), "pass");
  EXPECT_EQ(findings_of(under(kaon, rating + "min = '3 TFlops'")), "fail cluster:below_min");
}

// The example in docs/criteria.md. The phase begins at 2026-03-01 00:00 UTC.
Run ten_days() {
  Run run = run_of({1, 1, 1, 1});
  const auto at = [&](double hour, const char* kind, const char* node = "") {
    run.events.push_back({1772323200 + hour * 3600, node, kind, ""});
  };
  at(0, kStabilityBegan);
  at(10, kNodeDown, "n001");
  at(10.05, kJobInterrupted, "n[001-002]");
  at(15.9, kRebooted, "n001");
  at(16, kNodeUp, "n001");
  at(48, kNodeDown, "n002");
  at(48, kJobInterrupted, "n002");
  at(58, kNodeUp, "n002");
  at(100, kNodeDown, "n003");
  at(102, kUnwatchedBegan);
  at(106, kUnwatchedEnded);
  at(110, kNodeUp, "n003");
  at(200, kJobInterrupted, "n[001-004]");
  for (int job = 1; job <= 98; ++job) at(job * 2, kJobCompleted, "n004");
  at(240, kStabilityEnded);
  for (int attempt = 0; const double value : {0.98, 1.0, 1.02}) {
    Measurement repeat = measured("n004", "memory.triad", value);
    repeat.provenance[kPhaseFact] = kStabilityPhase;
    repeat.attempt = ++attempt;
    run.measurements.add(repeat);
  }
  return run;
}

const std::string kPowerCut =
    "[[outage]]\nfrom = 2026-03-02T17:00:00-06:00\nto = '2026-03-03 11:00 UTC'\nreason = 'power cut'\n";

TEST(Ledger, IsAsWorkedOutOnPaper) {
  const Ledger ledger = judge(under(ten_days(), kPowerCut)).ledger.value_or(Ledger());
  std::string text;
  for (const LedgerLine& line : ledger_lines(ledger)) text += line.text + ", ";
  EXPECT_EQ(text, "9 d 8 h, 4 h, 12 h, 98.2%, 1.78%, 3, 9.64, 1, 3 d 2 h 40 min, 8 h, 100, 98%, 0, 2%, ");
  // 4 x 224 h count, of which 6 + 6 were down; 4 h more were down unwatched.
  EXPECT_DOUBLE_EQ(ledger.availability, 884.0 / (884 + 16));
  EXPECT_EQ(ledger.jobs_excused, 1U);
  EXPECT_EQ(ledger.timeline.size(), 9U);
}

TEST(Ledger, LeavesOutANodeThatTookNoPart) {
  AnyRun run = under(ten_days(), kPowerCut);
  run.events.push_back({run.events[0].time, run.nodes.emplace_back("n005"), kLeftOut, "drained"});
  const Judgement judgement = judge(run);
  EXPECT_DOUBLE_EQ(judgement.ledger.value_or(Ledger()).availability, 884.0 / 900);
  EXPECT_THAT(judgement.notes, testing::Contains(HasSubstr("n005 took no part")));
}

TEST(Ledger, IsAFewLinesOfPlan) {
  const auto asking = [](const char* days, const char* downtime) {
    return under(ten_days(), kPowerCut + fmt::format(R"(
[[criterion]]
metric = "stability.duration"
min = "{}"
[[criterion]]
metric = "stability.downtime"
max = "{}"
[[criterion]]
metric = "stability.completed"
min = "95%"
[[criterion]]
metric = "stability.wrong_answers"
max = 0)",
                                                     days, downtime));
  };
  EXPECT_EQ(findings_of(asking("8 d", "10%")),
            "pass n001:(down) n001:(rebooted) n003:(down) cluster:(interrupted) cluster:(interrupted)");
  EXPECT_EQ(judge(asking("8 d", "1%")).verdict, Verdict::fail);
  EXPECT_EQ(judge(asking("10 d", "10%")).verdict, Verdict::incomplete);
  AnyRun run = asking("8 d", "10%");
  run.events.push_back({run.events[5].time, "n002", kJobWrong, ""});
  EXPECT_THAT(findings_of(run), HasSubstr("cluster:wrong_answer"));
  run.events.clear();
  EXPECT_EQ(judge(run).verdict, Verdict::incomplete);
}

TEST(Ledger, WhatNoCriterionAllowsForFails) {
  EXPECT_EQ(findings_of(under(ten_days(), kPowerCut)),
            "fail n001:down n001:rebooted n003:down cluster:interrupted cluster:interrupted");
  AnyRun idle = run_of({1});
  idle.events = {{0, "", kStabilityBegan, ""}, {1e6, "", kStabilityEnded, ""}};
  EXPECT_EQ(findings_of(idle), "incomplete cluster:unmeasured?");
}

TEST(Ledger, OnlyACriterionOnTimeToleratesAnOutageAndACommonOneIsTheClusters) {
  AnyRun run = under(run_of({1, 1, 1}), "[[criterion]]\nmetric = 'stability.interrupts'\nmax = 0");
  run.events = {{0, "", kStabilityBegan, ""},
                {0, "n001", kNodeDown, ""},
                {700, "n001", kNodeUp, ""},
                {750, "n001", kJobCompleted, ""},
                {800, "", kStabilityEnded, ""}};
  EXPECT_EQ(findings_of(run), "fail n001:down");
  run.events.insert(run.events.end(), {{0, "n002", kNodeDown, ""}, {600, "n002", kNodeUp, ""}});
  EXPECT_EQ(findings_of(run), "fail cluster:down");
  EXPECT_DOUBLE_EQ(judge(run).ledger.value_or(Ledger()).downtime, 1300.0 / 2400);
}

TEST(Ledger, StabilityFiguresDoNotOutvoteASlowOne) {
  AnyRun run = under(run_of({5}), kOnTriad + "min = '10 B/s'");
  for (const int attempt : {2, 3, 4}) {
    Measurement repeat = measured("n001", "memory.triad", 10);
    repeat.provenance[kPhaseFact] = kStabilityPhase;
    repeat.attempt = attempt;
    run.measurements.add(repeat);
  }
  EXPECT_EQ(findings_of(run), "fail n001:below_min");
}

}  // namespace
}  // namespace shakedown
