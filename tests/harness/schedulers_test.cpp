// The adapters, against stand-ins for their commands. The files in replies/ are excerpts from real OpenPBS and Torque
// servers. The replies of Moab and LSF were written by us, not recorded.
#include <gmock/gmock.h>

#include <cstdlib>

#include "harness/scheduler_checks/figures.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/files.hpp"
#include "platform/shell.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Kind = SchedulerError::Kind;

std::string says(const std::string& text) { return "printf '%s\\n' " + shell_quote(text); }
std::string replays(const std::string& file) { return "/bin/cat " + shell_quote(SHAKEDOWN_REPLIES "/" + file); }
std::string complains(const std::string& text) { return says(text) + " >&2; exit 1"; }

class Adapter : public testing::Test {
 protected:
  // No real command can be found.
  Adapter() {
    for (const std::string tool : {"sh", "env"})
      std::filesystem::create_symlink("/usr/bin/" + tool, scratch.path() / tool);
    setenv("PATH", scratch.path().c_str(), 1);
  }
  ~Adapter() override { setenv("PATH", path_.c_str(), 1); }

  void command(const std::string& name, const std::string& script) const {
    std::filesystem::permissions(scratch.write(name, "#!/bin/sh\n" + script), std::filesystem::perms::owner_all);
  }

  // "ID[ELEMENT] NAME STATE"
  static Words listing(Scheduler& scheduler) {
    Words lines;
    for (const ListedJob& job : scheduler.poll())
      lines.push_back(fmt::format("{}/{} {} {}", job.id, job.element, job.name,
                                  std::array{"waiting", "stuck", "running"}.at(static_cast<std::size_t>(job.state))));
    return lines;
  }

  static std::string kinds(Scheduler& scheduler) {
    std::string text;
    for (const auto& [node, state] : scheduler.nodes())
      text += fmt::format("{} {} ", node,
                          std::array{"up", "reserved", "drained", "down"}.at(static_cast<std::size_t>(state.kind)));
    return text;
  }

  std::optional<Kind> failure_of(Scheduler& scheduler) const try {
    scheduler.submit(request);
    return std::nullopt;
  } catch (const SchedulerError& error) {
    return error.kind;
  }

  const ScratchFolder scratch;
  const JobRequest request{.name = "sd1-1",
                           .nodes = {"n1", "n2"},
                           .settings = {.queue = "q", .account = "a", .directives = {"-extra"}, .cores = 8},
                           .walltime = Seconds(90'061),
                           .script = scratch.write("job.sh", "#BSUB -J sd1-1\n")};

 private:
  std::string path_ = std::getenv("PATH");
};

TEST_F(Adapter, OnlyASystemThatAnswersIsDetectedAndTheThreeQsubsAreToldApart) {
  for (const char* name : {"sinfo", "lsid", "qconf", "qstat", "showq"}) command(name, complains("cannot connect"));
  EXPECT_EQ(detect_batch_system(), std::nullopt);
  const std::string server = says("Server: head\n    server_state = Active");
  command("qstat", "[ $1 = --version ] && echo 'Version: master' >&2 || " + server);
  EXPECT_EQ(detect_batch_system(), "torque");
  command("showq", says("<Data/>"));
  EXPECT_EQ(detect_batch_system(), "moab");
  command("qstat", "[ $1 = --version ] && echo 'pbs_version = 23.06.06' || " + server);
  EXPECT_EQ(detect_batch_system(), "pbs");
  for (const auto& [name, system] : {std::pair{"qconf", "gridengine"}, {"lsid", "lsf"}, {"sinfo", "slurm"}}) {
    command(name, "true");
    EXPECT_EQ(detect_batch_system(), system);
  }
}

TEST_F(Adapter, SlurmIsReadThroughBannersAndFlags) {
  const auto slurm = make_slurm({});
  command("sbatch", says("Welcome!\n2024 allocations are low\n10;cluster\n10:30 is the maintenance"));
  EXPECT_EQ(slurm->submit(request), "10");
  command("sbatch", says("Welcome!"));
  EXPECT_EQ(failure_of(*slurm), Kind::unanswered);
  command("sbatch", complains("QOSMaxWallDurationPerJobLimit\nJob violates accounting/QOS policy (job submit limit)"));
  EXPECT_EQ(failure_of(*slurm), Kind::refused);
  command("squeue",
          says("banner\n1|N/A|PENDING|ReqNodeNotAvail|a\n2|7|PENDING|JobHeldAdmin|b\n3|N/A|COMPLETING|None|c|d"));
  EXPECT_THAT(listing(*slurm), ElementsAre("1/0 a waiting", "2/7 b stuck", "3/0 c|d running"));
  command("sinfo", says("a|idle+drain|2|p*|x\nb|idle+cloud+powered_down|2|p*|none\nc|down+not_responding|2|p*|x\n"
                        "d|allocated+not_responding|2|p*|none\ne|idle+maintenance|2|p*|none"));
  EXPECT_EQ(kinds(*slurm), "a drained b up c down d drained e reserved ");
}

TEST_F(Adapter, SlurmDescribesItsNodesSwitchesAndLimits) {
  const auto slurm = make_slurm({});
  command("sinfo",
          says("a|64|512000|gpu*|gpu:a100:4(S:0-1,2),gpu:t4:1,mps:100\na|64|512000|debug|gpu:4\nb|8|1|p|(null)"));
  command("scontrol", says("SwitchName=leaf Level=0 LinkSpeed=1 Nodes=a\n"
                           "SwitchName=top Level=1 LinkSpeed=1 Nodes=a,b Switches=leaf"));
  EXPECT_EQ(slurm->declared().at("a"), (Facts{{"scheduler.cores", "64"},
                                              {"scheduler.gpus", "5"},
                                              {"scheduler.memory", "536870912000"},
                                              {"scheduler.queue", "gpu"},
                                              {"switch", "leaf"}}));
  EXPECT_EQ(slurm->declared().at("b"),
            (Facts{{"scheduler.cores", "8"}, {"scheduler.gpus", "0"}, {"scheduler.queue", "p"}}));
  command("sinfo", says("long|2-00:00:00\ndebug*|30:00\nall|infinite"));
  EXPECT_EQ(slurm->queue_limits(),
            (std::map<std::string, Seconds>{{"", Seconds(1800)}, {"debug", Seconds(1800)}, {"long", Seconds(172800)}}));
}

TEST_F(Adapter, OpenPbs) {
  const auto pbs = make_pbs({});
  EXPECT_THAT(
      pbs->script(request),
      AllOf(HasSubstr(
                "#PBS -l select=1:host=n1:ncpus=8:mpiprocs=8+1:host=n2:ncpus=8:mpiprocs=8 -l place=scatter:exclhost\n"),
            HasSubstr("walltime=25:01:01\n"), HasSubstr("#PBS -q q\n#PBS -A a\n"), HasSubstr("#PBS -extra\n")));
  command("qsub", says("0.head"));
  EXPECT_EQ(pbs->submit(request), "0.head");
  command("qstat", replays("pbs-jobs.txt"));
  EXPECT_THAT(listing(*pbs),
              ElementsAre("7.head/0 sd1-1 running", "8.head/0 sd1-2 waiting", "9.head/0 sd1-3 stuck",
                          "10[].head/1 sd1-4 running", "10[].head/2 sd1-4 waiting", "11.head/0 sd1-5 running"));
  command("qstat", replays("pbs-history.txt"));
  EXPECT_EQ(pbs->accounts("11.head").at(0).text, "exit status -29, over its walltime");
  command("pbsnodes", replays("pbs-nodes.txt"));
  EXPECT_EQ(kinds(*pbs), "n1 up n2 up n3 up n4 drained ");
  EXPECT_EQ(pbs->nodes().at("n4").note, "bad DIMM");
}

TEST_F(Adapter, Torque) {
  const auto torque = make_torque({});
  EXPECT_THAT(torque->script(request), HasSubstr("#PBS -l nodes=n1:ppn=8+n2:ppn=8\n#PBS -n\n"));
  command("qstat", replays("torque-jobs.xml"));
  EXPECT_THAT(listing(*torque),
              ElementsAre("13.head/0 sd1-1 waiting", "14.head/0 sd1-2 running", "15.head/0 sd1-3 stuck"));
  EXPECT_TRUE(torque->accounts("0.head").at(0).succeeded);
  command("qstat", "true");
  EXPECT_THAT(listing(*torque), IsEmpty());
  command("qstat", says("<Data><Job><Job_Id>13.head</Job_Id>"));
  EXPECT_THROW(torque->poll(), SchedulerError);
  command("pbsnodes", replays("torque-nodes.xml"));
  EXPECT_EQ(kinds(*torque), "n1 up n2 up n3 up n4 drained ");
}

TEST_F(Adapter, MoabKnowsWhichQueuedJobsWillNeverStart) {
  const auto moab = make_moab({});
  EXPECT_THAT(moab->script(request), HasSubstr("#PBS -l naccesspolicy=singlejob\n"));
  command("qstat", replays("torque-jobs.xml"));
  for (const auto& [queue, state, seen] : {std::tuple{"eligible", "Idle", "waiting"},
                                           {"blocked", "Idle", "waiting"},
                                           {"blocked", "Deferred", "stuck"},
                                           {"blocked", "BatchHold", "stuck"}}) {
    command("showq", says(fmt::format(R"(<Data><Object>queue</Object><queue count="1" option="{}">)"
                                      R"(<job JobID="13" DRMJID="13.head.site" State="{}"></job></queue></Data>)",
                                      queue, state)));
    EXPECT_EQ(listing(*moab).at(0), std::string("13.head/0 sd1-1 ") + seen) << state;
  }
}

TEST_F(Adapter, Lsf) {
  const auto lsf = make_lsf({});
  EXPECT_THAT(lsf->script(request),
              AllOf(HasSubstr(R"(#BSUB -x -m "n1 n2" -n 16 -R "span[ptile=8]")"), HasSubstr("#BSUB -W 1502\n")));
  command("bsub", "read -r line && [ \"$line\" = '#BSUB -J sd1-1' ] && " + says("Job <7> is submitted to queue <q>."));
  EXPECT_EQ(lsf->submit(request), "7");
  command("bsub", complains("User <me>: Pending job threshold reached. Job not submitted."));
  EXPECT_EQ(failure_of(*lsf), Kind::full);
  command("bjobs", says("7|0|PEND|a|New job is waiting\n8|3|RUN|b[3]|-\n9|0|PSUSP|c|-\n10|0|UNKWN|d|-\n11|0|DONE|e|-"));
  EXPECT_THAT(listing(*lsf), ElementsAre("7/0 a waiting", "8/3 b running", "9/0 c stuck", "10/0 d running"));
  command("bjobs", complains("No unfinished job found"));
  EXPECT_THAT(listing(*lsf), IsEmpty());
  command("bjobs", complains("LSF is down. Please wait ..."));
  EXPECT_THROW(lsf->poll(), SchedulerError);
  command("bhosts", says("HOST_NAME STATUS JL/U MAX NJOBS RUN SSUSP USUSP RSV\na closed_Full - 8 8 8 0 0 0\n"
                         "b closed_Adm - 8 0 0 0 0 0\nc unavail - 8 0 0 0 0 0"));
  EXPECT_EQ(kinds(*lsf), "a up b drained c down ");
  command("bkill", R"([ "$*" = '-r 10' ])");
  EXPECT_NO_THROW(lsf->cancel("10", true));
}

TEST(SchedulerChecks, EachFaultOfAnElementIsCountedAndABusyQueueIsNone) {
  const auto summary = [](const std::vector<Fate>& fates) {
    Words lines;
    for (const Figure& figure : array_figures({100, 1000, fates}, false))
      lines.push_back(fmt::format("{} {}", to_string(figure.verification.outcome),
                                  figure.samples.empty() ? -1 : figure.samples[0].value));
    return lines;
  };
  const Fate good{.starts = {102}, .runs = 1, .finished = true};
  const Fate twice{.starts = {101, 103}, .runs = 2, .finished = true};
  const Fate cut{.starts = {108}, .runs = 1};
  const Fate hung{.starts = {108}, .runs = 1, .left = ListedJob{.state = ListedJob::State::running}};
  EXPECT_THAT(summary({good, twice, cut, hung, {}, {}, {}, {.left = ListedJob{.state = ListedJob::State::stuck}}}),
              ElementsAre("error 3", "error 1", "error 1", "error 2", "ok 0.5", "ok 1"));
  EXPECT_THAT(summary({good, {.left = ListedJob{}}}),
              ElementsAre("ok 0", "ok 0", "ok 0", "ok 0", "not_run -1", "not_run -1"));
  EXPECT_EQ(array_figures({100, 1000, {{}, {}}}, true).front().verification.outcome, Outcome::not_run);
}

TEST(SchedulerChecks, ALimitThatIsNotEnforcedAndFalseAccountsAreErrors) {
  const Fate whole{.starts = {0},
                   .runs = 1,
                   .last_word = 240,
                   .finished = true,
                   .account = Account{.succeeded = true, .seconds = 20}};
  EXPECT_EQ(walltime_figure(whole, Seconds(60)).verification.outcome, Outcome::error);
  EXPECT_EQ(memory_figure(whole).verification.outcome, Outcome::error);
  EXPECT_EQ(accounting_figure(whole).verification.outcome, Outcome::error);
  EXPECT_EQ(memory_figure({}).verification.outcome, Outcome::not_run);
}

}  // namespace
}  // namespace shakedown
