#include "harness/scheduler_checks/benchmark.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/plan.hpp"
#include "harness/scheduler_checks/figures.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/interrupt.hpp"

namespace shakedown {
namespace {

constexpr int kMostHarmlessElements = 100;
constexpr int kLimitMebibytes = 64;
// Schedulers look at their limits every minute or so, and give a job more time after the first signal.
constexpr int kOverrunSeconds = 180;

const ChoiceParameter kCheck({.name = "check",
                              .help = "what to test; the last two break a limit on purpose",
                              .default_value = "array",
                              .choices = {"array", "accounting", "walltime", "memory"}});
const IntegerParameter kElements(
    {.name = "elements", .help = "of the array", .default_value = "10", .min = 2, .max = 10'000});
const ChoiceParameter kOutput({.name = "output",
                               .help = "whether each element writes a file on the shared filesystem",
                               .default_value = "shared",
                               .choices = {"shared", "none"}});
const DurationParameter kLimit(
    {.name = "limit", .help = "the walltime to overrun", .default_value = "1m", .min = 1, .max = 3600});
const PathParameter kPath({.name = "path",
                           .help = "a directory that the nodes mount (default: the run's, or the working directory)"});
const PathParameter kSite({.name = "site",
                           .help = "a plan whose [scheduler] table is to be used (default: the run's)"});

Site site_of(const Arguments& arguments) {
  const auto file = arguments.find(kSite);
  Site site = file ? load_site(*file) : Site();
  if (site.scheduler.empty()) site.scheduler = detect_batch_system().value_or("local");
  check_testable(site);
  return site;
}

Trial trial_of(const Arguments& arguments) {
  const std::string check = arguments.get(kCheck);
  Trial trial{.wait = arguments.get(kWait)};
  if (check == "array") {
    trial.elements = static_cast<int>(arguments.get(kElements));
    trial.writes = arguments.get(kOutput) == "shared";
    trial.wants_accounts = !trial.writes;
  } else if (check == "accounting") {
    trial.work = "sleep 15";
    trial.wants_accounts = true;
  } else if (check == "walltime") {
    trial.walltime = arguments.get(kLimit);
    trial.work = fmt::format("for _ in $(seq {}); do sleep 1; say alive; done",
                             std::ceil(trial.walltime.count()) + kOverrunSeconds);
  } else {
    trial.memory_mebibytes = kLimitMebibytes;
    // dd fills its buffer, and keeps it for as long as nobody reads.
    trial.work = fmt::format(
        "dd if=/dev/zero bs={}M count=1 2>/dev/null | {{ head -c 1 | od | grep -q 1 && sleep {} && "
        "[ \"$(wc -c)\" -gt {} ]; }} || exit 1",
        4 * kLimitMebibytes, kOverrunSeconds / 2, (3 * kLimitMebibytes) << 20);
  }
  return trial;
}

std::vector<Figure> figures_of(const Arguments& arguments, const Site& site) try {
  const std::string check = arguments.get(kCheck);
  const Trial trial = trial_of(arguments);
  const TrialResult result =
      run_trial(trial, *make_scheduler(site), site, arguments.find(kPath).value_or(std::filesystem::current_path()));
  if (check == "array") return array_figures(result, !trial.writes);
  if (check == "accounting") return {accounting_figure(result.fates.front())};
  return {check == "walltime" ? walltime_figure(result.fates.front(), trial.walltime)
                              : memory_figure(result.fates.front())};
} catch (const SchedulerError& error) {
  std::vector<Figure> figures;
  for (const Metric& metric : scheduler_metrics(arguments.get(kCheck)))
    figures.push_back({.metric = metric.name, .verification = {Outcome::not_run, error.what()}});
  return figures;
}

void run(Context& context) {
  const Site site = site_of(context.arguments());
  // Its jobs must be removed, however it ends.
  catch_interrupts();
  context.progress("waiting for " + site.scheduler);
  std::vector<Figure> figures = figures_of(context.arguments(), site);
  if (interrupted()) throw std::runtime_error("the test was interrupted");
  for (Figure& figure : figures) {
    figure.provenance["scheduler"] = site.scheduler;
    if (context.get(kCheck) == "array")
      figure.parameters = {{"elements", std::to_string(context.get(kElements))}, {"output", context.get(kOutput)}};
  }
  context.record_all(figures);
}

void check(const Arguments& arguments, const Resources& resources) {
  if (resources.ranks > 1) throw InputError("start the test of the scheduler without mpirun");
  if (const auto path = arguments.find(kPath); path && !std::filesystem::is_directory(*path))
    throw InputError("path: {} is not a directory", path->string());
}

Words owes(const Arguments& arguments) {
  Words names;
  for (const Metric& metric : scheduler_metrics(arguments.get(kCheck))) names.push_back(metric.name);
  return names;
}

std::vector<std::string> hazards(const Arguments& arguments) {
  const std::string check = arguments.get(kCheck);
  if (check == "array" && arguments.get(kElements) > kMostHarmlessElements)
    return {fmt::format("submits {} jobs at once", arguments.get(kElements))};
  if (check == "walltime" || check == "memory") return {fmt::format("breaks a job's {} limit on purpose", check)};
  return {};
}

}  // namespace

void check_testable(const Site& site) {
  if (!is_batch_system(site.scheduler))
    throw InputError(
        "the scheduler benchmark needs Slurm, PBS, Torque, Grid Engine or LSF, and the scheduler here is \"{}\"",
        site.scheduler);
}

Benchmark scheduler_benchmark() {
  return {.name = "scheduler",
          .help = "whether the batch system runs every job once, enforces its limits and keeps true accounts",
          .parameters = {kCheck, kElements, kOutput, kLimit, kWait, kPath, kSite},
          .metrics = scheduler_metrics(),
          .scope = Scope::controller,
          .check = check,
          .owes = owes,
          .hazards = hazards,
          .run = run};
}

}  // namespace shakedown
