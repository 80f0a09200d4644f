#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "acceptance/judge.hpp"
#include "harness/commands/commands.hpp"
#include "harness/controller.hpp"
#include "harness/next_jobs.hpp"
#include "harness/progress.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "platform/interrupt.hpp"
#include "reports/html.hpp"
#include "reports/text.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/results_file.hpp"

namespace shakedown {
namespace {

void show_dry_run(const Plan& plan, const RunDirectory& directory, const Scheduler& scheduler, const Run& run) {
  std::cout << fmt::format("==> {}\n{}", directory.plan().string(), run.plan);
  for (const Job& job : next_jobs(plan, run.nodes, {})) {
    const JobRequest request = job_request(plan, directory, job);
    std::cout << fmt::format("\n==> {}\n{}\n==> on {}, for at most {}\n", directory.script(job.number).string(),
                             scheduler.script(request), job.node, format_quantity(request.walltime.count(), "s"));
    for (const int number : job.steps) {
      const Step& step = plan.step(number);
      const int ranks = placement_of(*step.benchmark, step.arguments, Topology::here()).ranks;
      std::cout << command_line(*step.benchmark, step.arguments, ranks) << '\n';
    }
  }
}

int publish_verdict(const RunDirectory& directory, const Run& run) {
  write_results(directory.results(), run);
  const Judgement judgement = judge(run);
  std::ostringstream page;
  write_html_report(page, run, judgement);
  write_whole(directory.report(), page.str());
  Progress().line("Report: " + directory.report().string());
  write_text_report(std::cout, run, judgement, colour_wanted());
  return exit_status(judgement.verdict);
}

}  // namespace

int run_command(const RunOptions& options) {
  if (under_launcher()) throw InputError("`run` starts its own MPI ranks; start it without mpirun or srun");
  Plan plan = load_plan(options.plan);
  if (options.criteria)
    for (const Criterion& criterion : load_criteria(*options.criteria, all_metrics()))
      plan.criteria.push_back(criterion);
  const std::unique_ptr<Scheduler> scheduler = choose_scheduler(options.scheduler);
  Run run{.name = plan.name,
          .command = options.command,
          .version = SHAKEDOWN_VERSION,
          .plan = plan_to_toml(plan),
          .nodes = scheduler->select_nodes(options.nodes),
          .metrics = planned_metrics(plan),
          .criteria = plan.criteria};
  const RunDirectory directory(options.out ? std::filesystem::path(*options.out) : fresh_run_path(plan.name));
  check_vacant(directory);
  check_plan(plan, Topology::here());
  if (options.dry_run) {
    show_dry_run(plan, directory, *scheduler, run);
    return 0;
  }

  catch_interrupts();
  const Lease lease(directory);
  write_whole(directory.plan(), run.plan);
  Progress().line(
      fmt::format("Running {} on {}, into {}", plan.name, fold_hosts(run.nodes), directory.path().string()));
  control_run(plan, directory, *scheduler, run);
  return publish_verdict(directory, run);
}

}  // namespace shakedown
