// The commands for a run that has been started: status, resume and cancel.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <thread>

#include "harness/commands/commands.hpp"
#include "harness/commands/review.hpp"
#include "harness/next_jobs.hpp"
#include "harness/progress.hpp"
#include "harness/run_table.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/see_through.hpp"
#include "harness/selection.hpp"
#include "harness/stability/account.hpp"
#include "harness/standings.hpp"
#include "platform/files.hpp"
#include "platform/shell.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostReasons = 10;

Plan plan_of(const RunDirectory& directory) {
  if (std::error_code unreadable; !std::filesystem::exists(directory.journal(), unreadable))
    throw InputError("no run has been started in {}: it has no journal.jsonl", directory.path().string());
  return load_plan(directory.plan());
}

// Whether a node that could take part now has missed a stability phase that is over.
bool missed_stability(const Plan& plan, const Journal& reopened) {
  if (reopened.stability().ended == 0) return false;
  std::set<std::string> fit;
  for (const Standing& standing : standings(plan, reopened))
    if (standing.unfit_for_stability().empty()) fit.insert(standing.node);
  return std::ranges::any_of(short_of_stability(plan, reopened), [&](const Shortfall& one) {
    return one.outcome == Outcome::not_run && fit.contains(one.node);
  });
}

bool has_work(const Plan& plan, const Journal& journal) {
  Journal trial = journal.in_memory();
  trial.reopen();
  return !next_jobs(plan, trial).empty() || missed_stability(plan, trial) ||
         (plan.stability.duration > Seconds{} && trial.stability().ended == 0);
}

Words new_nodes(const Plan& plan, const Journal& journal, Scheduler& scheduler, const std::string& list) {
  const std::set<std::string> old(journal.nodes().begin(), journal.nodes().end());
  Words nodes = select_nodes(plan.site, require_nodes(scheduler), list);
  std::erase_if(nodes, [&](const std::string& node) { return old.contains(node); });
  return nodes;
}

Words repaired_nodes(const Plan& plan, const Journal& journal, const std::string& list) {
  std::map<std::string, Standing> known;
  for (Standing& standing : standings(plan, journal)) known[short_host(standing.node)] = std::move(standing);
  Words nodes = at_place("--repaired", [&] { return expand_hosts(list); });
  for (std::string& node : nodes) {
    const auto found = known.find(short_host(node));
    if (found == known.end()) throw InputError("--repaired: {} is not in this run; add it with --nodes", node);
    if (found->second.busy) throw InputError("--repaired: {} still has a job; resume or cancel the run first", node);
    node = found->second.node;
  }
  return nodes;
}

// Why jobs wait, and which run, by name. Jobs that have no queue are taken to run.
std::map<std::string, ListedJob> listing_of(const Site& site) try {
  std::map<std::string, ListedJob> listing;
  if (site.scheduler == "allocation") return listing;
  for (const ListedJob& job : make_scheduler(site)->poll()) listing[job.name] = job;
  return listing;
} catch (const SchedulerError& error) {
  Progress().line(fmt::format("No answer from the scheduler: {}", error.what()));
  return {};
}

void print_groups(const std::map<std::string, Words>& nodes_by_remark) {
  std::size_t shown = 0;
  for (const auto& [remark, nodes] : nodes_by_remark)
    if (++shown <= kMostReasons) std::cout << printable(fmt::format("{}: {}", fold_hosts(nodes), remark)) << '\n';
  if (shown > kMostReasons) std::cout << fmt::format("... and {} more\n", shown - kMostReasons);
}

}  // namespace

int status_command(const std::string& run) {
  const RunDirectory directory(run);
  const Plan plan = plan_of(directory);
  const std::optional<std::string> holder = lease_holder(directory);
  const Journal journal(directory.journal());
  std::string state = fmt::format("no controller is at work; carry on with `shakedown resume {}`", shell_quote(run));
  if (holder) state = "controlled by " + *holder;
  if (journal.finished())
    state =
        fmt::format("{}; see `shakedown report {}`", journal.cancelled() ? "cancelled" : "finished", shell_quote(run));
  std::cout << printable(fmt::format("{} on {}: {}", journal.plan_name(), fold_hosts(journal.nodes()), state)) << '\n';

  const auto listing = journal.finished() ? std::map<std::string, ListedJob>{} : listing_of(plan.site);
  if (const StabilityLog& log = journal.stability(); log.going())
    std::cout << fmt::format("Stability: {} of {}\n", format_quantity(log.watched(journal.last_watched()), "s"),
                             format_quantity(plan.stability.duration.count(), "s"));
  std::map<std::string, Words> remarks;
  std::cout << run_table(journal, next_jobs(plan, journal), [&](const Job& job) {
    const auto listed = listing.find(journal.job_name(job.number));
    if (listed == listing.end()) return std::filesystem::exists(directory.claim(job.number));
    if (listed->second.state == ListedJob::State::running) return true;
    std::ranges::copy(job.nodes, std::back_inserter(remarks["waiting: " + listed->second.reason]));
    return false;
  });
  for (const Standing& standing : standings(plan, journal)) {
    if (standing.has_failed())
      remarks["failed"].push_back(standing.node);
    else if (!standing.absence.empty())
      remarks["not measured: " + standing.absence].push_back(standing.node);
  }
  print_groups(remarks);
  return 0;
}

int resume_command(const ResumeOptions& options) {
  if (options.repaired.has_value() != options.note.has_value())
    throw InputError("--repaired and --note go together: the note records what was repaired");
  const RunDirectory directory(options.run);
  const Plan plan = plan_of(directory);
  const std::unique_ptr<Scheduler> scheduler = make_scheduler(plan.site);
  Lease lease(directory);
  Journal journal(directory.journal());
  const Words added = options.nodes ? new_nodes(plan, journal, *scheduler, *options.nodes) : Words{};
  const Words repaired = options.repaired ? repaired_nodes(plan, journal, *options.repaired) : Words{};
  if (journal.finished() && added.empty() && repaired.empty() && !has_work(plan, journal)) {
    Progress().line("The run has finished, and nothing is left to measure");
    return judge_command({options.run}, false);
  }

  std::filesystem::remove(directory.cancel_request());
  if (journal.finished() || journal.cancelled()) {
    journal.reopen();
    if (missed_stability(plan, journal)) journal.restart_stability();
  }
  if (!added.empty()) journal.add_nodes(added);
  record_declared(journal, *scheduler, added);
  if (!repaired.empty()) journal.repair(repaired, options.note.value_or(""));
  Progress().line(fmt::format("Resuming {} on {}", journal.plan_name(), fold_hosts(journal.nodes())));
  return see_run_through({plan, directory, journal}, *scheduler, lease, options.detach);
}

// A controller that is at work does it, on whichever host that is. Otherwise this process becomes one.
int cancel_command(const std::string& run) {
  const RunDirectory directory(run);
  const Plan plan = plan_of(directory);
  if (!Journal(directory.journal()).finished()) write_whole(directory.cancel_request(), "");
  if (const std::optional<std::string> holder = lease_holder(directory))
    Progress().line(fmt::format("Waiting for the controller, {}, to stop the jobs", *holder));
  while (lease_holder(directory)) std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Lease lease(directory);
  Journal journal(directory.journal());
  if (journal.finished()) return judge_command({run}, false);
  return see_run_through({plan, directory, journal}, *make_scheduler(plan.site), lease, false);
}

}  // namespace shakedown
