#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "harness/commands/commands.hpp"
#include "harness/job_request.hpp"
#include "harness/next_jobs.hpp"
#include "harness/progress.hpp"
#include "harness/scheduler_checks/benchmark.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/see_through.hpp"
#include "harness/selection.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

Plan plan_of(const RunOptions& options) {
  Plan plan = load_plan(options.plan);
  if (options.site) plan.site = load_site(*options.site);
  if (options.criteria)
    for (const Criterion& criterion : load_criteria(*options.criteria, all_metrics()))
      plan.criteria.push_back(criterion);
  Site& site = plan.site;
  site.scheduler = options.scheduler ? *options.scheduler : choose_scheduler(site.scheduler);
  site.nodes = options.nodes.value_or(site.nodes);
  return plan;
}

// A login node is not like the nodes, so what it would refuse is only a warning there.
void check_steps(const Plan& plan) {
  for (const Step& step : plan.steps) {
    if (step.scope == Scope::controller) {
      at_place(step.place, [&] { check_testable(plan.site); });
      continue;
    }
    try {
      check_step(step, Topology::here());
    } catch (const InputError& error) {
      if (plan.site.scheduler == "local") throw;
      Progress().line(fmt::format("Warning: a node like this host would not run {}", error.what()));
    }
  }
}

// The jobs of a run in which nothing goes wrong.
void show_dry_run(const RunFiles& files, Scheduler& scheduler, const NodeStates& states) try {
  const Plan& plan = files.plan;
  std::string text = fmt::format("==> {}\n{}", files.directory.plan().string(), plan_to_toml(plan));
  double node_hours = 0;
  for (std::vector<Job> due; !(due = next_jobs(plan, files.journal)).empty();) {
    for (const Job& job : due) {
      const JobRequest request = job_request(files, job, states);
      const bool on_nodes = job.scope != Scope::controller;
      text += fmt::format("\n==> {}, on {}, for at most {}\n{}", files.directory.script(job.number).string(),
                          fold_hosts(job.nodes), format_quantity(request.walltime.count(), "s"),
                          on_nodes ? scheduler.script(request) : make_local(plan.site)->script(request));
      if (on_nodes) node_hours += request.walltime.count() / 3600 * static_cast<double>(job.nodes.size());
      files.journal.submit(job);
      files.journal.conclude(job.number, {.segments = 1, .settled = job.steps});
    }
  }
  text += "\n==> steps\n";
  for (int number = 0; const Step& step : plan.steps) {
    text += fmt::format("{}: {}\n", ++number, command_line(*step.benchmark, step.arguments, 1));
    if (const std::string risk = step.scope == Scope::controller ? risk_of(step.arguments) : ""; !risk.empty())
      text += fmt::format("   This can disturb other users: it {}\n", risk);
  }
  std::cout << text
            << fmt::format(
                   "\nJobs: {}. Node-hours: at most {:.1f}, if every step ran to its time-out. Retests come on top.\n",
                   files.journal.jobs().size(), node_hours);
} catch (const SchedulerError& error) {
  throw InputError("{}", error.what());
}

}  // namespace

int run_command(const RunOptions& options) {
  if (under_launcher()) throw InputError("`run` starts its own MPI ranks; start it without mpirun or srun");
  Plan plan = plan_of(options);
  Site& site = plan.site;
  const std::unique_ptr<Scheduler> scheduler = make_scheduler(site);
  const NodeStates states = require_nodes(*scheduler);
  const bool on_nodes = std::ranges::count(plan.steps, Scope::controller, &Step::scope) < std::ssize(plan.steps);
  const Words nodes = on_nodes ? select_nodes(site, states, site.nodes) : Words{kSchedulerNode};
  site.nodes = on_nodes && site.scheduler != "local" ? fold_hosts(nodes) : "";
  if (site.classes.empty() && site.jobs.queue.empty())
    for (const NodeClass& node_class : classes_by_queue(site, states)) site.add_class(node_class);
  const RunDirectory directory(options.out ? std::filesystem::path(*options.out)
                                           : fresh_run_path(site.results.empty() ? "runs" : site.results, plan.name));
  check_vacant(directory);
  check_plan(plan);
  check_steps(plan);
  if (plan.needs_criteria && plan.criteria.empty())
    Progress().line(
        "No criterion judges speed, so the verdict can be no better than incomplete. Give --criteria FILE, "
        "now or to `shakedown judge` afterwards.");
  if (options.dry_run) {
    Journal journal;
    journal.start(plan.name, options.command, nodes);
    show_dry_run({plan, directory, journal}, *scheduler, states);
    return 0;
  }

  Lease lease(directory);
  // A whole run may have come and gone since the directory was seen to be vacant.
  check_vacant(directory);
  write_whole(directory.plan(), plan_to_toml(plan));
  Journal journal(directory.journal());
  journal.start(plan.name, options.command, nodes);
  Progress().line(fmt::format("Running {} on {}{}, into {}", plan.name, fold_hosts(nodes),
                              site.scheduler == "local" ? "" : " through " + site.scheduler,
                              directory.path().string()));
  return see_run_through({plan, directory, journal}, *scheduler, lease, options.detach);
}

}  // namespace shakedown
