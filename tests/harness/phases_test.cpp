// Stalls, series, chains of jobs, taking turns and the stability phase's mix, each by itself.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "harness/duration.hpp"
#include "harness/job_results.hpp"
#include "harness/next_jobs.hpp"
#include "harness/rotation.hpp"
#include "harness/stability/account.hpp"
#include "harness/stability/mix.hpp"
#include "harness/vigil.hpp"
#include "platform/files.hpp"
#include "store/host_list.hpp"
#include "tests/refusal.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Plan plan_of(const std::string& text) { return parse_plan(text, "plan.toml", "/"); }

const std::string kMix =
    "[stability]\nduration = '1d'\n"
    "job = [{name = 'memory'}, {name = 'network'}, {name = 'rating'}]\n";

// The nodes that time out when these ranks of a job on n1 to n4 report a stall, and what is said of it.
std::pair<Words, std::string> blamed_for(const std::vector<Stall>& stalls, Seconds wait = 10s) {
  const Plan plan = plan_of("benchmark = [{name = 'rating'}]");
  Vigil vigil(plan.step(1));
  for (const Stall& stall : stalls) vigil.hear(stall);
  vigil.pass(wait);
  EXPECT_EQ(vigil.over(), wait >= 10s);
  const Journal journal;
  JobResults results(plan, journal, {1, expand_hosts("n[1-4]"), 1, {1}, Scope::all_nodes});
  std::string sent = record_to_line(StepBegan{1}) + record_to_line(vigil.timed_out());
  for (const Record& record : take_records(sent)) results.add(record);
  std::set<std::string> nodes;
  for (const Measurement& one : results.steps().at(0).measurements)
    if (one.outcome == Outcome::timeout) nodes.insert(one.node);
  return {{nodes.begin(), nodes.end()}, results.first_trouble().value_or("")};
}

TEST(Stalls, OnlyASilentMinorityIsBlamed) {
  const Stall n1{"n1", 1, "all ranks"};
  const Stall n2{"n2.site", 1, "n3 in round 2"};
  const Stall n4{"n4", 1, "all ranks"};
  EXPECT_THAT(
      blamed_for({n1, n2, n4}),
      testing::Pair(ElementsAre("n3"),
                    HasSubstr("n2.site waited for n3 in round 2; n[1,4] waited for all ranks; n3 did not answer")));
  EXPECT_THAT(blamed_for({n1, n2, n4, {"n3", 2, "n2"}}).first, ElementsAre("n3"));
  EXPECT_THAT(blamed_for({n1, n2, n4, {"n3", 1, "n2"}}).first, IsEmpty());
  EXPECT_THAT(blamed_for({n1}).first, IsEmpty());
  EXPECT_THAT(blamed_for({n1, n2, {"stranger", 1, "n3"}}).first, IsEmpty());
  EXPECT_THAT(blamed_for({n1, n2, n4}, 1s).first, IsEmpty());
}

TEST(Heartbeat, SilenceIsAHangOnlyOnceTheBenchmarkHasStarted) {
  const Benchmark benchmark{.longest_silence = 30s};
  const Step step{.benchmark = &benchmark, .timeout = 1h};
  Vigil vigil(step);
  vigil.pass(100s);
  EXPECT_FALSE(vigil.over());
  vigil.hear(Beat{});
  vigil.pass(29s);
  EXPECT_FALSE(vigil.over());
  vigil.pass(1s);
  EXPECT_TRUE(vigil.over());
  EXPECT_THAT(vigil.timed_out().detail, HasSubstr("no heartbeat"));
}

RC_GTEST_PROP(Series, PiecesBecomeOneShortSeriesOfTheSameCourse, ()) {
  const Metric metric{.name = "rate", .kind = MetricKind::series};
  const int pieces = *rc::gen::resize(100, rc::gen::inRange(2, 300));
  SeriesJoiner joiner;
  std::vector<Measurement> list;
  for (int piece = 0; piece < pieces; ++piece) {
    Measurement next{.metric = "rate", .outcome = Outcome::ok};
    for (double time = 10 * piece; next.samples.size() < 10; ++time) next.samples.push_back({time, 2 * time});
    joiner.add(list, next, &metric);
  }
  joiner.add(list, {.metric = "rate", .outcome = Outcome::wrong_answer}, &metric);
  joiner.close(list);
  RC_ASSERT(list.size() == 2U);
  const std::vector<Sample>& samples = list[0].samples;
  RC_ASSERT(std::ssize(samples) <= 1000);
  RC_ASSERT(std::ssize(samples) >= (pieces <= 100 ? 10 * pieces : 400));
  RC_ASSERT(std::ranges::is_sorted(samples, {}, &Sample::time));
  RC_ASSERT(std::ranges::all_of(samples, [](Sample one) { return std::abs(one.value - 2 * one.time) < 1e-6; }));
  RC_ASSERT(list[0].value > 8.0 * pieces);
}

TEST(Chains, ADurationBeyondTheQueuesLimitBecomesAJobForEachLink) {
  Plan plan = plan_of(
      "benchmark = [{name = 'memory'}, {name = 'burnin'}, {name = 'dslash'}]\n"
      "[scheduler]\nmax-walltime = '4h'\n");
  set_duration(plan, 12h);
  fit_to_limits(plan);
  plan = plan_of(plan_to_toml(plan));
  fit_to_limits(plan);
  ASSERT_EQ(plan.steps.size(), 6);
  for (int link = 2; link <= 5; ++link) {
    EXPECT_EQ(plan.step(link).arguments.get(kSeconds), 3h);
    EXPECT_EQ(plan.step(link).chain, 2);
    EXPECT_LE(plan.step(link).timeout, 4h);
  }

  const auto jobs_of_node = [&](int failing_job) {
    Journal journal;
    journal.start("plan", "", {"n1"});
    std::vector<Steps> jobs;
    for (std::vector<Job> due; !(due = next_jobs(plan, journal)).empty(); jobs.push_back(due[0].steps)) {
      journal.submit(due[0]);
      journal.conclude(
          due[0].number,
          {.segments = 1, .failed = due[0].number == failing_job ? Words{"n1"} : Words{}, .settled = due[0].steps});
    }
    return jobs;
  };
  EXPECT_THAT(jobs_of_node(0), ElementsAre(Steps{1}, Steps{2}, Steps{3}, Steps{4}, Steps{5}, Steps{6}));
  EXPECT_THAT(jobs_of_node(2), ElementsAre(Steps{1}, Steps{2}, Steps{6}));
}

TEST(Duration, GoesToTheStabilityPhaseAndNeedsSomethingToGoTo) {
  Plan plan = plan_of("benchmark = [{name = 'burnin', seconds = 5}]\n" + kMix);
  set_duration(plan, 192h);
  plan = plan_of(plan_to_toml(plan));
  EXPECT_EQ(plan.stability.duration, 192h);
  EXPECT_EQ(plan.step(1).arguments.get(kSeconds), 5s);
  EXPECT_TRUE(plan.step(4).stability);
  Plan brief =
      plan_of("[stability]\nduration = '1h'\njob = [{name = 'cg', seconds = '30m'}, {name = 'cg', seconds = 5}]");
  fit_to_limits(brief);
  EXPECT_EQ(brief.step(1).arguments.get(kSeconds), 2min);
  EXPECT_EQ(brief.step(1).timeout, 18min);
  EXPECT_EQ(brief.step(2).arguments.get(kSeconds), 5s);
  set_duration(plan, 0s);
  EXPECT_EQ(plan.steps.size(), 1);
  plan = plan_of("benchmark = [{name = 'memory'}]");
  EXPECT_THAT(refusal([&] { set_duration(plan, 1h); }), HasSubstr("neither a burn-in nor a stability phase"));
  EXPECT_THAT(refusal([] { plan_of("[stability]\nduration = '1d'\njob = [{name = 'rating'}]"); }),
              HasSubstr("needs a job for any single node"));
}

TEST(Rotation, TakesIdleNodesThatHaveWaitedLongest) {
  const ScratchFolder runs;
  for (const Words& tested : {Words{"n2", "n5"}, Words{"n1"}}) {
    std::filesystem::create_directory(runs.path() / tested[0]);
    Journal journal(runs.path() / tested[0] / "journal.jsonl");
    journal.start("nightly", "", tested);
    journal.submit({1, tested, 1, {1}});
    journal.conclude(1, {.settled = {1}});
  }
  runs.write("damaged/journal.jsonl", "{\n");
  const NodeStates states{{"n4", {.busy = true}}, {"n6", {.kind = NodeState::Kind::drained}}};
  const Site site{.select = "idle", .max_nodes = 2, .untested_after = 1h};
  const Rotation rotation = rotate(site, states, expand_hosts("n[1-6]"), runs.path());
  EXPECT_THAT(rotation.chosen, ElementsAre("n2", "n3"));
  EXPECT_THAT(rotation.overdue, ElementsAre("n4", "n6"));
}

// A stability phase in which the test says when each job ends, and how.
struct Machine {
  explicit Machine(int nodes) {
    journal.start("plan", "", expand_hosts(fmt::format("n[1-{}]", nodes)));
    journal.begin_stability();
  }
  std::vector<Job> due(double now = HUGE_VAL) const {
    return next_in_mix(plan, journal, standings(plan, journal), [](const std::string&) { return true; }, now);
  }
  void end(const Job& job, bool well, const std::string& boot = "") {
    journal.conclude(job.number,
                     {.segments = 1, .settled = well ? job.steps : Steps{}, .boot = boot, .seconds = 30000});
  }

  Plan plan = plan_of(kMix);
  Journal journal;
};

RC_GTEST_PROP(Mix, KeepsEveryNodeInOneJobOfEverySize, ()) {
  const int nodes = *rc::gen::inRange(2, 9);
  Machine machine(nodes);
  machine.plan.stability.seed = *rc::gen::inRange(0, 1000);
  std::vector<Job> live;
  std::map<Scope, int> counts;
  while (machine.journal.jobs().size() < 60) {
    const std::vector<Job> due = machine.due();
    RC_ASSERT(due == machine.due());
    for (const Job& job : due) {
      machine.journal.submit(live.emplace_back(job));
      ++counts[job.scope];
      RC_ASSERT(job.scope != Scope::all_nodes || std::ssize(job.nodes) == nodes);
      RC_ASSERT((job.scope == Scope::each_node) == (job.nodes.size() == 1));
    }
    std::set<std::string> busy;
    for (const Job& job : live)
      for (const std::string& node : job.nodes) RC_ASSERT(busy.insert(node).second);
    // Nodes stand idle only while the machine empties for a job on all.
    RC_ASSERT(!live.empty() && (due.empty() || std::ssize(busy) == nodes));
    const auto ending = live.begin() + *rc::gen::inRange<std::ptrdiff_t>(0, std::ssize(live));
    machine.end(*ending, true);
    live.erase(ending);
  }
  RC_ASSERT(counts[Scope::all_nodes] >= 2 && counts[Scope::each_node] > 0);
}

TEST(Mix, AfterABrokenJobEachNodeIsTriedAloneAndOneThatFailsIsDownUntilItWorks) {
  Machine machine(2);
  const auto run_round = [&](const std::function<void(const Job&)>& end) {
    const std::vector<Job> due = machine.due();
    for (const Job& job : due) machine.journal.submit(job);
    std::ranges::for_each(due, end);
    return due.size();
  };
  EXPECT_EQ(run_round([&](const Job& job) { machine.end(job, false); }), 1);
  EXPECT_EQ(run_round([&](const Job& job) { machine.end(job, job.nodes[0] == "n1", "first"); }), 2);
  for (const Job& job : machine.due(machine.journal.last_watched())) EXPECT_THAT(job.nodes, ElementsAre("n1"));
  EXPECT_THAT(short_of_stability(machine.plan, machine.journal), testing::SizeIs(2));
  run_round([&](const Job& job) { machine.end(job, true, job.nodes[0] == "n1" ? "first" : "second"); });
  machine.journal.resume_watch(machine.journal.last_watched());
  machine.journal.end_stability();

  std::multiset<std::string> events;
  for (const Event& event : stability_events(machine.journal)) events.insert(event.kind + " " + event.node);
  EXPECT_THAT(events, ElementsAre("job_completed n1", "job_completed n1", "job_completed n2", "job_interrupted n2",
                                  "job_interrupted n[1-2]", "node_down n2", "node_up n2", "rebooted n2",
                                  "stability_began ", "stability_ended ", "unwatched_began ", "unwatched_ended "));
  EXPECT_THAT(short_of_stability(machine.plan, machine.journal), IsEmpty());

  // A new node starts the phase again, which clears only a node that has been repaired.
  const auto failed_before = [&] {
    Words nodes;
    for (const Shortfall& one : short_of_stability(machine.plan, machine.journal))
      if (one.outcome == Outcome::error) nodes.push_back(one.node);
    return nodes;
  };
  machine.journal.add_nodes({"n3"});
  EXPECT_THAT(stability_events(machine.journal), IsEmpty());
  EXPECT_THAT(failed_before(), ElementsAre("n2"));
  machine.journal.repair({"n2"}, "new board");
  EXPECT_THAT(failed_before(), IsEmpty());
}

TEST(Mix, ANodeThatMostlyWaitedOrCouldStartNothingIsIncompleteAndNeverDown) {
  for (const Conclusion& conclusion : {Conclusion{.segments = 1, .settled = {3}, .seconds = 3600},
                                       Conclusion{.detail = "no launcher", .segments = 1, .never_ran = true}}) {
    Machine machine(1);
    machine.journal.submit(machine.due().at(0));
    machine.journal.conclude(1, conclusion);
    machine.journal.end_stability();
    EXPECT_THAT(short_of_stability(machine.plan, machine.journal).at(0).reason,
                HasSubstr(conclusion.never_ran ? "no launcher" : "ran for only"));
    for (const Event& event : stability_events(machine.journal))
      EXPECT_THAT(event.kind, testing::Not(testing::AnyOf(kNodeDown, kJobInterrupted)));
  }
}

TEST(Mix, KeepsASaggingSeriesWholeAndWhatWasNotMeasured) {
  const Plan plan = plan_of("[stability]\nduration = '1d'\njob = [{name = 'burnin'}]");
  const Journal journal;
  for (const double late : {100, 10}) {
    JobResults results(plan, journal, {.number = 1, .nodes = {"n1"}, .steps = {1}, .stability = true});
    Measurement series{.metric = "burnin.hop_rate", .outcome = Outcome::ok};
    for (double time = 0; series.samples.size() < 60; time += 30)
      series.samples.push_back({time, time < 1200 ? 100 : late});
    for (const Record& record :
         std::vector<Record>{StepBegan{1}, series, Measurement{.metric = "burnin.checks"}, StepEnded{}})
      results.add(record);
    const std::vector<Measurement> kept = kept_from_mix(plan, results);
    EXPECT_EQ(kept.at(0).samples.size(), late == 100 ? 1 : 60);
    EXPECT_EQ(stands_alone(kept.at(0)), late != 100);
    EXPECT_EQ(kept.at(1).outcome, Outcome::not_run);
  }
}

}  // namespace
}  // namespace shakedown
