#include "reports/prometheus.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "acceptance/wording.hpp"
#include "reports/gauges.hpp"
#include "reports/spelt_labels.hpp"
#include "reports/summary.hpp"
#include "store/likeness.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

constexpr std::array kVerdicts{Verdict::pass, Verdict::incomplete, Verdict::fail};

double truth(bool holds) { return holds ? 1 : 0; }

void write_run(std::ostream& out, const Run& run, const Judgement& judgement) {
  const Gauges verdicts(out, "run_verdict", "1 for the verdict of the run, and 0 for the other two.");
  for (const Verdict verdict : kVerdicts)
    verdicts.add({{"plan", run.name}, {"verdict", to_string(verdict)}}, truth(verdict == judgement.verdict));
  Gauges(out, "run_start_timestamp_seconds", "When the run began.").add({{"plan", run.name}}, run.started);
  Gauges(out, "run_end_timestamp_seconds", "When the run ended.").add({{"plan", run.name}}, run.finished);
  const Gauges nodes(out, "run_nodes", "The number of nodes with each verdict.");
  for (const Verdict verdict : kVerdicts)
    nodes.add({{"plan", run.name}, {"verdict", to_string(verdict)}},
              static_cast<double>(hosts_with(judgement, verdict).size()));
}

void write_nodes(std::ostream& out, const Run& run, const Judgement& judgement) {
  const Gauges verdicts(out, "node_verdict", "1 for the verdict of the node, and 0 for the other two.");
  for (const NodeVerdict& node : judgement.nodes)
    for (const Verdict verdict : kVerdicts)
      verdicts.add(
          {{"plan", run.name}, {"node", node.name}, {"class", node.node_class}, {"verdict", to_string(verdict)}},
          truth(verdict == node.verdict));
  const Gauges findings(out, "node_findings", "The number of findings on the node, by their cause.");
  for (const NodeVerdict& node : judgement.nodes) {
    std::map<std::tuple<std::string_view, std::string_view, std::string_view>, double> counts;
    for (const Finding& finding : node.findings)
      ++counts[{finding.cause, finding.subsystem, to_string(finding.verdict)}];
    for (const auto& [kind, count] : counts) {
      const auto& [cause, subsystem, verdict] = kind;
      findings.add(
          {{"plan", run.name}, {"node", node.name}, {"cause", cause}, {"subsystem", subsystem}, {"verdict", verdict}},
          count);
    }
  }
}

void write_clauses(std::ostream& out, const Run& run, const Judgement& judgement) {
  // Labels need not be unique, so each clause has its number too.
  const auto add = [&](const Gauges& gauges, std::size_t i, double value) {
    const Criterion& criterion = run.criteria[i];
    gauges.add({{"plan", run.name},
                {"number", std::to_string(i + 1)},
                {"clause", criterion.clause},
                {"metric", criterion.metric},
                {"advisory", criterion.advisory ? "true" : "false"}},
               value);
  };
  const Gauges met(out, "clause_met", "1 if the clause was met, and 0 if it failed or was not fully measured.");
  for (std::size_t i = 0; i < run.criteria.size(); ++i)
    add(met, i, truth(judgement.criteria[i].verdict == Verdict::pass));
  const Gauges margins(out, "clause_margin_ratio", "The least margin as a share of the limit; negative if missed.");
  for (std::size_t i = 0; i < run.criteria.size(); ++i)
    if (std::isfinite(judgement.criteria[i].margin)) add(margins, i, judgement.criteria[i].margin);
}

void write_cluster(std::ostream& out, const Run& run, const Judgement& judgement) {
  const Gauges ratings(out, "rating_flops", "The rating of the cluster, in flop/s.");
  for (const Rating& rating : judgement.ratings)
    ratings.add({{"plan", run.name},
                 {"parameters", describe(rating.parameters)},
                 {"upper_bound", rating.upper_bound ? "true" : "false"}},
                rating.value);
  if (!judgement.ledger) return;
  const Gauges ledger(out, "stability", "A line of the stability ledger, in the unit that its label gives.");
  for (const LedgerLine& line : ledger_lines(*judgement.ledger))
    if (std::isfinite(line.value))
      ledger.add({{"plan", run.name}, {"metric", line.metric.name}, {"unit", line.metric.unit}}, line.value);
}

// Peers are no label: they change from run to run, and a thousand nodes would make a million series.
void write_figures(std::ostream& out, const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const SpeltLabels parameters(table.parameters, [](const Facts& facts) { return describe(facts); });
  const SpeltLabels unit(table.metric,
                         [&](const std::string& name) { return std::string(unit_of(run.metrics, name)); });
  const auto labels = [&](std::uint32_t row) {
    return std::array{table.metric.codes()[row], table.parameters.codes()[row], table.node.codes()[row],
                      table.part.codes()[row]};
  };
  const Gauges gauges(out, "figure", "A verified figure in the unit that its label gives; of several, their median.");
  for (auto next = judgement.figures.begin(); next != judgement.figures.end();) {
    const std::uint32_t row = next->row;
    std::map<std::string_view, std::vector<double>> by_phase;
    for (; next != judgement.figures.end() && labels(next->row) == labels(row); ++next)
      if (std::isfinite(next->value))
        by_phase[in_stability_phase(table.provenance[next->row]) ? kStabilityPhase : ""].push_back(next->value);
    for (auto& [phase, values] : by_phase)
      gauges.add({{"plan", run.name},
                  {"node", table.node[row]},
                  {"part", table.part[row]},
                  {"metric", table.metric[row]},
                  {"parameters", parameters[row]},
                  {"phase", phase},
                  {"unit", unit[row]}},
                 median(std::move(values)));
  }
}

}  // namespace

void write_prometheus_report(std::ostream& out, const Run& run, const Judgement& judgement) {
  write_run(out, run, judgement);
  write_nodes(out, run, judgement);
  write_clauses(out, run, judgement);
  write_cluster(out, run, judgement);
  write_figures(out, run, judgement);
}

}  // namespace shakedown
