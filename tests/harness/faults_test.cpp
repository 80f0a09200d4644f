// The real program, while its processes are killed, stopped and interrupted from outside.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/eventually.hpp"
#include "tests/harness/program.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kLog = "jobs/0001/job.log";

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::string status;
    std::getline(std::ifstream(entry.path() / "stat"), status);
    const std::size_t name_end = status.rfind(") ");
    if (name_end != std::string::npos && std::stoi(status.substr(name_end + 4)) == parent)
      children.push_back(std::stoi(status));
  }
  return children;
}

class Faults : public Program {
 protected:
  pid_t started(const std::string& text) {
    const pid_t id = std::stoi(text);
    await(kLog, "process " + std::to_string(id) + " has started");
    return id;
  }
  // The process of the first step, or of the one after a step that finished.
  pid_t first_benchmark() { return started(await(kLog, "process ")); }
  pid_t second_benchmark() { return started(await(kLog, "step 1: finished\nprocess ")); }
  pid_t agent() { return std::stoi(await("journal.jsonl", "\"id ")); }

  // Starts a long sweep, and gives mpirun's id once it has yielded figures.
  pid_t start_sweep() {
    start_plan("[[benchmark]]\nname = 'network'\nseconds = 60\n" + kMemory);
    await(kLog, "network.latency ");
    return first_benchmark();
  }

  static void expect_gone(const std::vector<pid_t>& processes) {
    for (const pid_t id : processes) EXPECT_TRUE(eventually([&] { return process_is_gone(id); })) << id;
  }
};

TEST_F(Faults, ACrashCostsOnlyThatBenchmark) {
  start_plan(kEndless + kFilesystem);
  kill(first_benchmark(), SIGKILL);
  const Completed done = finish();
  EXPECT_EQ(done.ending.status, 1);
  EXPECT_THAT(done.output, HasSubstr("killed by signal 9"));
  EXPECT_THAT(outcomes(), ElementsAre("memory.triad error", "filesystem.write ok", "filesystem.read ok"));
}

TEST_F(Faults, AHangIsEndedByTheTimeOut) {
  stand_in("mpirun", "PATH=${PATH#*:}; mpirun \"$@\"; kill -STOP $$\n");
  start_plan(kNetwork + "timeout = '10s'\n" + kFilesystem);
  const pid_t benchmark = std::stoi(await(kLog, "process "));
  EXPECT_EQ(finish().ending.status, 1);
  EXPECT_THAT(outcomes(),
              testing::IsSupersetOf({"network.latency timeout", "network.bandwidth timeout", "filesystem.read ok"}));
  expect_gone({benchmark});
}

TEST_F(Faults, AHangBeforeTheBenchmarkHasStartedIsNotTheNodesFault) {
  stand_in("mpirun", "kill -STOP $$\n");
  start_plan(kNetwork + "timeout = '2s'\n");
  EXPECT_EQ(finish().ending.status, 3);
  EXPECT_THAT(outcomes(), ElementsAre("network.latency not_run", "network.bandwidth not_run"));
}

TEST_F(Faults, ASweepThatDiesPartWayKeepsItsFiguresAndFails) {
  const std::vector<pid_t> ranks = children_of(start_sweep());
  ASSERT_EQ(ranks.size(), 2);
  kill(ranks.back(), SIGKILL);
  EXPECT_EQ(finish().ending.status, 1);
  EXPECT_THAT(outcomes(),
              ElementsAre("network.latency ok", "network.latency error", "network.bandwidth error", "memory.triad ok"));
  expect_gone(ranks);
}

TEST_F(Faults, RanksDoNotOutliveTheirLauncher) {
  // A killed mpirun cannot remove its files from /dev/shm.
  environment["OMPI_MCA_btl_vader_backing_directory"] = environment["OMPI_MCA_btl_sm_backing_directory"] = temporary;
  const pid_t launcher = start_sweep();
  const std::vector<pid_t> ranks = children_of(launcher);
  ASSERT_EQ(ranks.size(), 2);
  kill(launcher, SIGKILL);
  EXPECT_EQ(finish().ending.status, 1);
  expect_gone(ranks);
}

TEST_F(Faults, ADeadAgentKeepsWhatItPublished) {
  start_plan(kFilesystem + kEndless + kNetwork);
  const pid_t benchmark = second_benchmark();
  kill(agent(), SIGKILL);
  EXPECT_EQ(finish().ending.status, 1);
  EXPECT_THAT(outcomes(), ElementsAre("filesystem.write ok", "filesystem.read ok", "memory.triad error",
                                      "network.latency not_run", "network.bandwidth not_run"));
  expect_gone({benchmark});
}

TEST_F(Faults, AnInterruptStopsEverythingAndStillReports) {
  const std::vector<pid_t> ranks = children_of(start_sweep());
  kill(controller(), SIGINT);
  const Completed done = finish();
  EXPECT_EQ(done.ending.status, 3);
  EXPECT_THAT(done.output, HasSubstr("INCOMPLETE"));
  EXPECT_THAT(outcomes(), ElementsAre("network.latency ok", "network.latency not_run", "network.bandwidth not_run",
                                      "memory.triad not_run"));
  EXPECT_TRUE(fs::exists(folder / "out/report.html"));
  expect_gone(ranks);
  expect_gone({agent()});
}

TEST_F(Faults, ATerminatedRunLetsTheBenchmarkCleanUp) {
  start_plan("[[benchmark]]\nname = 'filesystem'\npath = '$TMPDIR'\nsize = '4 MiB'\nseconds = '1h'\n");
  ASSERT_TRUE(eventually([&] { return !fs::is_empty(temporary); }));
  kill(controller(), SIGTERM);
  EXPECT_EQ(finish().ending.status, 3);
  EXPECT_TRUE(fs::is_empty(temporary));
}

TEST_F(Faults, CancelRemovesWhatKilledProcessesLeft) {
  start_plan("[[benchmark]]\nname = 'filesystem'\npath = '$TMPDIR'\nsize = '4 MiB'\nseconds = '1h'\n");
  std::vector<pid_t> processes{controller(), agent(), first_benchmark()};
  await("jobs/0001/segment-0001", "began");
  ASSERT_TRUE(eventually([&] { return !fs::is_empty(temporary); }));
  // The benchmark's own children would clean up after it.
  for (std::size_t next = 0; next < processes.size(); ++next) {
    kill(processes[next], SIGSTOP);
    if (next >= 2) std::ranges::copy(children_of(processes[next]), std::back_inserter(processes));
  }
  for (const pid_t id : processes) kill(id, SIGKILL);
  finish();
  expect_gone(processes);
  ASSERT_FALSE(fs::is_empty(temporary));
  EXPECT_EQ(shakedown({"cancel", "out"}).ending.status, 3);
  EXPECT_TRUE(fs::is_empty(temporary));
}

TEST_F(Faults, AStepHasItsOwnEnvironmentAndLauncher) {
  stand_in("launch", "echo \"$1 $FABRIC\" >>launches; exec mpirun -n \"$@\"\n");
  EXPECT_TRUE(run_plan(kNetwork + "launcher = ['launch', '{ranks}']\nenvironment = {FABRIC = 'a b'}\n" + kNetwork)
                  .ending.succeeded());
  EXPECT_EQ(read_file(folder / "launches"), "2 a b\n");
  EXPECT_THAT(results().measurements.provenance[0].at("command"), testing::StartsWith("FABRIC='a b' "));
}

TEST_F(Faults, NothingOutlivesAKilledController) {
  start_plan(kEndless);
  const std::vector<pid_t> processes{first_benchmark(), agent()};
  EXPECT_EQ(run_plan(kEndless).ending.status, 2);
  kill(controller(), SIGKILL);
  expect_gone(processes);
  const Completed judged = shakedown({"judge", "out"});
  EXPECT_EQ(judged.ending.status, 2);
  EXPECT_THAT(judged.error, HasSubstr("its controller was killed"));
}

TEST_F(Faults, AResumedRunMeasuresOnlyWhatDiedWithItsController) {
  stand_in("mpirun", "[ -e second ] || { touch second; exec sleep 600; }\nPATH=${PATH#*:}; exec mpirun \"$@\"\n");
  start_plan(kMemory + kNetwork);
  ASSERT_TRUE(eventually([&] { return fs::exists(folder / "second"); }));
  kill(controller(), SIGKILL);
  expect_gone({agent()});
  EXPECT_TRUE(shakedown({"resume", "out"}).ending.succeeded());
  EXPECT_THAT(outcomes(), ElementsAre("memory.triad ok", "network.latency ok", "network.bandwidth ok"));
  EXPECT_THAT(read_file(folder / "out/jobs/0002/job.sh"), testing::EndsWith("--steps 2\n"));
}

TEST_F(Faults, SetUpLinesAndAWrapperSurroundEachBenchmark) {
  stand_in("wrap", "echo \"$GREETING\" >>greetings; exec \"$@\"\n");
  const std::string site =
      "[scheduler]\nwrapper = ['wrap']\nsetup = ['export GREETING=hello', 'test ! -e greetings']\n";
  EXPECT_TRUE(run_plan(site + kNetwork).ending.succeeded());
  EXPECT_EQ(read_file(folder / "greetings"), "hello\nhello\n");
  fs::remove_all(folder / "out");
  EXPECT_EQ(run_plan(site + kNetwork).ending.status, 3);
}

TEST_F(Faults, AMissingLauncherLeavesTheRunIncomplete) {
  environment["PATH"] = folder;
  const Completed done = run_plan(kNetwork + kMemory);
  EXPECT_EQ(done.ending.status, 3);
  EXPECT_THAT(done.output, HasSubstr("cannot start mpirun"));
  EXPECT_THAT(outcomes(), ElementsAre("memory.triad ok", "network.latency not_run", "network.bandwidth not_run"));
}

TEST_F(Faults, ASilentExitNeverPasses) {
  stand_in("mpirun", "exit 0\n");
  EXPECT_EQ(run_plan(kNetwork).ending.status, 3);
  EXPECT_THAT(outcomes(), Contains("network.latency not_run"));
}

TEST_F(Faults, ALauncherThatFailsIsQuoted) {
  stand_in("mpirun", "printf '%s\\n' ---------------- 'No slots' ---------------- >&2; exit 127\n");
  const Completed done = run_plan(kNetwork);
  EXPECT_EQ(done.ending.status, 3);
  EXPECT_THAT(done.output, HasSubstr("No slots"));
}

TEST_F(Faults, AnotherLibrarysLauncherMeasuresNothing) {
  stand_in("mpirun", "shift 2; \"$@\" & \"$@\"; wait\n");
  const Completed done = run_plan(kNetwork);
  EXPECT_EQ(done.ending.status, 3);
  EXPECT_THAT(done.output, HasSubstr("2 ranks were launched, but MPI counts 1"));
}

TEST_F(Faults, APathThatAJobLacksIsTheNodesFault) {
  fs::create_directory(folder / "mount");
  stand_in("mpirun", "rmdir mount; exit 1\n");
  EXPECT_EQ(run_plan(kNetwork + "[[benchmark]]\nname = 'filesystem'\npath = 'mount'\n").ending.status, 1);
  EXPECT_THAT(outcomes(), Contains("filesystem.write error"));
}

TEST_F(Faults, LauncherChatterOnlyReachesTheLog) {
  stand_in("mpirun", "printf 'measurement {\"met'; echo warning >&2\nPATH=${PATH#*:}; exec mpirun \"$@\"\n");
  EXPECT_TRUE(run_plan(kNetwork).ending.succeeded());
  EXPECT_THAT(read_file(folder / "out" / kLog), HasSubstr("warning"));
}

TEST_F(Faults, AnErrorOnOneRankDoesNotHangTheOther) {
  // Only the second rank is denied the address space for its arrays.
  const Completed done = under_mpirun({"bench", "memory", "--array-size", "256MiB", "--seconds", "0.01"},
                                      "[ $OMPI_COMM_WORLD_RANK = 0 ] || ulimit -v 750000");
  EXPECT_EQ(done.ending.status, 1);
  EXPECT_THAT(done.error, HasSubstr("shakedown: rank 1 on "));
}

}  // namespace
}  // namespace shakedown
