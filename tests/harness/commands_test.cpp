// Each command of the real program, on a healthy machine.
#include <gmock/gmock.h>

#include "platform/shell.hpp"
#include "platform/topology.hpp"
#include "tests/harness/program.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

const std::string kOutOfReach = "[[criterion]]\nmetric = 'memory.triad'\nmin = '900 TB/s'\n";
const std::string kWithinReach = "[[criterion]]\nmetric = 'memory.triad'\nmin = '1 kB/s'\n";

int count_of(const std::string& text, const std::string& word) {
  int count = 0;
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

void expect_refusal(const Completed& done, const std::string& message) {
  EXPECT_EQ(done.ending.status, 2) << message;
  EXPECT_THAT(done.error, HasSubstr(message));
  EXPECT_EQ(done.output, "") << message;
}

TEST_F(Program, AHealthyRunPassesAndLeavesItsEvidence) {
  const Completed done = run_plan(kMemory + kNetwork + kFilesystem + kWithinReach, {"--nodes", node_name()});
  ASSERT_TRUE(done.ending.succeeded()) << done.output << done.error;
  EXPECT_THAT(done.output, AllOf(HasSubstr("PASS"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(done.error, AllOf(HasSubstr("[2/3] " + node_name() + ": network"), Not(HasSubstr("\r"))));
  EXPECT_THAT(outcomes(), ElementsAre("memory.triad ok", "network.latency ok", "network.bandwidth ok",
                                      "filesystem.write ok", "filesystem.read ok"));

  const auto files = contents(folder / "out");
  for (const char* name : {"journal.jsonl", "report.html", "jobs/0001/job.sh", "jobs/0001/segment-0001"})
    EXPECT_THAT(files, Contains(Key(name)));
  EXPECT_THAT(files, AllOf(Contains(Key("leases/1/released")), Not(Contains(Key("jobs/0002")))));
  EXPECT_THAT(contents(temporary), Not(Contains(Key(HasSubstr("shakedown")))));
  EXPECT_EQ(results().plan, files.at("plan.toml"));
  EXPECT_THAT(results().inventory.at(node_name()), Contains(Key("cpu.model")));
}

TEST_F(Program, AMissedCriterionIsRetestedAloneAndFails) {
  write("contract.toml", kOutOfReach);
  const Completed done = run_plan(kFilesystem + kMemory, {"--criteria", "contract.toml"});
  EXPECT_EQ(done.ending.status, 1);
  EXPECT_THAT(done.output, HasSubstr("FAIL"));
  EXPECT_THAT(read_file(folder / "out/report.html"), HasSubstr("900 TB/s"));

  const MeasurementTable table = results().measurements;
  std::map<std::string, int> attempts;
  for (std::size_t row = 0; row < table.size(); ++row) attempts[table.metric[row]] = table.attempt[row];
  EXPECT_EQ(attempts["memory.triad"], 3);
  EXPECT_EQ(attempts["filesystem.read"], 1);
}

TEST_F(Program, JudgeAndReportRepeatTheVerdictAndChangeNothing) {
  const Completed run = run_plan("retests = 0\n" + kMemory + kOutOfReach);
  const auto before = contents(folder / "out");

  const Completed judged = shakedown({"judge", "out"});
  EXPECT_EQ(judged.ending.status, 1);
  EXPECT_EQ(judged.output, run.output);
  EXPECT_THAT(shakedown({"judge", "out/results.h5", "--json"}).output, HasSubstr("\"fail\""));
  EXPECT_THAT(shakedown({"report", "out", "--format", "json"}).output, HasSubstr("\"measurements\""));
  EXPECT_EQ(shakedown({"report", "out", "--format", "html", "-o", "page.html"}).ending.status, 1);
  EXPECT_EQ(read_file(folder / "page.html"), before.at("report.html"));

  write("easy.toml", kWithinReach);
  EXPECT_EQ(shakedown({"judge", "out", "--criteria", "easy.toml"}).ending.status, 0);
  write("other.toml", "[[criterion]]\nmetric = 'network.latency'\nmax = '1 s'\n");
  EXPECT_EQ(shakedown({"judge", "out", "--criteria", "other.toml"}).ending.status, 3);

  expect_refusal(shakedown({"report", "out", "-o", "out/report.html"}), "belongs to a run");
  expect_refusal(shakedown({"report", "out", "-o", "absent/page"}), "cannot write absent/page");
  expect_refusal(shakedown({"run", "plan.toml", "--out", "out", "--scheduler", "local"}), "holds another run");
  EXPECT_EQ(contents(folder / "out"), before);
}

TEST_F(Program, EachRunGetsAFreshDirectory) {
  write("plan.toml", kMemory);
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(shakedown({"run", "plan.toml", "--scheduler", "local"}).ending.succeeded());
  EXPECT_THAT(contents(folder / "runs"), Contains(Key(testing::EndsWith("/results.h5"))).Times(2));
}

TEST_F(Program, ADryRunShowsTheScriptAndMakesNothing) {
  const Completed done = run_plan(kNetwork, {"--dry-run"});
  EXPECT_TRUE(done.ending.succeeded());
  EXPECT_THAT(done.output, AllOf(HasSubstr("#!/bin/bash"), HasSubstr("shakedown bench network")));
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Program, BadInputIsRefusedBeforeAnythingIsMade) {
  write("plan.toml", kMemory);
  write("typo.toml", kMemory + "secnds = 1\n");
  write("huge.toml", kFilesystem + "[[benchmark]]\nname = 'memory'\narray-size = '900 TB'\n");
  write("unit.toml", "[[criterion]]\nmetric = 'memory.triad'\nmin = '1 GFlop/s'\n");
  write("unplanned.toml", "[[criterion]]\nmetric = 'network.latency'\nmax = '1 us'\n");
  write("odd.toml", "[[benchmark]]\nname = 'dslash'\nlattice = '8x8x7x8'\n");
  write("vast.toml", "[[benchmark]]\nname = 'cg'\nlattice = '512x512x512x512'\n");
  write("cut.toml", "[[benchmark]]\nname = 'physics'\ngauge = 'cut.nersc'\n");
  write("cut.nersc", "BEGIN_HEADER\nDIMENSION_1 = 4\n");
  write("full/notes", "mine");
  const auto before = contents(folder);
  const std::vector<std::pair<Words, std::string>> cases{
      {{"typo.toml"}, "typo.toml:5: unknown key \"secnds\""},
      {{"huge.toml"}, "huge.toml:6: memory: "},
      {{"odd.toml"}, "odd.toml:1: dslash: lattice 8x8x7x8: the z extent, 7, is odd"},
      {{"vast.toml"}, "does not fit in memory"},
      {{"cut.toml"}, "cut.nersc: truncated"},
      {{"absent.toml"}, "cannot read absent.toml: No such file"},
      {{"quik"}, "did you mean \"quick\"?"},
      {{"/dev/zero"}, "at most 1 MiB"},
      {{"plan.toml", "--criteria", "unit.toml"}, "unit.toml:3"},
      {{"plan.toml", "--criteria", "unplanned.toml"}, "unplanned.toml:1: the plan never measures network.latency"},
      {{"plan.toml", "--criteria", ""}, "--criteria: the value is empty"},
      {{"plan.toml", "--out", "full"}, "full: it is not empty"},
      {{"plan.toml", "--out", "full/notes/run"}, "notes is not a directory"},
      {{"plan.toml", "--nodes", "elsewhere[1-2]"}, "only this host"},
      {{"plan.toml", "--dryrun"}, "did you mean \"--dry-run\"?"}};
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.begin(), {"run", "--scheduler", "local"});
    expect_refusal(shakedown(arguments), message);
  }
  expect_refusal(shakedown({"run", "plan.toml", "--scheduler", "slurn"}), "did you mean \"slurm\"?");
  expect_refusal(shakedown({"bench", "memroy", "--seconds", "1"}), "did you mean \"memory\"?");
  expect_refusal(shakedown({"bench", "memory", "--seconds", "3 GB"}), "seconds: ");
  expect_refusal(shakedown({"bench", "network"}), "two MPI ranks");
  expect_refusal(shakedown({"judge", "full"}), "not a run directory");
  expect_refusal(shakedown({"report", "full", "--format", "pdf"}), "unknown format \"pdf\"");
  expect_refusal(shakedown({"resume", "full"}), "no run has been started in full");
  expect_refusal(shakedown({"init", "plan.toml"}), "never replaced");
  expect_refusal(shakedown({"jugde"}), "did you mean \"judge\"?");
  expect_refusal(shakedown({}), "--help");
  EXPECT_EQ(contents(folder), before);
}

TEST_F(Program, ALoginNodeIsNotLoadedUnlessTold) {
  write("plan.toml", kMemory);
  stand_in("sinfo", "echo 'n1|idle|2|batch*|none'\n");
  wrapper = {"-i", "PATH=" + (folder / "bin").string()};
  expect_refusal(shakedown({"run", "plan.toml"}), "--scheduler local");
  expect_refusal(shakedown({"run", "plan.toml", "--nodes", "n[1-3]"}), "slurm has no node n[2-3]");
  EXPECT_TRUE(shakedown({"run", "plan.toml", "--dry-run", "--scheduler", "local"}).ending.succeeded());
  stand_in("sinfo", "exit 1\n");
  EXPECT_THAT(shakedown({"run", "plan.toml", "--dry-run"}).output, HasSubstr("name = \"local\""));
  wrapper.emplace_back("SLURM_JOB_NODELIST=n[1-2]");
  EXPECT_THAT(shakedown({"run", "plan.toml", "--dry-run"}).output,
              AllOf(HasSubstr("allocation"), HasSubstr("Jobs: 2")));
}

TEST_F(Program, InitWritesAPlanThatFitsTheSite) {
  stand_in("sinfo", "echo 'n1|idle|2|batch*|none\nn2|idle+drain|2|batch*|fan\ng1|idle|8|gpu|none'\n");
  environment.insert({{"HOME", "/home/me"}, {"SCRATCH", folder}, {"LOADEDMODULES", "gcc/13:openmpi"}});
  ASSERT_TRUE(shakedown({"init"}).ending.succeeded());
  EXPECT_THAT(read_file(folder / "site.toml"),
              AllOf(HasSubstr("\"/home/me/shakedown-runs\""), HasSubstr("# exclude = \"n2\"")));
  const Completed dry = shakedown({"run", "site.toml", "--nodes", "all", "--out", "out", "--dry-run"});
  EXPECT_THAT(dry.output, AllOf(HasSubstr("#SBATCH --partition=gpu\n"), HasSubstr("\nmodule load gcc/13 openmpi\n"),
                                HasSubstr("Jobs: 5. Node-hours: at most "), HasSubstr("keeps all nodes busy for 1 h")));
}

TEST_F(Program, ARunStaysWithinItsAffinityMask) {
  const std::string cpu = std::to_string(Topology::here().cores().back().cpu);
  wrapper = {"taskset", "-c", cpu};
  ASSERT_TRUE(run_plan(kNetwork).ending.succeeded());
  EXPECT_EQ(results().measurements.provenance.labels().back().at("cpus"), cpu + " and " + cpu);
}

TEST_F(Program, OpenMpSettingsDoNotTakeCoresFromARun) {
  environment.insert({{"OMP_PROC_BIND", "true"}, {"OMP_NUM_THREADS", "1"}});
  ASSERT_TRUE(run_plan(kMemory).ending.succeeded());
  EXPECT_EQ(results().measurements.provenance[0].at("threads"),
            std::to_string(Topology::here().numa_domains().front().cores.size()));
}

TEST_F(Program, ColourIsForTerminalsThatWantIt) {
  ASSERT_TRUE(run_plan(kMemory).ending.succeeded());
  const auto on_terminal = [&](const std::string& setting) {
    const std::string judge = shell_command(Words{SHAKEDOWN_PROGRAM, "judge", folder / "out"});
    return run_process({{"env", "-u", "NO_COLOR", "TERM=xterm", setting, "script", "-qc", judge, "/dev/null"}},
                       std::chrono::minutes(1))
        .output;
  };
  EXPECT_THAT(on_terminal("TERM=xterm"), HasSubstr("\x1b["));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), AllOf(HasSubstr("PASS"), Not(HasSubstr("\x1b"))));
}

TEST_F(Program, ListAndHelpFollowTheDeclarations) {
  EXPECT_THAT(shakedown({"list"}).output,
              AllOf(HasSubstr("array-size"), HasSubstr("memory.triad"), HasSubstr("quick")));
  EXPECT_THAT(shakedown({"bench", "network", "--help"}).output, AllOf(HasSubstr("--max-size"), HasSubstr("4 MiB")));
  EXPECT_EQ(shakedown({"--version"}).output, "shakedown " SHAKEDOWN_VERSION "\n");
}

TEST_F(Program, BenchExitsByItsOutcomes) {
  const Completed good = shakedown({"bench", "memory", "--array-size", "64KiB", "--seconds", "0.01", "--json"});
  EXPECT_TRUE(good.ending.succeeded());
  EXPECT_THAT(good.output, AllOf(testing::StartsWith("{"), HasSubstr("memory.triad"), HasSubstr("B/s")));

  wrapper = {"prlimit", "--fsize=1000", "env", "--ignore-signal=XFSZ"};
  const Completed bad = shakedown({"bench", "filesystem", "--path", ".", "--size", "64KiB"});
  EXPECT_EQ(bad.ending.status, 1);
  EXPECT_THAT(bad.output, HasSubstr("error"));
}

TEST_F(Program, UnderMpirunOneRankSpeaks) {
  const Completed good = under_mpirun({"bench", "network", "--max-size", "2", "--seconds", "0.01", "--json"});
  EXPECT_TRUE(good.ending.succeeded()) << good.error;
  EXPECT_EQ(count_of(good.output, "\"measurements\""), 1);
  EXPECT_EQ(count_of(good.output, "\"network.bandwidth\""), 2);

  for (const Words& arguments :
       {Words{"bench", "network", "--max-sise", "1"}, Words{"bench", "filesystem", "--path", "absent"}}) {
    const Completed bad = under_mpirun(arguments);
    EXPECT_EQ(bad.ending.status, 2);
    EXPECT_EQ(count_of(bad.error, "shakedown: "), 1) << bad.error;
  }
}

TEST_F(Program, NeitherARedirectedReportNorARepeatedJobLosesAnything) {
  ASSERT_TRUE(run_plan(kMemory).ending.succeeded());
  const std::string segment = read_file(folder / "out/jobs/0001/segment-0001");
  EXPECT_EQ(run_process({{"sh", folder / "out/jobs/0001/job.sh"}}, std::chrono::minutes(1)).ending.status, 2);
  EXPECT_EQ(read_file(folder / "out/jobs/0001/segment-0001"), segment);

  write("log", "before\n");
  wrapper = {"sh", "-c", R"({ "$0" "$@"; echo after; } >>log)"};
  shakedown({"report", "out", "-o", "/dev/stdout"});
  EXPECT_THAT(read_file(folder / "log"), AllOf(testing::StartsWith("before\nshakedown"), testing::EndsWith("after\n")));
}

TEST_F(Program, SharedMemoryPassesOnlyACriterionThatNamesIt) {
  const std::string criterion = "[[criterion]]\nmetric = 'network.latency'\nmax = '1 h'\n";
  EXPECT_EQ(run_plan(kNetwork + criterion).ending.status, 3);
  EXPECT_THAT(shakedown({"judge", "out"}).output, HasSubstr("measured only with link=intra-node"));
  write("named.toml", criterion + "parameters.link = 'intra-node'\n");
  EXPECT_EQ(shakedown({"judge", "out", "--criteria", "named.toml"}).ending.status, 0);
}

// CPUs 0 and 1, as two NUMA domains.
class TwoDomains : public Program {
 protected:
  void SetUp() override {
    const std::vector<Core>& cores = Topology::here().cores();
    if (cores.size() < 2 || cores[0].cpu != 0 || cores[1].cpu != 1) GTEST_SKIP() << "needs CPUs 0 and 1";
    environment["HWLOC_SYNTHETIC"] = "numa:2 core:1 pu:1";
  }

  const Words bench{"bench", "memory", "--array-size", "64KiB", "--seconds", "0.01"};
};

TEST_F(TwoDomains, FewerThreadsLeaveNoDomainOut) {
  const Completed done = run_plan(kMemory + "threads = 1\n");
  EXPECT_TRUE(done.ending.succeeded());
  EXPECT_THAT(results().measurements.part.labels(), ElementsAre("numa0", "numa1"));
}

TEST_F(TwoDomains, TheRealMaskHoldsAndIdleCoresAreShown) {
  EXPECT_THAT(shakedown(bench).output, Not(HasSubstr("cores_used")));
  wrapper = {"taskset", "-c", "1"};
  const Completed done = shakedown(bench);
  EXPECT_THAT(done.output, AllOf(HasSubstr("numa1"), Not(HasSubstr("numa0")), HasSubstr("cores_present: 2"),
                                 HasSubstr("cores_used: 1")));
  EXPECT_THAT(done.error, HasSubstr("--bind-to none"));
  environment["HWLOC_SYNTHETIC"] = "core:1 pu:1";
  expect_refusal(shakedown(bench), "HWLOC_SYNTHETIC");
}

TEST_F(TwoDomains, AThreadLimitIsBadInput) {
  environment["OMP_THREAD_LIMIT"] = "1";
  expect_refusal(shakedown(bench), "OMP_THREAD_LIMIT");
  expect_refusal(run_plan(kMemory), "OMP_THREAD_LIMIT");
}

}  // namespace
}  // namespace shakedown
