// The controller's parts, one at a time.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include <set>

#include "harness/courier.hpp"
#include "harness/evidence.hpp"
#include "harness/lease.hpp"
#include "harness/next_jobs.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/segments.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/host_list.hpp"
#include "tests/eventually.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

Plan two_steps() {
  return parse_plan(
      "benchmark = [{name = 'memory'}, {name = 'network'}]\ncriterion = [{metric = 'memory.triad', min = '10 B/s'}]",
      "plan.toml", "/");
}

Measurement figure(const std::string& metric, double value) {
  return {.node = "n1", .metric = metric, .samples = {{1, value}}, .value = value, .outcome = Outcome::ok};
}

std::vector<Record> whole_job(double triad) {
  return {StepBegan{1}, figure("memory.triad", triad), StepEnded{},
          StepBegan{2}, figure("network.latency", 1),  figure("network.bandwidth", 1),
          StepEnded{}};
}

// A job of both steps on n1, after its agent has gone.
struct Weighed {
  Weighed(const std::vector<Record>& records, Outcome closing, int attempt = 1)
      : results(plan, journal, {1, {"n1"}, attempt, {1, 2}}) {
    for (const Record& record : records) results.add(record);
    conclusion = weigh_job({plan, RunDirectory("/"), journal}, results, {.outcome = closing, .blamed = {"n1"}});
  }
  bool passes() const { return conclusion.failed.empty() && conclusion.settled.size() == 2; }

  Plan plan = two_steps();
  Journal journal;
  JobResults results;
  Conclusion conclusion;
};

Conclusion by_chance(const Job& job) {
  Conclusion conclusion{.detail = "ended", .segments = 1};
  const int luck = *rc::gen::resize(100, rc::gen::inRange(0, 6));
  if (luck == 0) {
    conclusion.lost = {job.nodes.back()};
    if (job.nodes.size() > 1) conclusion.redo = job.steps;
  } else if (luck == 1 && job.nodes.size() > 1) {
    conclusion.broken = job.steps;
  } else {
    conclusion.settled = job.steps;
    if (luck == 2) conclusion.retest = job.steps;
    if (luck == 3 && job.nodes.size() == 1) conclusion.failed = job.nodes;
  }
  return conclusion;
}

RC_GTEST_PROP(NextJobs, NoNodeHasTwoJobsOrRepeatsAnAttemptAndEveryRunEnds, ()) {
  Plan plan = parse_plan("benchmark = [{name = 'memory'}, {name = 'network'}, {name = 'rating'}]", "plan.toml", "/");
  plan.retests = *rc::gen::inRange(0, 4);
  plan.group_size = *rc::gen::inRange(2, 5);
  Journal journal;
  journal.start("plan", "", expand_hosts(fmt::format("n[1-{}]", *rc::gen::inRange(1, 9))));
  std::vector<Job> live;
  std::set<std::string> busy;
  std::set<std::string> failed;
  std::set<std::tuple<std::string, int, int>> measured;
  for (std::vector<Job> due; !(due = next_jobs(plan, journal)).empty() || !live.empty();) {
    RC_ASSERT(journal.jobs().size() < 200U);
    if (!due.empty() && (live.empty() || *rc::gen::inRange(0, 2) == 0)) {
      journal.submit(live.emplace_back(due.front()));
      for (const std::string& node : due.front().nodes) {
        RC_ASSERT(busy.insert(node).second);
        RC_ASSERT(!failed.contains(node));
      }
      continue;
    }
    const Job job = live.back();
    live.pop_back();
    for (const std::string& node : job.nodes) busy.erase(node);
    const Conclusion conclusion = by_chance(job);
    failed.insert(conclusion.failed.begin(), conclusion.failed.end());
    for (const std::string& node : conclusion.settled.empty() ? Words{} : job.tested())
      RC_ASSERT(measured.emplace(node, job.steps.front(), job.attempt).second);
    RC_ASSERT(job.attempt <= plan.retests + 1);
    journal.conclude(job.number, conclusion);
  }
}

TEST(JobResults, AJobPassesOnlyWithEveryOneOfItsRecords) {
  const std::vector<Record> whole = whole_job(20);
  EXPECT_TRUE(Weighed(whole, Outcome::error).passes());
  for (auto cut = whole.begin(); cut != whole.end(); ++cut) {
    EXPECT_FALSE(Weighed({whole.begin(), cut}, Outcome::error).passes());
    const Weighed blameless({whole.begin(), cut}, Outcome::not_run);
    EXPECT_FALSE(blameless.passes());
    EXPECT_THAT(blameless.conclusion.failed, IsEmpty());
  }
  std::vector<Record> forgetful = whole;
  forgetful.erase(forgetful.end() - 2);
  EXPECT_THAT(Weighed(forgetful, Outcome::error).conclusion.failed, ElementsAre("n1"));
}

TEST(JobResults, OnlyFinishedStepsThatMissedAreRetested) {
  EXPECT_THAT(Weighed(whole_job(20), Outcome::error).conclusion.retest, IsEmpty());
  EXPECT_THAT(Weighed(whole_job(5), Outcome::error).conclusion.retest, ElementsAre(1));
  EXPECT_THAT(Weighed(whole_job(20), Outcome::error, 2).conclusion.retest, ElementsAre(1, 2));
  EXPECT_THAT(Weighed({StepBegan{1}, figure("memory.triad", 5)}, Outcome::error).conclusion.retest, IsEmpty());
}

TEST(JobResults, MeasurementsKnowTheirStep) {
  EXPECT_EQ(Weighed(whole_job(20), Outcome::error).results.steps().at(1).measurements.at(0).provenance.at("step"), "2");
}

TEST(JobResults, RanksThatAllLandOnOneNodeSettleNothing) {
  const Plan plan = two_steps();
  Journal journal;
  JobResults results(plan, journal, {1, {"n1", "n2"}, 1, {2}});
  for (const Record& record :
       std::vector<Record>{StepBegan{2}, figure("network.latency", 1), figure("network.bandwidth", 1), StepEnded{}})
    results.add(record);
  const Conclusion conclusion = weigh_job({plan, RunDirectory("/"), journal}, results, {});
  EXPECT_THAT(conclusion.settled, IsEmpty());
  EXPECT_THAT(conclusion.failed, IsEmpty());
}

TEST(JobResults, APartnerAnswersOnlyForAWrongAnswerOfItsOwn) {
  const Plan plan = two_steps();
  const Journal journal;
  const auto nodes_kept = [&](Outcome partners, Outcome tested) {
    JobResults results(plan, journal, {1, {"n1", "n2"}, 1, {2}, Scope::group, 0, "n2"});
    results.add(StepBegan{2});
    results.add(Measurement{.node = "n2", .metric = "network.latency", .outcome = partners});
    results.add(Measurement{.node = "n1", .metric = "network.latency", .outcome = tested});
    results.close({});
    Words nodes;
    for (const Measurement& kept : results.steps().at(0).measurements) nodes.push_back(kept.node);
    return nodes;
  };
  EXPECT_THAT(nodes_kept(Outcome::ok, Outcome::ok), ElementsAre("n1"));
  EXPECT_THAT(nodes_kept(Outcome::wrong_answer, Outcome::not_run), ElementsAre("n2", "n1"));
  EXPECT_THAT(nodes_kept(Outcome::wrong_answer, Outcome::wrong_answer), ElementsAre("n1"));
}

TEST(NextJobs, AFirstWaveOfOneNodeMeetsTheFabricWhenOthersArrive) {
  const Plan plan = two_steps();
  Journal journal;
  const auto run_next = [&] {
    const Job job = next_jobs(plan, journal).at(0);
    journal.submit(job);
    Conclusion conclusion{.detail = "finished", .segments = 1};
    conclusion.settled = job.steps;
    journal.conclude(job.number, conclusion);
    return job;
  };
  journal.start("plan", "", {"n1"});
  EXPECT_THAT(run_next().steps, ElementsAre(1, 2));
  journal.add_nodes({"n2"});
  EXPECT_THAT(run_next().nodes, ElementsAre("n2"));
  EXPECT_THAT(run_next().tested(), ElementsAre("n1", "n2"));
}

TEST(Journal, ATornLastLineIsDroppedAndOtherDamageIsRefused) {
  const ScratchFolder scratch;
  const fs::path file = scratch.path() / "journal.jsonl";
  const Job job{1, {"n1", "007"}, 2, {1, 3}, Scope::group, 0, "007", true};
  Journal first(file);
  first.start("plan", "shakedown run", job.nodes);
  first.submit(job);
  append_to_file(file, R"({"event":"acce)");
  Journal(file).accept(1, "12.head");
  EXPECT_EQ(Journal(file).job(1).job, job);
  EXPECT_EQ(Journal(file).job(1).id, "12.head");
  append_to_file(file, "{\n");
  EXPECT_THROW(Journal{file}, InputError);
}

RC_GTEST_PROP(Records, ArriveWholeHoweverTheStreamIsCut, ()) {
  std::string sent = record_to_line(Inventory{{{"serial", "007"}, {"note", "two\nlines"}}});
  for (const Record& record : whole_job(20)) sent += record_to_line(record);
  const auto chunk = *rc::gen::inRange<std::size_t>(1, 300);
  std::string unread;
  std::string received;
  for (std::size_t at = 0; at < sent.size(); at += chunk) {
    unread += sent.substr(at, chunk);
    for (const Record& record : take_records(unread)) received += record_to_line(record);
  }
  RC_ASSERT(received == sent);
}

TEST(Segments, NoneIsReadPastOneThatIsCutHoledOrStale) {
  const ScratchFolder scratch;
  const RunDirectory directory(scratch.path());
  fs::create_directories(directory.job(1));
  const std::string line = record_to_line(figure("memory.triad", 20));
  for (int number = 1; number <= 3; ++number)
    write_whole(directory.segment(1, number), sealed_segment(line, "job", number));
  std::string changed = sealed_segment(line, "job", 2);
  changed[changed.find("20")] = '9';

  SegmentReader reader(directory, 1, "job");
  for (const std::string& bad :
       {line, std::string(), changed, sealed_segment(line, "job", 1), sealed_segment(line, "old", 2)}) {
    write_whole(directory.segment(1, 2), bad);
    reader.read_new();
    EXPECT_EQ(reader.count(), 1);
    EXPECT_EQ(reader.problem(), "segment 2 cannot be read: it is cut short, damaged or stale");
  }
  write_whole(directory.segment(1, 2), sealed_segment(line, "job", 2));
  EXPECT_EQ(reader.read_new().size(), 2);
}

TEST(Courier, AStalledMountHoldsNothingUpAndLosesNothing) {
  const ScratchFolder scratch;
  const RunDirectory directory(scratch.path());
  fs::create_directories(directory.job(1));
  // Opening a named pipe hangs until somebody reads it, and syncing one fails.
  const fs::path stall = directory.job(1) / fmt::format(".segment-0001.{}.part", getpid());
  ASSERT_EQ(mkfifo(stall.c_str(), 0600), 0);
  Courier courier(directory, 1, "job");
  for (const Record& record : whole_job(20)) {
    courier.add(record);
    courier.send();
  }
  EXPECT_FALSE(courier.finish(100ms, scratch.path() / "refuge"));
  EXPECT_TRUE(fs::exists(scratch.path() / "refuge/segment-0007"));

  const Descriptor revived(stall, O_RDWR);
  EXPECT_TRUE(courier.finish(1min, scratch.path() / "refuge"));
  EXPECT_EQ(SegmentReader(directory, 1, "job").read_new().size(), 7);
}

TEST(LocalScheduler, StopsAJobAtItsWalltime) {
  const ScratchFolder scratch;
  const auto scheduler = make_local({});
  const JobRequest request{.body = "exec sleep 600", .script = scratch.path() / "job.sh"};
  write_whole(request.script, scheduler->script(request));
  const std::string id = scheduler->submit(request);
  EXPECT_THAT(scheduler->poll(), IsEmpty());
  EXPECT_EQ(scheduler->accounts(id).at(0).text, "outlasted its walltime");
  EXPECT_TRUE(process_is_gone(std::stoi(id)));
}

TEST(Lease, KeepsOutASecondControllerUntilTheFirstHasGoneOrFallenSilent) {
  const ScratchFolder scratch;
  const RunDirectory directory(scratch.path() / "new/run");
  {
    const Lease first(directory);
    EXPECT_THROW(Lease{directory}, InputError);
  }
  Lease second(directory);
  const fs::path holder = directory.leases() / "2/holder";
  write_whole(holder, "elsewhere 1 1\n");
  EXPECT_EQ(lease_holder(directory), "process 1 on elsewhere");
  fs::last_write_time(holder, fs::last_write_time(holder) - 11min);
  const Lease third(directory);
  EXPECT_THROW(second.renew(), std::runtime_error);
}

}  // namespace
}  // namespace shakedown
