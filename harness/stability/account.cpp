#include "harness/stability/account.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "acceptance/judge.hpp"
#include "acceptance/ledger.hpp"
#include "harness/stability/mix.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostDetailBytes = 200;
// A node that mostly stood idle or waited in a queue has proved nothing. The allowance is for phases of a few jobs.
constexpr double kLeastBusyShare = 0.25;
constexpr double kAllowanceSeconds = 60;

// One phase's jobs that have ended.
struct Tally {
  Tally(const Journal& journal, const StabilityLog& log) {
    std::set<int> started;
    for (const JobRecord& record : journal.jobs())
      if (const int number = record.job.number; record.job.stability && record.conclusion &&
                                                !record.conclusion->void_job && log.began > 0 &&
                                                number >= log.first_job && number <= log.last_job) {
        jobs.push_back({&record, &*record.conclusion});
        if (!record.conclusion->never_ran) started.insert(record.job.steps.front());
      }
    // What could never be started, on any node, is a fault of the set-up.
    std::erase_if(jobs, [&](const Ended& job) {
      const int step = job.record->job.steps.front();
      if (started.contains(step)) return false;
      for (const std::string& node : job.record->job.nodes)
        unstartable.try_emplace({node, step}, job.conclusion->detail);
      return true;
    });
  }

  struct Ended {
    const JobRecord* record;
    const Conclusion* conclusion;
  };
  std::vector<Ended> jobs;
  std::map<std::pair<std::string, int>, std::string> unstartable;  // by node and step
};

void add_periods(std::vector<Event>& events, const std::string& node, std::vector<Period> periods, double end) {
  std::ranges::sort(periods, {}, &Period::from);
  for (auto period = periods.begin(); period != periods.end();) {
    events.push_back({period->from, node, kNodeDown, clipped(period->reason, kMostDetailBytes)});
    double to = period->to;
    for (++period; period != periods.end() && period->from <= to; ++period) to = std::max(to, period->to);
    if (to < end) events.push_back({to, node, kNodeUp, ""});
  }
}

// Whatever a scheduler says, a node is down from a job of its own that goes wrong up to one that does not.
std::map<std::string, std::vector<Period>> down_periods(const StabilityLog& log, const Tally& tally) {
  std::map<std::string, std::vector<Period>> down = log.unavailable;
  std::map<std::string, Period> failing;
  for (const auto& [record, conclusion] : tally.jobs) {
    if (record->job.nodes.size() > 1) continue;
    const std::string& node = record->job.nodes.front();
    if (!completed(*record))
      failing.try_emplace(node, Period{.from = record->submitted, .reason = conclusion->detail});
    else if (const auto over = failing.extract(node))
      down[node].push_back({over.mapped().from, record->submitted, over.mapped().reason});
  }
  for (const auto& [node, period] : failing) down[node].push_back(period);
  for (const auto& [node, reason] : log.left_out) down.erase(node);
  return down;
}

std::vector<Event> events_of(const Journal& journal, const StabilityLog& log) {
  if (log.began == 0) return {};
  const double end = log.going() ? journal.last_watched() : log.ended;
  std::vector<Event> events{{log.began, "", kStabilityBegan, ""}};
  for (const auto& [node, reason] : log.left_out)
    events.push_back({log.began, node, kLeftOut, clipped(reason, kMostDetailBytes)});
  for (const Period& gap : log.unwatched)
    events.insert(events.end(), {{gap.from, "", kUnwatchedBegan, ""}, {gap.to, "", kUnwatchedEnded, ""}});

  const Tally tally(journal, log);
  Facts boots;
  for (const auto& [record, conclusion] : tally.jobs) {
    const Words& nodes = record->job.nodes;
    const char* kind = completed(*record) ? kJobCompleted : kJobInterrupted;
    // An interrupt counts against those that are known to have caused it, or else against all.
    events.push_back({record->ended,
                      fold_hosts(completed(*record) || conclusion->blamed.empty() ? nodes : conclusion->blamed),
                      conclusion->wrong ? kJobWrong : kind,
                      clipped(fmt::format("job {}: {}", record->job.number, conclusion->detail), kMostDetailBytes)});
    if (conclusion->boot.empty()) continue;
    if (const std::string before = std::exchange(boots[nodes.front()], conclusion->boot);
        !before.empty() && before != conclusion->boot)
      events.push_back({record->submitted, nodes.front(), kRebooted, ""});
  }
  for (const auto& [node, periods] : down_periods(log, tally)) add_periods(events, node, periods, end);
  events.push_back({end, "", kStabilityEnded, ""});
  return events;
}

// Starting the phase again clears nothing.
void add_earlier_failures(std::vector<Shortfall>& all, const Plan& plan, const Journal& journal, int step) {
  for (const StabilityLog& log : journal.earlier_stability()) {
    std::set<std::string> repaired;
    for (const auto& [record, conclusion] : Tally(journal, log).jobs)
      repaired.insert(record->repaired.begin(), record->repaired.end());
    const Run run{.nodes = journal.nodes(),
                  .criteria = plan.contract.criteria,
                  .events = events_of(journal, log),
                  .terms = plan.contract.terms};
    for (const NodeVerdict& node : judge(run).nodes)
      if (node.verdict == Verdict::fail && node.name != kClusterNode && !repaired.contains(node.name))
        all.push_back(
            {node.name, step, Outcome::error, "in an earlier stability phase, " + node.findings.front().message});
  }
}

}  // namespace

std::vector<Event> stability_events(const Journal& journal) { return events_of(journal, journal.stability()); }

std::vector<Shortfall> short_of_stability(const Plan& plan, const Journal& journal) {
  if (plan.stability.duration == Seconds{}) return {};
  const int first = static_cast<int>(std::ranges::find(plan.steps, true, &Step::stability) - plan.steps.begin()) + 1;
  const StabilityLog& log = journal.stability();
  const Tally tally(journal, log);
  std::vector<Shortfall> all;
  all.reserve(tally.unstartable.size());
  for (const auto& [where, reason] : tally.unstartable)
    all.push_back({where.first, where.second, Outcome::not_run, reason});
  add_earlier_failures(all, plan, journal, first);

  std::map<std::string, double> busy;
  for (const auto& [record, conclusion] : tally.jobs)
    for (const std::string& node : completed(*record) ? record->job.nodes : Words{}) busy[node] += conclusion->seconds;
  const double owed = kLeastBusyShare * plan.stability.duration.count() - kAllowanceSeconds;
  for (const Standing& standing : standings(plan, journal)) {
    if (standing.node == kSchedulerNode) continue;
    std::string reason;
    if (!busy.contains(standing.node))
      reason = "the node completed no stability job";
    else if (busy.at(standing.node) < owed)
      reason = "the node's stability jobs ran for only " + format_quantity(busy.at(standing.node), "s");
    if (log.ended == 0) reason = "the run was cancelled before its stability phase was over";
    if (const std::string unfit = standing.unfit_for_stability(); !unfit.empty()) reason = unfit;
    if (!reason.empty()) all.push_back({standing.node, first, Outcome::not_run, reason});
  }
  return all;
}

}  // namespace shakedown
