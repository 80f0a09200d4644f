#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "acceptance/outliers.hpp"
#include "harness/commands/commands.hpp"
#include "harness/commands/earlier_runs.hpp"
#include "harness/duration.hpp"
#include "harness/job_request.hpp"
#include "harness/next_jobs.hpp"
#include "harness/progress.hpp"
#include "harness/rotation.hpp"
#include "harness/scheduler_checks/benchmark.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/see_through.hpp"
#include "harness/selection.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/results_file.hpp"

namespace shakedown {
namespace {

Plan plan_of(const RunOptions& options) {
  Plan plan = load_plan(options.plan);
  if (options.site) {
    // How nodes take turns belongs to the plan as much as to the site.
    const Site own = std::exchange(plan.site, load_site(*options.site));
    if (plan.site.select.empty()) plan.site.select = own.select;
    if (plan.site.max_nodes == 0) plan.site.max_nodes = own.max_nodes;
    if (plan.site.untested_after == Seconds{}) plan.site.untested_after = own.untested_after;
  }
  if (options.duration) at_place("--duration", [&] { set_duration(plan, parse_duration(*options.duration)); });
  if (options.criteria) plan.contract.add(load_contract(*options.criteria, known_metrics(plan)));
  Site& site = plan.site;
  site.scheduler = options.scheduler ? *options.scheduler : choose_scheduler(site.scheduler);
  site.nodes = options.nodes.value_or(site.nodes);
  return plan;
}

// A login node is not like the nodes, so what it would refuse is only a warning there.
void check_steps(const Plan& plan) {
  for (const Step& step : plan.steps) {
    if (step.benchmark->scope == Scope::controller) {
      at_place(step.place, [&] { check_testable(plan.site); });
      continue;
    }
    try {
      check_step(step, Topology::here());
    } catch (const InputError& error) {
      if (plan.site.scheduler == "local" || step.scope == Scope::controller) throw;
      Progress().line(fmt::format("Warning: a node like this host would not run {}", error.what()));
    }
  }
}

void warn_of_unjudged(const Plan& plan, Words nodes) {
  std::map<std::string, std::size_t> sizes;
  for (const std::string& node : nodes) ++sizes[plan.site.class_of(node)];
  std::erase_if(nodes, [&](const std::string& node) {
    const std::string node_class = plan.site.class_of(node);
    return sizes[node_class] >= kFewestPeers || std::ranges::any_of(plan.contract.criteria, [&](const Criterion& one) {
             return judges_speed(one) && (one.node_class.empty() || one.node_class == node_class);
           });
  });
  if (!nodes.empty())
    Progress().line(fmt::format(
        "Nothing judges the speed of {}, so the verdict can be no better than incomplete. That takes {} like nodes, "
        "--criteria FILE or --baseline DIR; the last two can also be given to `shakedown judge` afterwards.",
        fold_hosts(nodes), kFewestPeers));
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
    for (const std::string& hazard : step.benchmark->hazards ? step.benchmark->hazards(step.arguments) : Words{})
      text += fmt::format("   This can disturb other users: it {}\n", hazard);
  }
  if (const double hours = plan.stability.duration.count() / 3600; hours > 0) {
    text +=
        fmt::format("\nThe stability phase then keeps all nodes busy for {}.\n", format_quantity(3600 * hours, "s"));
    node_hours += hours * static_cast<double>(files.journal.nodes().size());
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
  const std::filesystem::path folder = site.results.empty() ? "runs" : site.results;
  const auto [nodes, overdue] =
      on_nodes ? rotate(site, states, select_nodes(site, states, site.nodes),
                        options.out ? std::filesystem::absolute(*options.out + "/..").lexically_normal() : folder)
               : Rotation{{kSchedulerNode}};
  const std::string untested = "not tested for over " + format_quantity(site.untested_after.count(), "s");
  if (!overdue.empty()) Progress().line(fmt::format("{}: {}", fold_hosts(overdue), untested));
  if (nodes.empty()) throw std::runtime_error("no node is idle, so nothing was measured");
  site.nodes = on_nodes && site.scheduler != "local" ? fold_hosts(nodes) : "";
  if (site.classes.empty() && site.jobs.queue.empty())
    for (const NodeClass& node_class : classes_by_queue(site, states)) site.add_class(node_class);
  learn_walltime_limits(site, *scheduler);
  fit_to_limits(plan);
  const RunDirectory directory(options.out ? std::filesystem::path(*options.out) : fresh_run_path(folder, plan.name));
  check_vacant(directory);
  check_plan(plan);
  check_steps(plan);
  const Run earlier{.baseline = options.baseline.empty() ? Baseline{} : at_place("--baseline", [&] {
                      return load_baseline(options.baseline);
                    })};
  if (plan.needs_criteria && options.baseline.empty()) warn_of_unjudged(plan, nodes);
  if (options.dry_run) {
    Journal journal;
    journal.start(plan.name, options.command, nodes);
    show_dry_run({plan, directory, journal}, *scheduler, states);
    return 0;
  }

  Lease lease(directory);
  // A whole run may have come and gone since the directory was seen to be vacant.
  check_vacant(directory);
  std::filesystem::remove(directory.baseline());
  if (!options.baseline.empty()) write_results(directory.baseline(), earlier);
  write_whole(directory.plan(), plan_to_toml(plan));
  Journal journal(directory.journal());
  journal.start(plan.name, options.command, nodes);
  record_declared(journal, *scheduler, nodes);
  if (!overdue.empty()) journal.remark("untested", overdue, untested);
  Progress().line(fmt::format("Running {} on {}{}, into {}", plan.name, fold_hosts(nodes),
                              site.scheduler == "local" ? "" : " through " + site.scheduler,
                              directory.path().string()));
  return see_run_through({plan, directory, journal}, *scheduler, lease, options.detach);
}

}  // namespace shakedown
