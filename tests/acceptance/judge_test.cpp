#include "acceptance/judge.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

#include "tests/example_run.hpp"

namespace shakedown {
namespace {

const Criterion kTriad{.metric = "memory.triad", .unit = "B/s", .min = 100e9};

Measurement triad(double value, Outcome outcome = Outcome::ok) {
  Measurement measurement = measured("n001", "memory.triad", value, {}, "numa1");
  measurement.outcome = outcome;
  return measurement;
}

Judgement judge_attempts(std::vector<Measurement> attempts, std::vector<Criterion> criteria = {kTriad}) {
  Run run{.nodes = {"n001"}, .criteria = std::move(criteria)};
  for (int number = 1; Measurement& attempt : attempts) {
    attempt.attempt = number++;
    run.measurements.add(attempt);
  }
  return judge(run);
}

// The verdict, then the cause of each finding on the first node.
std::string gist(const Judgement& judgement) {
  std::string text(to_string(judgement.verdict));
  for (const Finding& finding : judgement.nodes.front().findings) text += " " + finding.cause;
  return text;
}

TEST(Judge, LimitsAreInclusive) {
  EXPECT_EQ(gist(judge_attempts({triad(100e9)})), "pass");
  EXPECT_EQ(gist(judge_attempts({triad(std::nextafter(100e9, 0))})), "fail below_min");
  EXPECT_EQ(gist(judge_attempts({triad(5)}, {{.metric = "memory.triad", .max = 5}})), "pass");
  EXPECT_EQ(gist(judge_attempts({triad(5)}, {{.metric = "memory.triad", .max = 0}})), "fail above_max");
}

TEST(Judge, AFindingIsATicket) {
  const Finding finding = judge_attempts({triad(69e9)}).nodes[0].findings.at(0);
  EXPECT_EQ(finding.part, "numa1");
  EXPECT_EQ(finding.measured, 69e9);
  EXPECT_EQ(finding.expected, 100e9);
  EXPECT_EQ(finding.command, "shakedown bench memory");
  EXPECT_EQ(finding.message, "memory.triad 69 GB/s, 31% below the limit (required: at least 100 GB/s)");
  EXPECT_TRUE(
      judge_attempts({triad(99.99e9)}).nodes[0].findings.at(0).message.starts_with("memory.triad 99.99 GB/s, 0.01%"));
}

TEST(Judge, OnlyOkPassesWithOrWithoutCriteria) {
  for (const auto& [outcome, expected] : {std::pair{Outcome::ok, "pass"},
                                          {Outcome::wrong_answer, "fail wrong_answer"},
                                          {Outcome::error, "fail error"},
                                          {Outcome::timeout, "fail timeout"},
                                          {Outcome::node_failure, "fail node_failure"},
                                          {Outcome::not_run, "incomplete not_run"},
                                          {Outcome::not_applicable, "incomplete unmeasured"}}) {
    EXPECT_EQ(gist(judge_attempts({triad(200e9, outcome)})), expected);
    EXPECT_EQ(gist(judge_attempts({triad(200e9, outcome)}, {})), expected);
  }
}

TEST(Judge, WhatIsNotANumberNeverPasses) {
  EXPECT_EQ(gist(judge_attempts({triad(NAN)}, {})), "incomplete not_finite");
  EXPECT_EQ(gist(judge_attempts({triad(INFINITY)})), "incomplete not_finite");
  Measurement spoilt = triad(200e9);
  spoilt.samples[0].value = NAN;
  EXPECT_EQ(gist(judge_attempts({spoilt})), "incomplete not_finite");
}

TEST(Judge, TrustsTheSamplesOverTheStoredMedian) {
  Measurement flattered = triad(50e9);
  flattered.value = 200e9;
  EXPECT_EQ(gist(judge_attempts({flattered})), "fail below_min");
}

TEST(Judge, TheMedianOfTheAttemptsCounts) {
  EXPECT_EQ(gist(judge_attempts({triad(50e9), triad(110e9), triad(120e9)})), "pass intermittent");
  EXPECT_EQ(gist(judge_attempts({triad(50e9), triad(60e9), triad(900e9)})), "fail below_min intermittent");
  EXPECT_EQ(gist(judge_attempts({triad(0, Outcome::not_run), triad(110e9)})), "pass");
  EXPECT_EQ(gist(judge_attempts({triad(0, Outcome::timeout), triad(110e9)})), "fail timeout");
  EXPECT_EQ(gist(judge_attempts({triad(0, Outcome::timeout), triad(110e9), triad(110e9)})), "pass intermittent");
}

TEST(Judge, OnlyRetestsOfTheSameStepOutvoteASlowFigure) {
  shakedown::Run run{.nodes = {"n001"}, .criteria = {kTriad}};
  for (const double value : {200e9, 50e9, 200e9}) run.measurements.add(triad(value));
  EXPECT_EQ(gist(judge(run)), "fail below_min");

  const auto of_step = [](const char* step, double value) {
    Measurement measurement = triad(value);
    measurement.provenance["step"] = step;
    return measurement;
  };
  EXPECT_EQ(gist(judge_attempts({of_step("1", 50e9), of_step("2", 200e9), of_step("2", 200e9)})), "fail below_min");
  EXPECT_EQ(gist(judge_attempts({of_step("2", 50e9), of_step("2", 200e9), of_step("2", 200e9)})), "pass intermittent");
}

TEST(Judge, AStandInCanFailButPassesOnlyByName) {
  const Facts near{{"link", "near"}};
  shakedown::Run run{.nodes = {"n001"}, .metrics = {{.name = "latency", .stand_in = near}}};
  run.measurements.add(measured("n001", "latency", 2, near));
  const auto under = [&](double limit, const Facts& parameters) {
    run.criteria = {{.metric = "latency", .parameters = parameters, .max = limit}};
    return gist(judge(run));
  };
  EXPECT_EQ(under(1, {}), "fail above_max");
  EXPECT_EQ(under(9, {}), "incomplete unmeasured");
  EXPECT_EQ(under(9, near), "pass");
  run.measurements.add(measured("n001", "latency", 5, {{"link", "far"}}));
  EXPECT_EQ(under(9, {}), "pass");
}

TEST(Judge, ACriterionOnTheSchedulerIsOwedByNoNodeAndOneThatMatchesNothingNeverPasses) {
  shakedown::Run run{.nodes = {"n1"}, .metrics = {{.name = "scheduler.lost", .subsystem = kSchedulerNode}}};
  run.measurements.add({.node = "n1", .metric = "memory.triad", .value = 1, .outcome = Outcome::ok});
  run.criteria = {{.metric = "scheduler.lost", .max = 0}};
  EXPECT_EQ(judge(run).verdict, Verdict::incomplete);
  run.measurements.add({.node = kSchedulerNode, .metric = "scheduler.lost", .value = 0, .outcome = Outcome::ok});
  EXPECT_EQ(judge(run).verdict, Verdict::pass);
  run.criteria.push_back({.metric = "memory.triad", .min = 1, .node_class = "absent"});
  EXPECT_EQ(judge(run).verdict, Verdict::incomplete);
}

TEST(Judge, AMisspeltParameterIsNamed) {
  shakedown::Run run = example_run(1);
  run.criteria = {{.metric = "cg.dwf.rate", .parameters = {{"latice", "8x8x8x8"}}, .min = 1}};
  EXPECT_TRUE(judge(run).nodes[0].findings.at(0).message.ends_with(
      R"(no parameter "latice", only lattice, ls; did you mean "lattice"?)"));
}

TEST(Judge, NoRetryClearsAWrongAnswer) {
  EXPECT_EQ(gist(judge_attempts({triad(110e9, Outcome::wrong_answer), triad(110e9), triad(110e9)})),
            "fail wrong_answer");
}

TEST(Judge, AWrongAnswerFailsItsCriterionHoweverFast) {
  const CriterionVerdict tally = judge_attempts({triad(900e9, Outcome::wrong_answer)}).criteria.at(0);
  EXPECT_EQ(tally.verdict, Verdict::fail);
  EXPECT_EQ(tally.broken, 1U);
  EXPECT_EQ(tally.met, 0U);
}

TEST(Judge, ACriterionMustMatchOnEveryNode) {
  const Measurement other = measured("n001", "cg.dwf.rate", 1);
  EXPECT_EQ(gist(judge_attempts({other, triad(0, Outcome::not_applicable)})), "incomplete unmeasured");
  EXPECT_EQ(gist(judge_attempts({other, triad(0, Outcome::not_applicable)}, {})), "pass");

  shakedown::Run run = example_run(1);
  run.criteria = {kTriad};
  run.nodes = {"n002", "n001", "n003"};
  run.measurements.add(measured("n002", "cg.dwf.rate", 1));
  const Judgement judgement = judge(run);
  EXPECT_EQ(gist(judgement), "incomplete unmeasured");
  EXPECT_EQ(judgement.nodes.at(1).verdict, Verdict::pass);
  EXPECT_EQ(judgement.nodes.at(2).verdict, Verdict::incomplete);
  EXPECT_EQ(judgement.criteria[0].verdict, Verdict::incomplete);
  EXPECT_EQ(judgement.criteria[0].unmeasured, 2U);
  EXPECT_EQ(judge({}).verdict, Verdict::incomplete);
}

TEST(Judge, NarrowsByParametersAndPart) {
  shakedown::Run run = example_run(2);
  run.criteria = {{.metric = "network.latency", .parameters = {{"bytes", "8"}}, .max = 2e-6},
                  {.metric = "memory.triad", .part = "numa0", .min = 85e9}};
  const Judgement judgement = judge(run);
  EXPECT_EQ(gist(judgement), "pass");
  EXPECT_EQ(std::ranges::count(judgement.figures, true, &FigureVerdict::judged), 4);
  EXPECT_EQ(judgement.criteria[1].margin, 1);
  run.criteria[0].parameters = {{"bytes", "7"}};
  EXPECT_EQ(gist(judge(run)), "incomplete unmeasured");
}

TEST(Judge, AHostThatWasNotSelectedCanFailButIsOwedNothing) {
  Measurement login = measured("login", "cg.dwf.rate", 1);
  EXPECT_EQ(judge_attempts({triad(110e9), login}).verdict, Verdict::pass);
  login.outcome = Outcome::wrong_answer;
  EXPECT_EQ(judge_attempts({triad(110e9), login}).verdict, Verdict::fail);
}

TEST(Judge, DoesNotDependOnTheOrderOfMeasurements) {
  EXPECT_TRUE(rc::check([] {
    const auto below = [](int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); };
    std::vector<Measurement> all;
    for (int attempt = below(12); attempt > 0; --attempt) {
      all.push_back(triad(below(300) * 1e9, below(3) > 0 ? Outcome::ok : static_cast<Outcome>(below(7))));
      all.back().part = std::to_string(below(3));
      all.back().attempt = below(4) == 0 ? 1 : attempt;
    }
    const auto messages = [&] {
      shakedown::Run run{.nodes = {"n001"}, .criteria = {kTriad}};
      for (const Measurement& measurement : all) run.measurements.add(measurement);
      const Judgement judgement = judge(run);
      std::string text = gist(judgement);
      for (const Finding& finding : judgement.nodes[0].findings) text += finding.part + finding.message;
      return text;
    };
    const std::string before = messages();
    for (int i = static_cast<int>(all.size()); i > 1; --i) std::swap(all[i - 1], all[below(i)]);
    RC_ASSERT(messages() == before);
  }));
}

}  // namespace
}  // namespace shakedown
