#include "acceptance/ledger.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "acceptance/attempts.hpp"
#include "acceptance/matching.hpp"
#include "acceptance/periods.hpp"
#include "store/host_list.hpp"
#include "store/likeness.hpp"
#include "store/run.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

using Kind = Episode::Kind;

constexpr double kMonth = 30 * 86400.0;
// The scheduler, the job and the node's own clock tell of one failure at different times.
constexpr double kSameFailure = 600;
// Nodes that fail within this time of one another fail together, as when their rack loses power.
constexpr double kTogether = 60;

// Events of the same moment keep the order in which they were recorded.
std::vector<const Event*> in_order(const Run& run) {
  std::vector<const Event*> events;
  events.reserve(run.events.size());
  for (const Event& event : run.events) events.push_back(&event);
  std::ranges::sort(events, {}, [](const Event* event) { return std::pair(event->time, event); });
  return events;
}

class Accountant {
 public:
  explicit Accountant(const Run& run) : run_(run), events_(in_order(run)) {
    for (const std::string& node : run.nodes)
      if (node != kSchedulerNode) accounts_[node];
    for (const Event& event : run.events)
      if (event.kind == kLeftOut) accounts_.erase(event.node);
  }

  std::optional<Ledger> work_out() && {
    if (!find_phase()) return std::nullopt;
    excuse();
    for (const Event* event : events_)
      if (event->kind == kNodeDown || event->kind == kNodeUp) follow_state(*event);
    for (auto& [node, account] : accounts_) come_up(node, account, ledger_.ended);
    for (const Event* event : events_)
      if (event->kind == kRebooted && phase_.holds(event->time)) count_reboot(*event);
    for (const Event* event : events_) count_job(*event);
    merge_common_outages();
    sum_up();
    return std::move(ledger_);
  }

 private:
  struct Account {
    Periods excused;
    Periods down;
    Periods troubled;             // down or rebooting, and a while before and after
    const Event* fall = nullptr;  // while it is down
  };

  // From the events `begin` to the events `end`. What is still open lasts to `last`.
  Periods between(std::string_view begin, std::string_view end, double last) const {
    Periods periods;
    double since = HUGE_VAL;
    for (const Event* event : events_) {
      if (event->kind == begin) since = std::min(since, event->time);
      if (event->kind == end) periods.add(std::exchange(since, HUGE_VAL), event->time);
    }
    periods.add(since, last);
    return periods;
  }

  bool find_phase() {
    const auto began = std::ranges::find(events_, kStabilityBegan, &Event::kind);
    if (began == events_.end()) return false;
    // Nobody knows what became of a phase that never ended, after the last that was heard of it.
    phase_ = between(kStabilityBegan, kStabilityEnded, events_.back()->time);
    ledger_.began = (*began)->time;
    ledger_.ended = phase_.all().empty() ? ledger_.began : phase_.all().back().second;
    unwatched_ = between(kUnwatchedBegan, kUnwatchedEnded, ledger_.ended).within(phase_);
    for (const auto& [begin, end] : unwatched_.all())
      ledger_.timeline.push_back({Kind::unwatched, begin, end, "", "the controller was down"});
    return true;
  }

  std::vector<std::string> hosts_of(const Event& event) const {
    if (accounts_.contains(event.node)) return {event.node};
    std::vector<std::string> hosts = event.node.empty() ? run_.nodes : expand_hosts(event.node);
    std::erase_if(hosts, [&](const std::string& host) { return !accounts_.contains(host); });
    return hosts;
  }

  void excuse() {
    for (const Outage& outage : run_.terms.outages) {
      const double from = std::max(outage.from, ledger_.began);
      const double to = std::min(outage.to, ledger_.ended);
      if (from >= to) continue;
      ledger_.timeline.push_back({Kind::excused, from, to, fold_hosts(outage.nodes), outage.reason, true});
      for (const std::string& node : outage.nodes.empty() ? run_.nodes : outage.nodes)
        if (accounts_.contains(node)) accounts_.at(node).excused.add(from, to);
    }
  }

  void follow_state(const Event& event) {
    for (const std::string& node : hosts_of(event)) {
      Account& account = accounts_.at(node);
      if (event.kind == kNodeUp)
        come_up(node, account, event.time);
      else if (!account.fall)
        account.fall = &event;
    }
  }

  void come_up(const std::string& node, Account& account, double time) {
    const Event* fall = std::exchange(account.fall, nullptr);
    if (!fall || fall->time > ledger_.ended || time < ledger_.began) return;
    const double begin = std::max(fall->time, ledger_.began);
    const double end = std::min(time, ledger_.ended);
    Periods down;
    down.add(begin, end);
    down = down.within(phase_).without(account.excused);
    const bool excused = down.all().empty() && account.excused.holds(begin);
    ledger_.timeline.push_back({Kind::down, begin, end, node, fall->detail, excused});
    account.troubled.add(begin - kSameFailure, end + kSameFailure);
    if (excused) return;
    for (const auto& [from, to] : down.all()) account.down.add(from, to);
    recoveries_.push_back(down.length());
    // One that was down at the start, or fell within an excused outage and stayed down, costs time but is no failure.
    if (begin > ledger_.began && !account.excused.holds(begin)) failures_.push_back(begin);
  }

  void count_reboot(const Event& event) {
    for (const std::string& node : hosts_of(event)) {
      Account& account = accounts_.at(node);
      const bool excused = account.excused.holds(event.time);
      ledger_.timeline.push_back({Kind::rebooted, event.time, event.time, node, event.detail, excused});
      if (!excused) ++ledger_.reboots;
      if (!excused && !account.troubled.holds(event.time)) failures_.push_back(event.time);
      rebooted_[node].add(event.time - kSameFailure, event.time + kSameFailure);
    }
  }

  void count_job(const Event& event) {
    if (event.kind == kJobCompleted) ++ledger_.jobs_completed;
    if (event.kind == kJobWrong) {
      ++ledger_.jobs_wrong;
      ledger_.timeline.push_back({Kind::wrong, event.time, event.time, event.node, event.detail});
    }
    if (event.kind != kJobInterrupted) return;
    bool excused = false;
    bool explained = false;
    for (const std::string& node : hosts_of(event)) {
      excused = excused || accounts_.at(node).excused.holds(event.time);
      explained = explained || accounts_.at(node).troubled.holds(event.time) || rebooted_[node].holds(event.time);
    }
    ledger_.timeline.push_back({Kind::interrupted, event.time, event.time, event.node, event.detail, excused});
    ++(excused ? ledger_.jobs_excused : ledger_.jobs_interrupted);
    if (!excused && !explained) failures_.push_back(event.time);
  }

  // What takes most nodes down at once for one reason, as a scheduler that stops answering does, is none of theirs.
  void merge_common_outages() {
    std::map<std::tuple<double, std::string, bool>, std::vector<Episode>> alike;
    for (Episode& episode : std::exchange(ledger_.timeline, {}))
      (episode.kind == Kind::down ? alike[{episode.begin, episode.detail, episode.excused}] : ledger_.timeline)
          .push_back(std::move(episode));
    for (auto& [key, episodes] : alike) {
      if (episodes.size() > 1 && 2 * episodes.size() > accounts_.size()) {
        std::vector<std::string> nodes;
        nodes.reserve(episodes.size());
        for (const Episode& episode : episodes) nodes.push_back(episode.nodes);
        episodes = {std::ranges::max(episodes, {}, &Episode::end)};
        episodes.front().nodes = fold_hosts(nodes);
      }
      ledger_.timeline.insert(ledger_.timeline.end(), episodes.begin(), episodes.end());
    }
  }

  void sum_up() {
    const Periods watched = phase_.without(unwatched_);
    double up = 0;
    for (const auto& [node, account] : accounts_) {
      const Periods counted = watched.without(account.excused);
      ledger_.duration += counted.length();
      ledger_.excused += account.excused.within(phase_).length();
      ledger_.down += account.down.length();
      up += counted.without(account.down).length();
    }
    // A node that was last seen down stays so while nobody watches, and one that was up earns nothing.
    ledger_.availability = up / (up + ledger_.down);
    ledger_.downtime = ledger_.down / (up + ledger_.down);
    ledger_.nodes = accounts_.size();
    for (double* sum : {&ledger_.duration, &ledger_.excused, &ledger_.down})
      *sum /= static_cast<double>(std::max<std::size_t>(ledger_.nodes, 1));
    ledger_.unwatched = unwatched_.length();

    std::ranges::sort(failures_);
    for (double first = -HUGE_VAL; const double time : failures_) {
      if (time - first <= kTogether) continue;
      first = time;
      ++ledger_.interrupts;
    }
    if (ledger_.duration > 0) {
      const auto interrupts = static_cast<double>(ledger_.interrupts);
      ledger_.interrupts_per_month = interrupts * kMonth / ledger_.duration;
      ledger_.mtbf = ledger_.duration / std::max(interrupts, 1.0);
      ledger_.mttr = recoveries_.empty() ? 0 : mean(recoveries_);
    }
    ledger_.completed = static_cast<double>(ledger_.jobs_completed) /
                        static_cast<double>(ledger_.jobs_completed + ledger_.jobs_interrupted + ledger_.jobs_wrong);
    std::ranges::sort(ledger_.timeline, {},
                      [](const Episode& one) { return std::tie(one.begin, one.kind, one.nodes, one.end, one.detail); });
  }

  const Run& run_;
  std::vector<const Event*> events_;
  std::map<std::string, Account> accounts_;
  std::map<std::string, Periods> rebooted_;  // a while before and after
  Periods phase_;
  Periods unwatched_;
  std::vector<double> failures_;    // when
  std::vector<double> recoveries_;  // how long
  Ledger ledger_;
};

// The mean variation of each metric's figures, and of those the greatest.
double greatest_variation(const Run& run) {
  const MeasurementTable& table = run.measurements;
  const Matcher matcher(run);
  std::map<std::uint32_t, std::vector<double>> by_metric;
  for_each_figure(table, [&](std::span<const std::uint32_t> rows) {
    const Metric* metric = matcher.metric(rows[0]);
    if (rows.size() < 2 || !in_stability_phase(table.provenance[rows[0]]) || !is_speed(metric) ||
        is_contended(table, rows[0], metric))
      return;
    if (const std::vector<double> values = combine_attempts(table, rows).values; values.size() > 1)
      by_metric[table.metric.codes()[rows[0]]].push_back(variation(values));
  });
  double greatest = Ledger::kUnknown;
  for (const auto& [metric, variations] : by_metric) greatest = std::fmax(greatest, mean(variations));
  return greatest;
}

}  // namespace

std::string_view to_string(Episode::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames{"down", "excused", "unwatched", "rebooted", "interrupted", "wrong"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::optional<Ledger> work_out_ledger(const Run& run) {
  std::optional<Ledger> ledger = Accountant(run).work_out();
  if (ledger) ledger->variation = greatest_variation(run);
  return ledger;
}

}  // namespace shakedown
