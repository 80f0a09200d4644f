#include "acceptance/judge.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "acceptance/attempts.hpp"
#include "acceptance/classes.hpp"
#include "acceptance/findings.hpp"
#include "acceptance/inventory/judge.hpp"
#include "acceptance/links/judge.hpp"
#include "acceptance/matching.hpp"
#include "acceptance/series/judge.hpp"
#include "store/likeness.hpp"

namespace shakedown {
namespace {

std::vector<Finding> gravest_first(std::vector<Finding> findings) {
  std::vector<Finding> sorted;
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete, Verdict::pass})
    for (Finding& finding : findings)
      if (finding.verdict == verdict) sorted.push_back(std::move(finding));
  return sorted;
}

class Judge {
 public:
  explicit Judge(const Run& run) : run_(run), table_(run.measurements) {
    for (const std::string& name : run.nodes) add_node(name);
    selected_ = result_.nodes.size();
    // A host that was not selected is owed no criterion, but what went wrong on it still counts.
    std::vector<std::string_view> measured(table_.node.labels().begin(), table_.node.labels().end());
    std::ranges::sort(measured);
    for (const std::string_view name : measured) add_node(name);

    for (std::size_t i = 0; i < run.criteria.size(); ++i) criteria_of_[run.criteria[i].metric].push_back(i);
    result_.criteria.resize(run.criteria.size());
    result_.figures.reserve(table_.size());
    has_figure_.resize(result_.nodes.size());
    judged_ = has_figure_;
    matched_.assign(run.criteria.size(), has_figure_);
    stood_in_ = matched_;
  }

  void weigh(Attempts attempts) {
    const std::uint32_t row = attempts.figure.row;
    const std::size_t node = node_index_.at(table_.node[row]);
    std::vector<Finding>& findings = result_.nodes[node].findings;
    if (attempts.figure.outcome != Outcome::not_applicable) {
      has_figure_[node] = true;
      if (std::isnan(attempts.figure.value))
        findings.push_back(broken_finding(run_, attempts.figure));
      else if (attempts.broken > 0)
        findings.push_back(intermittent_finding(run_, attempts, attempts.values.size(), nullptr));
      for (const std::size_t index : criteria_of_[table_.metric[row]]) {
        if (!applies(run_.criteria[index], row)) continue;
        if (meets(run_.criteria[index], attempts.figure.value) && stands_in(run_.criteria[index], row)) {
          stood_in_[index][node] = true;
          continue;
        }
        matched_[index][node] = true;
        judged_[node] = true;
        hold_to(index, attempts, findings);
      }
    }
    result_.figures.push_back(attempts.figure);
  }

  void consult(MetricKind kind, std::vector<Blame> (*judge_them)(const Run&, std::span<FigureVerdict>)) {
    const Matcher matcher(run_);
    std::vector<FigureVerdict> theirs;
    for (const FigureVerdict& figure : result_.figures)
      if (matcher.metric(figure.row) && matcher.metric(figure.row)->kind == kind) theirs.push_back(figure);
    take(judge_them(run_, theirs));
  }

  void take(std::vector<Blame> blames) {
    for (Blame& blame : blames) {
      if (!node_index_.contains(blame.node)) {
        add_node(kClusterNode);
        has_figure_.resize(result_.nodes.size(), true);
        judged_.resize(result_.nodes.size(), true);
        blame.node = kClusterNode;
      }
      result_.nodes[node_index_.at(blame.node)].findings.push_back(std::move(blame.finding));
    }
  }

  Judgement conclude() && {
    consult(MetricKind::link, judge_links);
    consult(MetricKind::series, judge_series);
    result_.classes = node_classes(run_);
    std::vector<std::vector<std::string>> classes;
    for (const FleetClass& members : result_.classes) classes.push_back(members.nodes);
    take(judge_inventory(run_, classes));
    for (std::size_t index = 0; index < run_.criteria.size(); ++index) conclude_criterion(index);
    result_.verdict = selected_ == 0 ? Verdict::incomplete : Verdict::pass;
    for (const CriterionVerdict& tally : result_.criteria) result_.verdict = std::max(result_.verdict, tally.verdict);
    for (std::size_t index = 0; index < result_.nodes.size(); ++index) {
      NodeVerdict& node = result_.nodes[index];
      if (run_.needs_criteria && !judged_[index] && node.name != kSchedulerNode)
        node.findings.push_back(unjudged_node_finding());
      if (!has_figure_[index]) node.findings = {empty_node_finding()};
      node.findings = gravest_first(std::move(node.findings));
      node.verdict = node.findings.empty() ? Verdict::pass : node.findings.front().verdict;
      result_.verdict = std::max(result_.verdict, node.verdict);
    }
    return std::move(result_);
  }

 private:
  void add_node(std::string_view name) {
    if (node_index_.try_emplace(name, result_.nodes.size()).second)
      result_.nodes.push_back({.name = std::string(name)});
  }

  bool holds_on(const Criterion& criterion, const std::string& node) const {
    const Metric* metric = find_metric(run_.metrics, criterion.metric);
    if ((metric != nullptr && metric->subsystem == kSchedulerNode) != (node == kSchedulerNode)) return false;
    if (criterion.node_class.empty()) return true;
    const auto facts = run_.inventory.find(node);
    return facts != run_.inventory.end() && facts->second.contains(kClassFact) &&
           facts->second.at(kClassFact) == criterion.node_class;
  }

  bool applies(const Criterion& criterion, std::uint32_t row) const {
    return holds_on(criterion, table_.node[row]) && (criterion.part.empty() || criterion.part == table_.part[row]) &&
           std::ranges::includes(table_.parameters[row], criterion.parameters);
  }

  Facts stand_in_of(const Criterion& criterion) const {
    const Metric* metric = find_metric(run_.metrics, criterion.metric);
    return metric ? metric->stand_in : Facts();
  }

  bool stands_in(const Criterion& criterion, std::uint32_t row) const {
    const Facts stand_in = stand_in_of(criterion);
    return std::ranges::includes(table_.parameters[row], stand_in) &&
           !std::ranges::includes(criterion.parameters, stand_in);
  }

  void hold_to(std::size_t index, Attempts& attempts, std::vector<Finding>& findings) {
    const Criterion& criterion = run_.criteria[index];
    CriterionVerdict& tally = result_.criteria[index];
    FigureVerdict& figure = attempts.figure;
    if (std::isnan(figure.value)) {
      ++(figure.verdict == Verdict::fail ? tally.broken : tally.unmeasured);
      tally.verdict = std::max(tally.verdict, figure.verdict);
      return;
    }
    figure.judged = true;
    if (const double room = margin(criterion, figure.value); !tally.worst || room < tally.margin) {
      tally.worst = result_.figures.size();
      tally.margin = room;
    }
    if (meets(criterion, figure.value)) {
      ++tally.met;
    } else {
      ++tally.missed;
      figure.slow = true;
      tally.verdict = figure.verdict = Verdict::fail;
      findings.push_back(missed_finding(run_, attempts, criterion));
    }
    const auto good = static_cast<std::size_t>(
        std::ranges::count_if(attempts.values, [&](double value) { return meets(criterion, value); }));
    if (good > 0 && good < attempts.values.size())
      findings.push_back(intermittent_finding(run_, attempts, good, &criterion));
  }

  void conclude_criterion(std::size_t index) {
    const Criterion& criterion = run_.criteria[index];
    CriterionVerdict& tally = result_.criteria[index];
    const Finding unmatched = unmatched_finding(run_, criterion);
    for (std::size_t node = 0; node < selected_; ++node) {
      if (matched_[index][node] || !holds_on(run_.criteria[index], result_.nodes[node].name)) continue;
      ++tally.unmeasured;
      if (has_figure_[node])
        result_.nodes[node].findings.push_back(
            stood_in_[index][node] ? stand_in_finding(criterion, stand_in_of(criterion)) : unmatched);
    }
    if (tally.unmeasured > 0 || !tally.worst) tally.verdict = std::max(tally.verdict, Verdict::incomplete);
  }

  const Run& run_;
  const MeasurementTable& table_;
  Judgement result_;
  std::size_t selected_ = 0;  // the first so many of result_.nodes
  std::unordered_map<std::string_view, std::size_t> node_index_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> criteria_of_;  // by metric
  std::vector<bool> has_figure_;                                                // by node
  std::vector<bool> judged_;                                                    // by node: some criterion matched
  std::vector<std::vector<bool>> matched_;                                      // by criterion and node
  std::vector<std::vector<bool>> stood_in_;  // likewise: a stand-in was within the limits
};

}  // namespace

Judgement judge(const Run& run) {
  Judge judge(run);
  for_each_figure(run.measurements,
                  [&](std::span<const std::uint32_t> rows) { judge.weigh(combine_attempts(run.measurements, rows)); });
  return std::move(judge).conclude();
}

Judgement judge_job(const Run& run) { return judge(run); }

std::set<std::pair<std::string, int>> slow_steps(const Run& run, const Judgement& judgement) {
  std::set<std::pair<std::string, int>> steps;
  for (const FigureVerdict& figure : judgement.figures)
    if (figure.slow) steps.emplace(run.measurements.node[figure.row], step_of(run.measurements.provenance[figure.row]));
  return steps;
}

}  // namespace shakedown
