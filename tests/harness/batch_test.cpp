// The real controller, against a simulated batch system.
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <set>

#include "acceptance/judge.hpp"
#include "store/results_file.hpp"
#include "store/text.hpp"
#include "tests/eventually.hpp"
#include "tests/harness/program.hpp"
#include "tests/harness/simulator.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using Fault = Simulator::Fault;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

const std::string kSteps = kMemory + kFilesystem + kNetwork + "[[benchmark]]\nname = 'rating'\n" +
                           "[[criterion]]\nmetric = 'memory.triad'\nmin = '50 B/s'\n";

class Batch : public Program {
 protected:
  Batch() { write("plan.toml", simulator.table() + kSteps); }

  static Words run_on(const std::string& nodes) { return {"run", "plan.toml", "--nodes", nodes, "--out", "out"}; }

  std::string verdicts() const {
    Words words;
    for (const NodeVerdict& node : judge(results()).nodes) words.emplace_back(to_string(node.verdict));
    return joined(words, " ");
  }

  // "n1 network.latency ok with n2", for each measurement.
  std::multiset<std::string> figures() const {
    const MeasurementTable table = results().measurements;
    std::multiset<std::string> all;
    for (std::size_t row = 0; row < table.size(); ++row)
      all.insert(fmt::format("{} {} {} with {}", table.node[row], table.metric[row], to_string(table.outcome[row]),
                             joined(table.peers[row], ",")));
    return all;
  }

  std::string journal() const {
    return fs::exists(folder / "out/journal.jsonl") ? read_file(folder / "out/journal.jsonl") : "";
  }

  void expect_jobs(std::size_t count) const {
    std::set<std::string> names;
    // Job 6 of the silent node leaves no trace. If its id was never heard, it is like one that was never submitted.
    for (const std::string& name : simulator.submitted())
      EXPECT_TRUE(names.insert(name).second || (silent_ && name.ends_with("-6"))) << name << " was doubled";
    EXPECT_THAT(names, SizeIs(count));
  }

  void plant_faults() {
    simulator.set("n2", Fault::slow);
    simulator.set("n3", Fault::crashes);
    simulator.set("n4", Fault::breaks_groups);
    simulator.set("n5", Fault::stuck);
    simulator.set("n6", Fault::silent);
    silent_ = true;
    simulator.set("n7", Fault::late);
  }

  Simulator simulator{folder / "batch"};

 private:
  bool silent_ = false;
};

TEST_F(Batch, EachFaultCostsOnlyItsOwnNode) {
  plant_faults();
  const Completed done = shakedown(run_on("n[1-9]"));
  EXPECT_EQ(done.ending.status, 1) << done.error;
  EXPECT_EQ(verdicts(), "pass fail fail fail incomplete incomplete pass pass pass");
  EXPECT_THAT(figures(), Contains("n2 memory.triad ok with ").Times(3));
  EXPECT_THAT(figures(), Contains("n3 filesystem.read ok with "));
  EXPECT_THAT(figures(), Contains("n1 rating.dwf ok with n7,n8,n9"));
  EXPECT_THAT(shakedown({"judge", "out", "--json"}).output,
              testing::AllOf(HasSubstr("even with a proven partner"), HasSubstr("could not start: stuck")));
  EXPECT_THAT(shakedown({"status", "out"}).output, HasSubstr("n[2-4]: failed"));
}

TEST_F(Batch, AControllerKilledAtTwentyMomentsGivesTheSameAndDoublesNothing) {
  plant_faults();
  shakedown(run_on("n[1-9]"));
  const auto expected = figures();
  const std::size_t jobs = simulator.submitted().size();
  const auto lines = std::ranges::count(journal(), '\n');
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same moments every time
  for (std::size_t trial = 1; trial <= 20; ++trial) {
    // The jobs of a run that has ended are all gone, so nothing else writes there.
    fs::remove_all(folder / "out");
    start(run_on("n[1-9]"));
    const auto moment = 1 + static_cast<std::ptrdiff_t>(random() % (lines - 1));
    while (std::ranges::count(journal(), '\n') < moment) std::this_thread::sleep_for(std::chrono::microseconds(200));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    kill(controller(), SIGKILL);
    finish();
    if (journal().find(R"("event":"finished")") == std::string::npos) {
      EXPECT_EQ(shakedown({"resume", "out"}).ending.status, 1);
    }
    ASSERT_EQ(figures(), expected) << "killed after line " << moment << " of\n" << journal();
    expect_jobs((trial + 1) * jobs);
  }
}

TEST_F(Batch, NeitherAnOutageNorALostReplyNorAFullQueueCostsAnything) {
  write("batch/before-poll", "echo >>polls; [ $(wc -l <polls) -gt 3 ] || { echo 'cannot connect' >&2; exit 1; }");
  write("batch/before-submit", R"(echo >>submits; case $(wc -l <submits) in
    1) printf '%s %s\n' "$NAME" "$SCRIPT" >>queue; echo 'Socket timed out' >&2; exit 1;;
    2) echo 'Socket timed out' >&2; exit 1;;
    3|4) echo 'would exceed the limit' >&2; exit 1;; esac)");
  const Completed done = shakedown(run_on("n[1-4]"));
  EXPECT_TRUE(done.ending.succeeded()) << done.output << done.error;
  EXPECT_THAT(done.error, HasSubstr("The scheduler answers again"));
  expect_jobs(7);
}

TEST_F(Batch, NothingWaitsForEverAndNoNodeIsBlamedForIt) {
  write("plan.toml", simulator.table() + "max-wait = '1s'\n" + kMemory);
  simulator.set("n1", Fault::waits);
  EXPECT_THAT(shakedown(run_on("n1")).output, HasSubstr("had not started after 1 s"));
  for (const char* hook : {"batch/before-poll", "batch/before-submit"}) {
    write(hook, "echo 'cannot connect' >&2; exit 1");
    const Completed done = shakedown({"resume", "out"});
    EXPECT_EQ(done.ending.status, 3);
    EXPECT_THAT(done.output, HasSubstr("cannot connect"));
    fs::remove(folder / hook);
  }
}

TEST_F(Batch, NoMoreJobsAreQueuedThanThePlanAllows) {
  write("plan.toml", simulator.table() + "max-jobs = 2\nexclude = 'n4'\n" + kMemory);
  for (const char* node : {"n1", "n2"}) simulator.set(node, Fault::waits);
  write("batch/before-poll", "echo >>polls");
  start(run_on("n[1-4]"));
  ASSERT_TRUE(
      eventually([&] { return fs::exists(folder / "batch/polls") && fs::file_size(folder / "batch/polls") > 3; }));
  expect_jobs(2);
  EXPECT_THAT(shakedown({"resume", "out"}).error, HasSubstr("already has a controller"));

  // An interrupt leaves the jobs, cancel ends them, and resume measures what is then missing.
  kill(controller(), SIGINT);
  EXPECT_THAT(finish().error, HasSubstr("The jobs go on"));
  EXPECT_THAT(shakedown({"status", "out"}).output, HasSubstr("n[1-2]: waiting"));
  EXPECT_THAT(shakedown({"cancel", "out"}).output, HasSubstr("n[1-3]: memory.triad"));
  EXPECT_EQ(verdicts(), "incomplete incomplete incomplete");
  for (const char* node : {"n1", "n2"}) simulator.set(node, Fault::none);
  EXPECT_TRUE(shakedown({"resume", "out"}).ending.succeeded());
  expect_jobs(5);
}

TEST_F(Batch, NodesArriveInWavesAndOnlyARepairStartsOneAfresh) {
  simulator.set("n2", Fault::crashes);
  shakedown(run_on("n[1-3]"));
  simulator.set("n2", Fault::none);
  EXPECT_THAT(shakedown({"resume", "out"}).error, HasSubstr("nothing is left to measure"));
  shakedown({"resume", "out", "--nodes", "n[1-4]"});
  EXPECT_EQ(verdicts(), "pass fail pass pass");
  EXPECT_THAT(figures(), Contains("n4 rating.dwf ok with n1,n3"));

  EXPECT_EQ(shakedown({"resume", "out", "--repaired", "n2"}).ending.status, 2);
  EXPECT_EQ(shakedown({"resume", "out", "--repaired", "n9", "--note", "x"}).ending.status, 2);
  EXPECT_TRUE(shakedown({"resume", "out", "--repaired", "n2", "--note", "new DIMM"}).ending.succeeded());
  EXPECT_THAT(figures(), Not(Contains(HasSubstr("error"))));
  EXPECT_THAT(shakedown({"report", "out", "--format", "json"}).output, HasSubstr("new DIMM"));
  EXPECT_EQ(judge(read_results(folder / "out/results-1.h5")).verdict, Verdict::fail);
}

TEST_F(Batch, FiguresThatVanishAreOwedAgain) {
  write("plan.toml", simulator.table() + kMemory);
  ASSERT_TRUE(shakedown(run_on("n[1-2]")).ending.succeeded());
  fs::copy_file(folder / "out/jobs/0002/segment-0002", folder / "out/jobs/0001/segment-0002",
                fs::copy_options::overwrite_existing);
  EXPECT_THAT(shakedown({"resume", "out", "--nodes", "n3"}).output, HasSubstr("is gone or damaged"));
  EXPECT_EQ(verdicts(), "incomplete pass pass");
}

TEST_F(Batch, ClassesKeepTheirOwnStepsCriteriaAndGroups) {
  write("plan.toml", simulator.table() + "[[class]]\nname = 'big'\nnodes = 'n[1,3]'\n" + kNetwork + kMemory +
                         "class = 'big'\n[[criterion]]\nmetric = 'memory.triad'\nmin = '50 B/s'\nclass = 'big'\n");
  EXPECT_TRUE(shakedown(run_on("n[1-4]")).ending.succeeded());
  EXPECT_THAT(figures(), Contains("n1 network.latency ok with n3"));
  EXPECT_THAT(figures(), Contains(HasSubstr("memory.triad")).Times(2));
}

TEST_F(Batch, AcceptanceIsIncompleteUntilACriterionJudgesSpeed) {
  write("site.toml", simulator.table() + "results = 'kept'\nnodes = 'n[1-2]'\n");
  const Completed done = shakedown({"run", "acceptance", "--site", "site.toml", "--duration", "0s"});
  EXPECT_EQ(done.ending.status, 3);
  EXPECT_THAT(done.error, HasSubstr("no better than incomplete"));
  EXPECT_THAT(done.output, HasSubstr("n[1-2]: no criterion judged its speed"));
  write("contract.toml", "[[criterion]]\nmetric = 'cg.dwf.rate'\nmin = '50 flop/s'\n");
  const fs::path run = *fs::directory_iterator(folder / "kept");
  EXPECT_TRUE(shakedown({"judge", run, "--criteria", "contract.toml"}).ending.succeeded());
}

TEST_F(Batch, ANodeThatOnlyItsPeersShowToBeSlowIsRetestedAndLeftOut) {
  write("plan.toml", simulator.table() + kMemory + "[[benchmark]]\nname = 'rating'\n");
  simulator.set("n2", Fault::slow);
  EXPECT_EQ(shakedown(run_on("n[1-5]")).ending.status, 1);
  EXPECT_EQ(verdicts(), "pass fail pass pass pass");
  EXPECT_THAT(figures(), Contains("n2 memory.triad ok with ").Times(3));
  EXPECT_THAT(figures(), Contains("n1 memory.triad ok with ").Times(1));
  EXPECT_THAT(figures(), Contains("n1 rating.dwf ok with n3,n4,n5"));
}

TEST_F(Batch, AWaivedOutlierIsNotRetested) {
  write("plan.toml", simulator.table() + kMemory + "[[waiver]]\ncause = 'outlier'\nreason = 'a loan'\n");
  simulator.set("n2", Fault::slow);
  EXPECT_TRUE(shakedown(run_on("n[1-5]")).ending.succeeded());
  EXPECT_THAT(figures(), Contains("n2 memory.triad ok with ").Times(1));
}

TEST_F(Batch, ABaselineJudgesALoneNodeAndOutlastsTheController) {
  write("plan.toml", "needs-criteria = true\n" + simulator.table() + kMemory);
  EXPECT_TRUE(shakedown({"run", "plan.toml", "--nodes", "n[1-4]", "--out", "earlier/first"}).ending.succeeded());
  const Completed alone = shakedown({"run", "plan.toml", "--nodes", "n2", "--out", "alone"});
  EXPECT_EQ(alone.ending.status, 3);
  EXPECT_THAT(alone.error, HasSubstr("no better than incomplete"));

  simulator.set("n2", Fault::waits);
  start({"run", "plan.toml", "--nodes", "n2", "--out", "out", "--baseline", "earlier"});
  await("journal.jsonl", "accepted");
  kill(controller(), SIGKILL);
  EXPECT_THAT(finish().error, Not(HasSubstr("no better than incomplete")));
  fs::remove_all(folder / "earlier");
  simulator.set("n2", Fault::slow);
  EXPECT_EQ(shakedown({"resume", "out"}).ending.status, 1);
  EXPECT_THAT(figures(), Contains("n2 memory.triad ok with ").Times(3));
}

class Stability : public Batch {
 protected:
  Stability() {
    write("plan.toml",
          simulator.table() + kMemory +
              "[stability]\nduration = '2s'\njob = [{name = 'dslash'}, {name = 'network'}, {name = 'rating'}]\n"
              "[[criterion]]\nmetric = 'stability.completed'\nmin = '100%'\n");
  }
  Ledger ledger() const { return judge(results()).ledger.value_or(Ledger{}); }
};

TEST_F(Stability, TimeWithoutAControllerDoesNotCount) {
  start(run_on("n[1-4]"));
  await("journal.jsonl", "mix_began");
  kill(controller(), SIGKILL);
  finish();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const Completed done = shakedown({"resume", "out"});
  EXPECT_TRUE(done.ending.succeeded()) << done.output;
  const Ledger account = ledger();
  EXPECT_GE(account.unwatched, 1);
  EXPECT_GE(account.duration, 1);
  EXPECT_EQ(account.availability, 1);
  EXPECT_GT(account.jobs_completed, 0);
}

TEST_F(Stability, NorDoesTimeInWhichItStoodStill) {
  start(run_on("n[1-4]"));
  await("journal.jsonl", "mix_began");
  kill(controller(), SIGSTOP);
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  kill(controller(), SIGCONT);
  EXPECT_TRUE(finish().ending.succeeded());
  EXPECT_GE(ledger().unwatched, 1.5);
}

TEST_F(Stability, ANodeThatMissedItIsIncompleteUntilResumeRunsItAgain) {
  simulator.set("n4", Fault::stuck);
  EXPECT_EQ(shakedown(run_on("n[1-4]")).ending.status, 3);
  EXPECT_EQ(verdicts(), "pass pass pass incomplete");
  simulator.set("n4", Fault::none);
  EXPECT_TRUE(shakedown({"resume", "out"}).ending.succeeded());
  EXPECT_EQ(ledger().nodes, 4);
}

TEST_F(Stability, BrokenJobsAreInTheLedgerAndNodesThatFailedBeforeAreNot) {
  simulator.set("n1", Fault::crashes);
  simulator.set("n4", Fault::breaks_groups);
  EXPECT_EQ(shakedown(run_on("n[1-4]")).ending.status, 1);
  const Ledger account = ledger();
  EXPECT_GT(account.jobs_interrupted, 0);
  EXPECT_EQ(account.nodes, 3);
  EXPECT_THAT(verdicts(), testing::StartsWith("fail "));
}

TEST_F(Stability, CutShortItCannotPass) {
  Words words = run_on("n[1-4]");
  words.insert(words.end(), {"--duration", "1h"});
  start(words);
  await("journal.jsonl", "mix_began");
  EXPECT_EQ(shakedown({"cancel", "out"}).ending.status, 3);
  EXPECT_THAT(finish().output, HasSubstr("before its stability phase was over"));
}

TEST_F(Batch, DrainTakesOnlyFailedNodesUpToALimitAndKeepsReasons) {
  plant_faults();
  shakedown(run_on("n[1-9]"));
  shakedown::Run run = results();
  run.plan = "[scheduler]\nname = 'slurm'\n";
  write_results(folder / "slurm.h5", run);
  stand_in(
      "sinfo",
      "echo 'n1|idle|2|a*|none\nn2|idle+drain|2|a*|fan\nn3|down|2|a*|cable\nn4|idle|2|a*|none\nn5|idle|2|a*|none'");
  stand_in("scontrol", "touch changed");
  EXPECT_THAT(shakedown({"drain", "slurm.h5"}).error, HasSubstr("2 nodes would be drained, and the limit is 1"));
  const Completed done = shakedown({"drain", "slurm.h5", "--most", "2"});
  EXPECT_THAT(done.output,
              testing::MatchesRegex("scontrol update nodename=n3 state=drain 'reason=cable; shakedown: memory[^\n]*\n"
                                    "scontrol update nodename=n4 [^\n]*\n"));
  EXPECT_THAT(done.error, HasSubstr("n2 is left alone: it is idle+drain (fan) already"));
  EXPECT_FALSE(fs::exists(folder / "changed"));
  EXPECT_THAT(shakedown({"drain", "slurm.h5", "--most", "2", "--apply"}).error,
              HasSubstr("n[3-4] could not be drained"));
}

}  // namespace
}  // namespace shakedown
