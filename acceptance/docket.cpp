#include "acceptance/docket.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "acceptance/findings.hpp"
#include "store/likeness.hpp"
#include "store/pattern.hpp"

namespace shakedown {

const Waiver* waiver_for(const Terms& terms, const std::string& node, const Charge& charge) {
  // What gave no value was not measured, and so can never pass.
  for (const Outcome outcome : {Outcome::wrong_answer, Outcome::error, Outcome::timeout, Outcome::node_failure})
    if (charge.cause == to_string(outcome)) return nullptr;
  const auto fits = [](const std::string& pattern, const std::string& text) {
    return pattern.empty() || matches_pattern(pattern, text);
  };
  const auto found = std::ranges::find_if(terms.waivers, [&](const Waiver& waiver) {
    return fits(waiver.metric, charge.metric) && fits(waiver.part, charge.part) && fits(waiver.clause, charge.clause) &&
           fits(waiver.cause, charge.cause) &&
           (waiver.nodes.empty() || std::ranges::find(waiver.nodes, node) != waiver.nodes.end());
  });
  return found == terms.waivers.end() ? nullptr : &*found;
}

Docket::Docket(const Run& judged) : run(judged), table(judged.measurements), matcher(judged), rows(table) {
  for (const std::string& name : run.nodes) add_node(name);
  selected = result.nodes.size();
  // A host that was not selected is owed no criterion, but what went wrong on it still counts.
  for (const std::string_view name : std::set<std::string_view>(table.node.labels().begin(), table.node.labels().end()))
    if (name != kClusterNode) add_node(name);
  cluster = add_node(kClusterNode);
  for (const std::string& name : table.node.labels()) node_by_code_.push_back(node_by_name_.at(name));
  standings.resize(result.nodes.size());
  result.waived.resize(run.terms.waivers.size());

  result.figures.reserve(rows.size());
  for (std::size_t figure = 0; figure < rows.size(); ++figure) result.figures.push_back(attempts(figure).figure);
  marks.resize(rows.size());
  const auto kind = [&](std::size_t figure) {
    return std::pair(table.metric.codes()[row(figure)], table.parameters.codes()[row(figure)]);
  };
  for (std::size_t first = 0, last = 0; first < rows.size(); first = last) {
    while (last < rows.size() && kind(last) == kind(first)) ++last;
    stretches.emplace_back(first, last);
    if (is_a(MetricKind::shared, first)) mark_copies(stretches.back());
  }
}

std::size_t Docket::add_node(std::string_view name) {
  const auto [entry, is_new] = node_by_name_.try_emplace(name, result.nodes.size());
  if (is_new) result.nodes.push_back({.name = std::string(name)});
  return entry->second;
}

void Docket::mark_copies(Stretch stretch) {
  std::set<std::tuple<std::uint32_t, int, Outcome, double, std::uint32_t>> seen;
  for (const std::size_t index : stretch) {
    const FigureVerdict& figure = result.figures[index];
    marks[index].copy =
        figure.outcome != Outcome::not_run &&
        !seen.emplace(table.part.codes()[figure.row], step_of(table.provenance[figure.row]), figure.outcome,
                      std::fmin(figure.value, HUGE_VAL), table.detail.codes()[figure.row])
             .second;
  }
}

std::size_t Docket::node_named(const std::string& name) const {
  const auto found = node_by_name_.find(name);
  return found == node_by_name_.end() ? cluster : found->second;
}

Charge Docket::charge_of(std::size_t figure, std::string cause, std::string clause) const {
  return {table.metric[row(figure)], table.part[row(figure)], std::move(clause), std::move(cause)};
}

// Where everything fails on every node, the findings would be larger than the run. The first of each metric has
// precedence, so that a node's hundred slow cores do not crowd out its slow memory.
bool Docket::has_room(std::size_t node, Verdict verdict, const std::string& metric) {
  constexpr std::size_t kInAll = 40'000;
  const std::size_t most = node == cluster ? kInAll / 20 : std::max<std::size_t>(kInAll / standings.size(), 4);
  const auto kind = static_cast<std::size_t>(verdict);
  std::size_t& kept = standings[node].kept.at(kind);
  const bool room = kept < most || (kept < 2 * most && result.nodes[node].findings.back().metric != metric);
  ++(room ? kept : standings[node].dropped.at(kind));
  return room;
}

const Waiver* Docket::charge(std::size_t node, Verdict verdict, const Charge& charge,
                             const std::function<Finding()>& word) {
  const Waiver* waiver = verdict == Verdict::fail ? waiver_for(run.terms, result.nodes[node].name, charge) : nullptr;
  if (waiver) {
    ++result.waived[static_cast<std::size_t>(waiver - run.terms.waivers.data())];
    verdict = Verdict::pass;
  }
  if (has_room(node, verdict, charge.metric)) {
    Finding& finding = result.nodes[node].findings.emplace_back(word());
    finding.verdict = verdict;
    if (waiver) finding.waiver = waiver->reason;
  }
  return waiver;
}

const Waiver* Docket::charge(std::size_t node, Finding finding) {
  return charge(node, finding.verdict, {finding.metric, finding.part, finding.clause, finding.cause},
                [&] { return std::move(finding); });
}

void Docket::record(std::size_t node, Finding finding) { result.nodes[node].findings.push_back(std::move(finding)); }

void Docket::note_disagreement(std::size_t figure, const Criterion& limits) {
  if (rows[figure].size() < 2) return;
  const Attempts all = attempts(figure);
  const auto good =
      static_cast<std::size_t>(std::ranges::count_if(all.values, [&](double value) { return meets(limits, value); }));
  if (good == 0 || good == all.values.size() || std::exchange(marks[figure].disagrees, true)) return;
  charge(answerable(figure), Verdict::pass, charge_of(figure, "intermittent"),
         [&] { return intermittent_finding(run, all, good, &limits); });
}

}  // namespace shakedown
