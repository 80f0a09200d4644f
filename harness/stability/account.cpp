#include "harness/stability/account.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "harness/stability/mix.hpp"
#include "store/host_list.hpp"
#include "store/likeness.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostDetailBytes = 200;

std::vector<const JobRecord*> counted_jobs(const Journal& journal) {
  std::vector<const JobRecord*> jobs;
  for (const JobRecord& record : std::span(journal.jobs()).subspan(std::max(1, journal.stability().first_job) - 1))
    if (const auto& ended = record.conclusion; record.job.stability && ended && !ended->void_job)
      jobs.push_back(&record);
  return jobs;
}

void add_periods(std::vector<Event>& events, const std::string& node, std::vector<Period> periods, double end) {
  std::ranges::sort(periods, {}, &Period::from);
  for (auto period = periods.begin(); period != periods.end();) {
    events.push_back({period->from, node, kNodeDown, clipped(period->reason, kMostDetailBytes)});
    double to = period->to;
    for (++period; period != periods.end() && period->from <= to; ++period) to = std::max(to, period->to);
    if (to < end) events.push_back({to, node, kNodeUp, ""});
  }
}

}  // namespace

std::vector<Measurement> kept_from_mix(const JobResults& results) {
  std::vector<Measurement> kept;
  for (const StepResult& step : results.steps()) {
    const bool whole = step.ended && step.ended->outcome == Outcome::ok;
    for (Measurement one : step.measurements) {
      if (one.parameters.contains(kUnfinished)) continue;
      if (one.outcome == Outcome::ok) {
        if (!whole || results.job().scope == Scope::group || one.part.starts_with("core")) continue;
        one.samples = {{step.began.time, one.value}};
      } else if (one.outcome != Outcome::wrong_answer &&
                 (one.outcome != Outcome::error || !one.provenance.contains(kCause))) {
        continue;
      } else {
        // Apart from the figure's other attempts, which would outvote it.
        one.parameters["job"] = std::to_string(results.job().number);
      }
      one.provenance[kPhaseFact] = kStabilityPhase;
      kept.push_back(std::move(one));
    }
  }
  return kept;
}

std::vector<Event> stability_events(const Journal& journal) {
  const StabilityLog& log = journal.stability();
  if (log.began == 0) return {};
  const double end = log.going() ? journal.last_watched() : log.ended;
  std::vector<Event> events{{log.began, "", kStabilityBegan, ""}};
  for (const Period& gap : log.unwatched)
    events.insert(events.end(), {{gap.from, "", kUnwatchedBegan, ""}, {gap.to, "", kUnwatchedEnded, ""}});

  std::map<std::string, std::vector<Period>> down = log.unavailable;
  std::map<std::string, Period> failing;
  Facts boots;
  for (const JobRecord* record : counted_jobs(journal)) {
    const Conclusion conclusion = record->conclusion.value_or(Conclusion{});
    const Words& nodes = record->job.nodes;
    const char* kind = completed(*record) ? kJobCompleted : kJobInterrupted;
    // An interrupt counts against those that are known to have caused it, or else against all.
    events.push_back({record->ended,
                      fold_hosts(completed(*record) || conclusion.blamed.empty() ? nodes : conclusion.blamed),
                      conclusion.wrong ? kJobWrong : kind,
                      clipped(fmt::format("job {}: {}", record->job.number, conclusion.detail), kMostDetailBytes)});
    if (nodes.size() > 1) continue;
    // Whatever a scheduler says, a node is down from a job of its own that goes wrong up to one that does not.
    if (!completed(*record))
      failing.try_emplace(nodes.front(), Period{.from = record->submitted, .reason = conclusion.detail});
    else if (const auto over = failing.extract(nodes.front()))
      down[over.key()].push_back({over.mapped().from, record->submitted, over.mapped().reason});
    if (conclusion.boot.empty()) continue;
    if (const std::string before = std::exchange(boots[nodes.front()], conclusion.boot);
        !before.empty() && before != conclusion.boot)
      events.push_back({record->submitted, nodes.front(), kRebooted, ""});
  }
  for (const auto& [node, period] : failing) down[node].push_back(period);
  for (const auto& [node, periods] : down) add_periods(events, node, periods, end);
  events.push_back({end, "", kStabilityEnded, ""});
  return events;
}

std::map<std::string, std::string> short_of_stability(const Plan& plan, const Journal& journal) {
  if (plan.stability.duration == Seconds{}) return {};
  const StabilityLog& log = journal.stability();
  std::set<std::string_view> proven;
  for (const JobRecord* record : log.began == 0 ? std::vector<const JobRecord*>{} : counted_jobs(journal))
    if (completed(*record) && record->repaired.empty())
      proven.insert(record->job.nodes.begin(), record->job.nodes.end());
  std::map<std::string, std::string> reasons;
  for (const Standing& standing : standings(plan, journal)) {
    if (standing.node == kSchedulerNode) continue;
    std::string reason = proven.contains(standing.node) ? "" : "the node completed no stability job";
    if (log.ended == 0) reason = "the run was cancelled before its stability phase was over";
    if (const std::string unfit = standing.unfit_for_stability(); !unfit.empty()) reason = unfit;
    if (!reason.empty()) reasons[standing.node] = reason;
  }
  return reasons;
}

}  // namespace shakedown
