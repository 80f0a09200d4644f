#include "harness/scheduler_checks/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "store/run.hpp"

namespace shakedown {
namespace {

// Accounts are in whole seconds, and include the prolog and the starting of a shell.
constexpr double kMostAccountingGapSeconds = 10;

Metric metric(const std::string& name, const std::string& unit, Better better, const std::string& help) {
  return {"scheduler." + name, unit, better, kSchedulerNode, 0.5, help};
}

const Metric kLost = metric("lost", "", Better::lower, "elements that left the queue without having run");
const Metric kStuck = metric("stuck", "", Better::lower, "elements held or in an error state");
const Metric kDoubled = metric("doubled", "", Better::lower, "elements that ran more than once");
const Metric kUnfinished = metric("unfinished", "", Better::lower, "elements that started and never finished");
const Metric kRate =
    metric("dispatch_rate", "1/s", Better::higher, "elements started, over the time from submission to the last start");
const Metric kDelay = metric("dispatch_delay", "s", Better::lower, "from submission to the first start");
const Metric kGap =
    metric("accounting_gap", "s", Better::lower, "between a job's run time in the accounts and by its own clock");
const Metric kOverrun = metric("walltime_overrun", "s", Better::lower, "how long a job went on past its walltime");
const Metric kEnforced =
    metric("memory_enforced", "", Better::higher, "1 if a job that took four times its memory limit was stopped");

Figure figure(const Metric& of, double value, const std::string& fault = "") {
  return {.metric = of.name,
          .samples = single_sample(value),
          .verification = fault.empty() ? Verification::passed() : Verification::error(fault)};
}

Figure unmeasured(const Metric& of, const std::string& reason) {
  return {.metric = of.name, .verification = {Outcome::not_run, reason}};
}

bool left_in(const Fate& fate, ListedJob::State state) { return fate.left && fate.left->state == state; }

Figure count(const Metric& of, const std::vector<Fate>& fates, const std::function<bool(const Fate&)>& is) {
  const auto found = std::ranges::count_if(fates, is);
  const auto first = std::ranges::find_if(fates, is);
  if (found == 0) return figure(of, 0);
  return figure(
      of, static_cast<double>(found),
      fmt::format("{} of {} {}; the first is number {}{}", found, fates.size(), of.help, first - fates.begin() + 1,
                  first->left ? ": " + first->left.value_or(ListedJob{}).reason : ""));
}

// Why a plain job tells nothing; empty if it does.
std::string silence_of(const Fate& fate) {
  if (fate.left) return "its job had not ended in time: " + fate.left->reason;
  return fate.starts.empty() ? "its job left no output" : "";
}

}  // namespace

std::vector<Metric> scheduler_metrics(std::string_view check) {
  if (check == "array") return {kLost, kStuck, kDoubled, kUnfinished, kRate, kDelay};
  if (check == "accounting") return {kGap};
  if (check == "walltime") return {kOverrun};
  if (check == "memory") return {kEnforced};
  return {kLost, kStuck, kDoubled, kUnfinished, kRate, kDelay, kGap, kOverrun, kEnforced};
}

std::vector<Figure> array_figures(const TrialResult& result, bool by_accounts) {
  using State = ListedJob::State;
  const std::vector<Fate>& fates = result.fates;
  const auto hung = [&](const Fate& fate) {
    return left_in(fate, State::running) && !fate.starts.empty() &&
           result.counted - fate.starts.front() > Seconds(kTrialWalltime).count();
  };
  std::vector<Figure> figures{count(kLost, fates, [](const Fate& fate) { return fate.runs == 0 && !fate.left; }),
                              count(kStuck, fates, [](const Fate& fate) { return left_in(fate, State::stuck); }),
                              count(kDoubled, fates, [](const Fate& fate) { return fate.runs > 1; }),
                              count(kUnfinished, fates, [&](const Fate& fate) {
                                return hung(fate) || (fate.runs > 0 && !fate.finished && !fate.left);
                              })};
  if (by_accounts && std::ranges::none_of(fates, [](const Fate& fate) { return fate.account.has_value(); }))
    for (const std::size_t i : {0, 2, 3})
      figures[i] = {
          .metric = figures[i].metric,
          .verification = {Outcome::not_run, "jobs without output are counted by the accounts, and there are none"}};

  std::vector<double> starts;
  for (const Fate& fate : fates)
    if (!fate.starts.empty()) starts.push_back(std::max(fate.starts.front(), result.submitted));
  const auto waiting = std::ranges::count_if(
      fates, [&](const Fate& fate) { return fate.left && !left_in(fate, State::stuck) && !hung(fate); });
  if (waiting > 0 || starts.empty()) {
    const std::string reason = waiting > 0
                                   ? fmt::format("{} elements were still in the queue when time was up", waiting)
                                   : "no start time is known";
    figures.insert(figures.end(), {unmeasured(kRate, reason), unmeasured(kDelay, reason)});
    return figures;
  }
  // Accounts give whole seconds, rounded down.
  const double span = std::ranges::max(starts) - result.submitted + (by_accounts ? 0.5 : 0);
  figures.push_back(span > 0 ? figure(kRate, static_cast<double>(starts.size()) / span)
                             : unmeasured(kRate, "the nodes' clocks are behind this host's"));
  figures.push_back(figure(kDelay, std::ranges::min(starts) - result.submitted));
  return figures;
}

Figure accounting_figure(const Fate& fate) {
  if (!silence_of(fate).empty() || !fate.finished) return unmeasured(kGap, "its job did not run to its end");
  if (!fate.account || !fate.account->seconds) return unmeasured(kGap, "the scheduler has no account of its job");
  const double own = fate.last_word - fate.starts.front();
  const double gap = std::abs(*fate.account->seconds - own);
  const bool agrees = gap <= kMostAccountingGapSeconds && fate.account->succeeded;
  return figure(kGap, gap,
                agrees ? ""
                       : fmt::format("a job that succeeded in {:.0f} s is in the accounts as {} after {} s", own,
                                     fate.account->text, *fate.account->seconds));
}

Figure walltime_figure(const Fate& fate, Seconds limit) {
  if (!silence_of(fate).empty()) return unmeasured(kOverrun, silence_of(fate));
  const double ran = fate.last_word - fate.starts.front();
  if (ran < limit.count() - kMostAccountingGapSeconds)
    return unmeasured(kOverrun, "its job was stopped before its limit");
  return figure(kOverrun, std::max(0.0, ran - limit.count()),
                fate.finished ? fmt::format("a job with a walltime of {} s ran for {:.0f} s and was never stopped",
                                            limit.count(), ran)
                              : "");
}

Figure memory_figure(const Fate& fate) {
  if (!silence_of(fate).empty()) return unmeasured(kEnforced, silence_of(fate));
  return fate.finished ? figure(kEnforced, 0, "a job held four times its memory limit and was never stopped")
                       : figure(kEnforced, 1);
}

}  // namespace shakedown
