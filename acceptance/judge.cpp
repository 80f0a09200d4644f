#include "acceptance/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "acceptance/causes.hpp"
#include "acceptance/classes.hpp"
#include "acceptance/contract.hpp"
#include "acceptance/docket.hpp"
#include "acceptance/findings.hpp"
#include "acceptance/fleet.hpp"
#include "acceptance/inventory/judge.hpp"
#include "acceptance/links/judge.hpp"
#include "acceptance/rating.hpp"
#include "acceptance/series/judge.hpp"
#include "acceptance/stability.hpp"
#include "store/likeness.hpp"
#include "store/link_figures.hpp"

namespace shakedown {
namespace {

void assign_classes(Docket& docket) {
  docket.result.classes = node_classes(docket.run);
  for (const FleetClass& members : docket.result.classes)
    for (const std::string& node : members.nodes)
      docket.result.nodes[docket.node_named(node)].node_class = members.name;
}

// Hands the figures of one kind to their own judge.
void consult(Docket& docket, MetricKind kind, std::vector<Blame> (*judge_them)(const Run&, std::span<FigureVerdict>)) {
  std::vector<std::size_t> indices;
  std::vector<FigureVerdict> figures;
  for (std::size_t index = 0; index < docket.result.figures.size(); ++index) {
    if (!docket.is_a(kind, index) || (kind == MetricKind::link && docket.table.peers[docket.row(index)].empty()))
      continue;
    indices.push_back(index);
    figures.push_back(docket.result.figures[index]);
  }
  for (Blame& blame : judge_them(docket.run, figures))
    docket.charge(docket.node_named(blame.node), std::move(blame.finding));
  for (std::size_t i = 0; i < indices.size(); ++i) {
    docket.result.figures[indices[i]] = figures[i];
    if (kind == MetricKind::link && figures[i].by_fleet)
      docket.standings[docket.node_of(indices[i])].speed_judged = true;
  }
}

// What went wrong with a figure, whatever its speed.
void weigh_outcome(Docket& docket, std::size_t index) {
  FigureVerdict& figure = docket.result.figures[index];
  if (figure.outcome == Outcome::not_applicable) return;
  const bool valueless = std::isnan(figure.value);
  const bool nodes_own = figure.outcome == Outcome::not_run || figure.outcome == Outcome::node_failure;
  const std::size_t node = nodes_own ? docket.node_of(index) : docket.answerable(index);
  if (!valueless || node == docket.node_of(index)) docket.standings[docket.node_of(index)].has_figure = true;
  if ((docket.marks[index].copy && !nodes_own) || (valueless && figure.judged && docket.is_a(MetricKind::link, index)))
    return;

  const Facts& provenance = docket.table.provenance[figure.row];
  const auto cause = provenance.find(kCause);
  const auto word = [&] { return broken_finding(docket.run, figure); };
  if (figure.outcome == Outcome::wrong_answer) {
    docket.record(node, word());
  } else if (valueless || cause != provenance.end()) {
    // A fault that the benchmark has named was found out, and may be waived. A time-out never was.
    const bool named = cause != provenance.end() && (!valueless || figure.outcome == Outcome::error);
    const Charge charge = docket.charge_of(index, named ? cause->second : std::string(to_string(figure.outcome)));
    if (docket.charge(node, figure.verdict, charge, word) != nullptr) figure.verdict = Verdict::pass;
  }
  if (valueless || docket.rows[index].size() == 1) return;
  if (const Attempts attempts = docket.attempts(index); attempts.broken > 0)
    docket.charge(node, intermittent_finding(docket.run, attempts, attempts.values.size(), nullptr));
}

CriterionVerdict hold_to(Docket& docket, std::size_t index) {
  const Criterion& criterion = docket.run.criteria[index];
  if (criterion.kind == CriterionKind::fact) return hold_inventory_to(docket, criterion);
  return criterion.kind == CriterionKind::cluster ? hold_cluster_to(docket, criterion)
                                                  : hold_figures_to(docket, index, true);
}

void consult_inventory(Docket& docket) {
  std::vector<std::vector<std::string>> classes;
  classes.reserve(docket.result.classes.size());
  for (const FleetClass& members : docket.result.classes) classes.push_back(members.nodes);
  for (Blame& blame : judge_inventory(docket.run, classes))
    docket.charge(docket.node_named(blame.node), std::move(blame.finding));
  docket.result.differences = inventory_differences(docket.run, docket.result.classes);
}

void conclude_node(Docket& docket, std::size_t index) {
  NodeVerdict& node = docket.result.nodes[index];
  const Docket::Standing& standing = docket.standings[index];
  if (!standing.has_figure && (index < docket.selected || index != docket.cluster))
    node.findings.push_back(empty_node_finding());
  else if (index < docket.selected && docket.run.needs_criteria && !standing.speed_judged &&
           node.name != kSchedulerNode)
    node.findings.push_back(unjudged_node_finding());
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete, Verdict::pass})
    if (const std::size_t more = standing.dropped.at(static_cast<std::size_t>(verdict)); more > 0)
      node.findings.push_back(
          {.verdict = verdict,
           .cause = "more",
           .message = fmt::format("{} more like these are not spelt out; the CSV report has every figure", more)});
  node.findings = group_by_cause(std::move(node.findings), docket.run.metrics);
  node.verdict = node.findings.empty() ? Verdict::pass : node.findings.front().verdict;
}

Judgement conclude(Docket& docket) {
  Judgement& result = docket.result;
  result.verdict = docket.selected == 0 ? Verdict::incomplete : Verdict::pass;
  for (std::size_t index = 0; index < result.figures.size(); ++index) {
    FigureVerdict& figure = result.figures[index];
    const bool held = figure.judged || figure.by_contract || figure.by_fleet || figure.by_baseline;
    figure.judged = held && !std::isnan(figure.value);
    if (figure.outcome == Outcome::wrong_answer) result.verdict = Verdict::fail;
  }
  for (std::size_t index = 0; index < result.nodes.size(); ++index) {
    conclude_node(docket, index);
    result.verdict = std::max(result.verdict, result.nodes[index].verdict);
  }
  if (docket.cluster >= docket.selected && result.nodes.back().findings.empty()) result.nodes.pop_back();
  return std::move(result);
}

void weigh_figures(Docket& docket) {
  assign_classes(docket);
  consult(docket, MetricKind::link, judge_links);
  for (std::size_t index = 0; index < docket.result.figures.size(); ++index) weigh_outcome(docket, index);
  consult(docket, MetricKind::series, judge_series);
}

}  // namespace

Judgement judge(const Run& run) {
  Docket docket(run);
  weigh_figures(docket);
  consult_inventory(docket);
  docket.result.ratings = work_out_ratings(run, docket.result.figures);
  docket.result.ledger = work_out_ledger(run);
  for (std::size_t index = 0; index < run.criteria.size(); ++index)
    docket.result.criteria.push_back(hold_to(docket, index));
  judge_fleet(docket);
  if (docket.result.ledger) judge_stability(docket, *docket.result.ledger);

  Judgement result = conclude(docket);
  for (std::size_t index = 0; index < run.criteria.size(); ++index)
    if (!run.criteria[index].advisory) result.verdict = std::max(result.verdict, result.criteria[index].verdict);
  return result;
}

Judgement judge_job(const Run& run) {
  Docket docket(run);
  weigh_figures(docket);
  for (std::size_t index = 0; index < run.criteria.size(); ++index)
    docket.result.criteria.push_back(run.criteria[index].kind == CriterionKind::each
                                         ? hold_figures_to(docket, index, false)
                                         : CriterionVerdict{.verdict = Verdict::incomplete});
  return conclude(docket);
}

std::set<std::pair<std::string, int>> slow_steps(const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const Matcher matcher(run);
  std::set<std::pair<std::string, int>> steps;
  for (const FigureVerdict& figure : judgement.figures) {
    if (!figure.slow) continue;
    const std::uint32_t row = figure.row;
    const Facts& provenance = table.provenance[row];
    const MetricKind kind = matcher.metric(row) ? matcher.metric(row)->kind : MetricKind::figure;
    // A series is its own repeats, and a matrix of links has retested its slow pairs itself.
    const bool repeated = kind == MetricKind::series || (kind == MetricKind::link && provenance.contains(kRoundFact) &&
                                                         matcher.missed(row, figure.value) == nullptr);
    Charge charge{table.metric[row], table.part[row]};
    if (figure.verdict == Verdict::pass && matcher.missed(row, figure.value) == nullptr) charge.cause = "outlier";
    if (!repeated && kind != MetricKind::shared && !in_stability_phase(provenance) &&
        waiver_for(run.terms, table.node[row], charge) == nullptr)
      steps.emplace(table.node[row], step_of(provenance));
  }
  return steps;
}

}  // namespace shakedown
