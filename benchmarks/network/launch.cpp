// How long a small MPI job takes to start, and whether several can run on a node at once. An adapter with few hardware
// contexts, as with PSM, may give them all to the first job.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "benchmarks/context.hpp"
#include "benchmarks/network/list.hpp"
#include "platform/clock.hpp"
#include "platform/input_error.hpp"
#include "platform/mpi_environment.hpp"
#include "platform/mpi_launcher.hpp"
#include "platform/process.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kReady = "shakedown: the job is running";
constexpr int kRanksInJob = 2;
constexpr int kTimedStarts = 3;
constexpr Seconds kPoll(0.002);

const IntegerParameter kJobs(
    {.name = "jobs", .help = "the jobs of two ranks that run at once", .default_value = "4", .min = 2, .max = 256});
const TextParameter kLauncher({.name = "launcher",
                               .help = "the program that starts them, given -n 2",
                               .default_value = "mpirun"});
const DurationParameter kStartLimit({.name = "patience",
                                     .help = "the longest that a job may take to start",
                                     .default_value = "60",
                                     .min = 0.1,
                                     .max = 3600});
const PathParameter kHold({.name = "hold", .help = "be one of those jobs, and stay until this pipe is closed"});

const Metric kStartUp{.name = "launch.start_up",
                      .unit = "s",
                      .better = Better::lower,
                      .subsystem = "network",
                      .least_gap = 2,
                      .help = "from the launcher's start until two ranks on one node have communicated"};
const Metric kAtOnce{
    .name = "launch.jobs_at_once", .subsystem = "network", .help = "the small MPI jobs that ran on the node together"};

// A job that stays until it is released. It reads a pipe of ours to its end, so it also ends if we are killed.
class HeldJob {
 public:
  explicit HeldJob(const Arguments& arguments) : process_(command(arguments)) {}

  // False if it ended or took too long.
  bool await_start(Seconds limit) {
    while (output_.find(kReady) == std::string::npos) {
      ending_ = process_.wait_for(kPoll);
      if (ending_ || age() > limit) return false;
    }
    return true;
  }
  Seconds age() const { return Clock::now() - start_; }
  bool is_running() { return !(ending_ = process_.wait_for({})); }

  void release() { hold_.writer = Descriptor(); }
  void await_end(Seconds limit) { process_.wait_for(limit); }

  // Why it is not running.
  std::string failure() const {
    std::string said = output_;
    std::erase(said, '\r');
    for (std::size_t rule = said.find("-----"); rule != std::string::npos; rule = said.find("-----"))
      said.erase(rule, said.find_first_not_of('-', rule) - rule);
    std::ranges::replace(said, '\n', ' ');
    said = printable(clipped(trimmed(said), 300));
    return fmt::format("{}{}{}",
                       ending_ ? ending_->describe() : "had not started after " + format_quantity(age().count(), "s"),
                       said.empty() ? "" : ": ", said);
  }

 private:
  Command command(const Arguments& arguments) {
    const auto keep = [this](std::string_view text) { output_ += output_.size() < (1U << 20U) ? text : ""; };
    Command job{
        .arguments = {resolve_launcher(arguments.get(kLauncher)), "-n", std::to_string(kRanksInJob), this_program(),
                      "bench", "launch", "--hold", fmt::format("/proc/{}/fd/{}", getpid(), hold_.reader.get())},
        .environment = kLauncherEnvironment,
        .on_output = keep,
        .on_error = keep};
    job.environment.insert(kThisNodeOnly.begin(), kThisNodeOnly.end());
    return job;
  }

  Pipe hold_;
  std::string output_;
  std::optional<Ending> ending_;
  Clock::time_point start_ = Clock::now();
  Process process_;
};

void be_held(const Context& context, const std::filesystem::path& hold) {
  const Descriptor pipe(hold, O_RDONLY);
  const int ranks = static_cast<int>(context.ranks().sum(1));
  if (ranks != kRanksInJob)
    throw InputError("MPI counts {} ranks and not {}; the launcher probably belongs to another MPI library", ranks,
                     kRanksInJob);
  if (context.ranks().rank() == 0)
    Descriptor(dup(STDOUT_FILENO), "standard output").write_all(fmt::format("{}\n", kReady));
  pipe.read_all();
  for (const Metric& metric : {kStartUp, kAtOnce})
    context.record({.metric = metric.name, .samples = single_sample(1), .verification = Verification::passed()});
}

Figure time_starts(const Context& context) try {
  Figure figure{.metric = kStartUp.name, .verification = Verification::passed()};
  for (int start = 0; start < kTimedStarts; ++start) {
    HeldJob job(context.arguments());
    // A launcher that does not work is a fault of the site's set-up, and says nothing of the node.
    if (!job.await_start(context.get(kStartLimit)))
      return {.metric = kStartUp.name, .verification = Verification::unknown("a single MPI job " + job.failure())};
    figure.samples.push_back({calendar_time(), job.age().count()});
    job.release();
    job.await_end(context.get(kStartLimit));
  }
  return figure;
} catch (const std::system_error& error) {
  return {.metric = kStartUp.name, .verification = Verification::unknown(error.what())};
}

// One after the other: Open MPI's launchers can trip over each other's temporary directory if they start together.
Figure run_together(const Context& context) {
  std::deque<HeldJob> jobs;
  while (std::ssize(jobs) < context.get(kJobs))
    if (!jobs.emplace_back(context.arguments()).await_start(context.get(kStartLimit))) break;
  const auto failed =
      std::ranges::find_if(jobs, [](HeldJob& job) { return !job.await_start({}) || !job.is_running(); });
  Figure figure{.metric = kAtOnce.name, .verification = Verification::passed()};
  figure.samples = single_sample(static_cast<double>(std::ssize(jobs) - (failed == jobs.end() ? 0 : 1)));
  if (failed != jobs.end())
    figure.verification = Verification::fault(
        "exhausted_contexts",
        fmt::format(
            "one MPI job runs by itself, but of {} at once, job {} {}. The adapter may have run out of contexts: "
            "with PSM, limit each job's by PSM_SHAREDCONTEXTS_MAX or PSM2_MAX_CONTEXTS_PER_JOB",
            jobs.size(), failed - jobs.begin() + 1, failed->failure()));
  for (HeldJob& job : jobs) job.release();
  for (HeldJob& job : jobs) job.await_end(failed == jobs.end() ? context.get(kStartLimit) : Seconds(1));
  return figure;
}

void run(Context& context) {
  if (const auto hold = context.find(kHold)) {
    be_held(context, *hold);
    return;
  }
  context.topology().unpin_this_thread();
  const Figure starts = time_starts(context);
  context.record(starts);
  context.record(starts.verification.ok() ? run_together(context)
                                          : Figure{.metric = kAtOnce.name, .verification = starts.verification});
}

void check(const Arguments& arguments, const Resources& resources) {
  if (resources.ranks > 1 && !arguments.find(kHold))
    throw InputError("launch starts MPI jobs itself; run it as `shakedown bench launch`, with no launcher");
}

}  // namespace

Benchmark launch_benchmark() {
  return {.name = "launch",
          .help = "the time that MPI takes to start, and several small MPI jobs at once",
          .parameters = {kJobs, kLauncher, kStartLimit, kHold},
          .metrics = {kStartUp, kAtOnce},
          .single_threaded = true,
          .check = check,
          .run = run};
}

}  // namespace shakedown
