// The controller's parts, one at a time.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "acceptance/judge.hpp"
#include "harness/job_results.hpp"
#include "harness/next_jobs.hpp"
#include "harness/scheduler.hpp"
#include "harness/segments.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "tests/eventually.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

const std::vector<std::string> kNodes{"n1", "n2"};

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

JobResults results_of(const Plan& plan, const std::vector<Record>& records, Outcome closing, int attempt = 1) {
  JobResults results(plan, {1, "n1", attempt, {1, 2}});
  for (const Record& record : records) results.add(record);
  results.close(closing, "gone");
  return results;
}

Verdict verdict_of(const JobResults& results) {
  Run run{.nodes = {"n1"}, .metrics = all_metrics()};
  for (const StepResult& step : results.steps())
    for (const Measurement& measurement : step.measurements) run.measurements.add(measurement);
  return judge(run).verdict;
}

TEST(NextJobs, EachNodeGetsEveryStepOnceAndThenItsRetests) {
  const Plan plan = two_steps();
  const std::vector<Job> first = next_jobs(plan, kNodes, {});
  ASSERT_THAT(first, ElementsAre(Job{1, "n1", 1, {1, 2}}, Job{2, "n2", 1, {1, 2}}));
  std::vector<JournalEntry> journal{{Kind::started}, {Kind::submitted, first[0]}};
  EXPECT_THAT(next_jobs(plan, kNodes, journal), ElementsAre(first[1]));
  journal.insert(journal.end(), {{Kind::submitted, first[1]}, {Kind::ended, first[0], {2}}});
  EXPECT_THAT(next_jobs(plan, kNodes, journal), ElementsAre(Job{3, "n1", 2, {2}}));
}

RC_GTEST_PROP(NextJobs, NoAttemptIsDoubledOrSkippedInAnyOrderOfEvents, ()) {
  Plan plan = two_steps();
  plan.retests = *rc::gen::inRange(0, 5);
  std::vector<JournalEntry> journal;
  std::vector<Job> live;
  std::map<std::string, int> attempts;
  for (std::vector<Job> due; !(due = next_jobs(plan, kNodes, journal)).empty() || !live.empty();) {
    if (!due.empty() && (live.empty() || *rc::gen::inRange(0, 2) == 0)) {
      RC_ASSERT(due.front().attempt == ++attempts[due.front().node]);
      journal.push_back({Kind::submitted, live.emplace_back(due.front())});
    } else {
      journal.push_back({Kind::ended, live.back(), live.back().node == "n1" ? std::vector{1} : std::vector<int>{}});
      live.pop_back();
    }
  }
  RC_ASSERT(attempts["n1"] == plan.retests + 1);
  RC_ASSERT(attempts["n2"] == 1);
}

TEST(JobResults, AJobPassesOnlyWithEveryOneOfItsRecords) {
  const Plan plan = two_steps();
  const std::vector<Record> whole = whole_job(20);
  EXPECT_EQ(verdict_of(results_of(plan, whole, Outcome::error)), Verdict::pass);
  for (auto cut = whole.begin(); cut != whole.end(); ++cut) {
    EXPECT_NE(verdict_of(results_of(plan, {whole.begin(), cut}, Outcome::error)), Verdict::pass);
    EXPECT_EQ(verdict_of(results_of(plan, {whole.begin(), cut}, Outcome::not_run)), Verdict::incomplete);
  }
  std::vector<Record> forgetful = whole;
  forgetful.erase(forgetful.end() - 2);
  EXPECT_EQ(verdict_of(results_of(plan, forgetful, Outcome::error)), Verdict::fail);
}

TEST(JobResults, OnlyFinishedStepsThatMissedAreRetested) {
  const Plan plan = two_steps();
  EXPECT_THAT(results_of(plan, whole_job(20), Outcome::error).steps_to_retest(), IsEmpty());
  EXPECT_THAT(results_of(plan, whole_job(5), Outcome::error).steps_to_retest(), ElementsAre(1));
  EXPECT_THAT(results_of(plan, whole_job(20), Outcome::error, 2).steps_to_retest(), ElementsAre(1, 2));
  EXPECT_THAT(results_of(plan, {StepBegan{1}, figure("memory.triad", 5)}, Outcome::error).steps_to_retest(), IsEmpty());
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

TEST(Segments, NoneIsReadPastADamagedOne) {
  const ScratchFolder scratch;
  const RunDirectory directory(scratch.path());
  std::filesystem::create_directories(directory.job(1));
  SegmentWriter writer(directory, 1);
  for (const Record& record : whole_job(20)) {
    writer.add(record);
    writer.publish();
  }
  const std::string second = read_file(directory.segment(1, 2));
  write_whole(directory.segment(1, 2), second.substr(0, second.find('\n') + 1));

  SegmentReader reader(directory, 1);
  EXPECT_EQ(reader.read_new().size(), 1);
  EXPECT_EQ(reader.problem(), "segment 2 cannot be read: it is cut short");
  write_whole(directory.segment(1, 2), second);
  EXPECT_EQ(reader.read_new().size(), 6);
  EXPECT_THAT(reader.read_new(), IsEmpty());
}

TEST(LocalScheduler, StopsAJobAtItsWalltime) {
  const ScratchFolder scratch;
  const auto scheduler = choose_scheduler("local");
  const JobRequest request{
      .agent = {"sleep", "600"}, .script = scratch.path() / "job.sh", .log = scratch.path() / "log"};
  write_whole(request.script, scheduler->script(request));
  const std::string id = scheduler->submit(request);
  EXPECT_THAT(scheduler->poll(), ElementsAre(testing::Pair(id, "outlasted its walltime")));
  EXPECT_TRUE(process_is_gone(std::stoi(id)));
  EXPECT_THAT(scheduler->poll(), IsEmpty());
}

TEST(Lease, KeepsOutASecondController) {
  const ScratchFolder scratch;
  const RunDirectory directory(scratch.path() / "new/run");
  {
    const Lease first(directory);
    EXPECT_THROW(Lease{directory}, InputError);
    write_whole(directory.plan(), "");
  }
  EXPECT_THROW(Lease{directory}, InputError);
  EXPECT_FALSE(std::filesystem::exists(directory.lease()));
}

TEST(JobResults, MeasurementsKnowTheirStep) {
  const Plan plan = two_steps();
  EXPECT_EQ(results_of(plan, whole_job(20), Outcome::error).steps().at(1).measurements.at(0).provenance.at("step"),
            "2");
}

}  // namespace
}  // namespace shakedown
