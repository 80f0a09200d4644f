#include "acceptance/slow_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "acceptance/findings.hpp"
#include "acceptance/outliers.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"

namespace shakedown {

double Yardstick::limit(Better better) const {
  if (better == Better::lower) return usual + gap * std::abs(usual);
  const double reachable = std::min(0.85, 1 - 1 / std::pow(1 + gap, 2));
  return usual - std::min(gap, std::max(least_gap, reachable)) * std::abs(usual);
}

bool SlowFigures::hold(std::size_t figure, const Yardstick& yardstick) {
  const Metric& metric = *docket_.metric(figure);
  FigureVerdict& verdict = docket_.result.figures[figure];
  const double limit = yardstick.limit(metric.better);
  // A value at just the least gap is slow, whichever way it was rounded.
  const bool slow = shortfall(verdict.value, yardstick.usual, metric.better) >=
                    shortfall(limit, yardstick.usual, metric.better) * (1 - 1e-9);
  if (slow) verdict.slow = true;
  if (slow && !std::exchange(docket_.marks[figure].settled, true)) {
    if (docket_.table.peers[verdict.row].empty() || metric.kind == MetricKind::shared)
      charge({figure, yardstick});
    else
      joint_.push_back({figure, yardstick});
  }
  if (docket_.rows[figure].size() > 1) {
    Criterion limits{.unit = metric.unit};
    (metric.better == Better::higher ? limits.min : limits.max) = parse_number(fmt::format("{:.4g}", limit));
    docket_.note_disagreement(figure, limits);
  }
  return slow;
}

Finding SlowFigures::word(const Slow& slow) const {
  return slow_finding(docket_.run, docket_.attempts(slow.figure), slow.yardstick.cause, slow.yardstick.usual,
                      slow.yardstick.whom);
}

void SlowFigures::charge(const Slow& slow) {
  const std::string& change = slow.yardstick.change_of_build;
  const Verdict verdict = change.empty() ? Verdict::fail : Verdict::incomplete;
  const Charge charge = docket_.charge_of(slow.figure, change.empty() ? slow.yardstick.cause : "changed_build");
  const Waiver* waiver = docket_.charge(docket_.answerable(slow.figure), verdict, charge, [&] {
    Finding finding = word(slow);
    finding.cause = charge.cause;
    if (!change.empty()) finding.message += "; that may be the build's doing, since " + change;
    return finding;
  });
  Verdict& own = docket_.result.figures[slow.figure].verdict;
  if (!waiver) own = std::max(own, verdict);
}

// The nodes of a job wait for one another, so one slow node makes all their figures slow.
void SlowFigures::charge_jobs() {
  if (joint_.empty()) return;
  Record record;
  for (std::size_t index = 0; index < docket_.result.figures.size(); ++index) {
    const FigureVerdict& figure = docket_.result.figures[index];
    if (docket_.is_a(MetricKind::link, index) || docket_.is_a(MetricKind::shared, index)) continue;
    if (is_joint(docket_.table, figure.row) && figure.group != kNoGroup)
      (figure.slow ? record.slow_in : record.sound_in).emplace(figure.group, docket_.node_of(index));
    else if (figure.slow && docket_.marks[index].settled)
      record.slow_alone.insert(docket_.node_of(index));
  }
  for (const Slow& slow : joint_) charge_member(slow, record);
}

void SlowFigures::charge_member(const Slow& slow, const Record& record) {
  const FigureVerdict& figure = docket_.result.figures[slow.figure];
  const std::size_t node = docket_.node_of(slow.figure);
  std::vector<std::size_t> suspects{node};
  for (const std::string& peer : docket_.table.peers[figure.row]) suspects.push_back(docket_.node_named(peer));
  const auto is_slow = [&](std::size_t one) { return record.slow_in.contains({figure.group, one}); };
  const auto is_cleared = [&](std::size_t one) { return record.sound_in.contains({figure.group, one}); };
  const auto is_slow_alone = [&](std::size_t one) { return record.slow_alone.contains(one); };
  const bool in_step = std::ranges::all_of(suspects, is_slow);
  const bool unexplained = std::ranges::none_of(suspects, is_slow_alone) && !is_cleared(node);
  std::erase_if(suspects, is_cleared);
  if (!in_step || is_slow_alone(node) || (unexplained && suspects.size() == 1)) {
    charge(slow);
    return;
  }

  const Charge charge = docket_.charge_of(slow.figure, slow.yardstick.cause);
  const auto adding = [&](const char* cause, const char* remark) {
    return [this, &slow, cause, remark] {
      Finding finding = word(slow);
      finding.cause = cause;
      finding.message += remark;
      return finding;
    };
  };
  const bool excused =
      is_cleared(node) || waiver_for(docket_.run.terms, docket_.result.nodes[node].name, charge) != nullptr;
  if (unexplained && !excused && node == std::ranges::min(suspects))
    docket_.charge(docket_.cluster, Verdict::fail, charge, adding("slow_job", "; none of its nodes is slow by itself"));
  docket_.charge(node, excused ? Verdict::pass : Verdict::incomplete, charge,
                 adding("held_back", is_cleared(node) ? "; it kept up in another job"
                                                      : "; another node of the job may have held it back"));
}

}  // namespace shakedown
