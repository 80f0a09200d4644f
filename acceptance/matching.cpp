#include "acceptance/matching.hpp"

#include <algorithm>
#include <cmath>

#include "acceptance/classes.hpp"
#include "store/likeness.hpp"
#include "store/pattern.hpp"

namespace shakedown {

bool meets(const Criterion& criterion, double value) {
  return value >= criterion.min.value_or(-HUGE_VAL) && value <= criterion.max.value_or(HUGE_VAL);
}

double margin(const Criterion& criterion, double value) {
  const auto share = [](double gap, double limit) { return gap == 0 ? 0 : gap / std::abs(limit); };
  return std::min(criterion.min ? share(value - *criterion.min, *criterion.min) : HUGE_VAL,
                  criterion.max ? share(*criterion.max - value, *criterion.max) : HUGE_VAL);
}

Matcher::Matcher(const Run& run) : run_(run) {
  for (const std::string& name : run.measurements.metric.labels()) {
    const Metric* metric = metrics_.emplace_back(find_metric(run.metrics, name));
    std::vector<std::size_t>& candidates = candidates_.emplace_back();
    for (std::size_t index = 0; index < run.criteria.size(); ++index) {
      const Criterion& criterion = run.criteria[index];
      if (criterion.kind == CriterionKind::fact || criterion.kind == CriterionKind::cluster) continue;
      const bool same_unit =
          criterion.kind == CriterionKind::variation || metric == nullptr || metric->unit == criterion.unit;
      if (criterion.metric == name || (same_unit && matches_pattern(criterion.metric, name)))
        candidates.push_back(index);
    }
  }
}

const std::vector<std::size_t>& Matcher::candidates(std::uint32_t row) const {
  return candidates_[run_.measurements.metric.codes()[row]];
}

bool Matcher::holds_on(const Criterion& criterion, const std::string& node) const {
  if (criterion.node_class.empty()) return true;
  const Facts& facts = inventory_of(run_.inventory, node);
  // A class of the plan has no members but those that the plan names.
  return facts.contains(kClassFact) ? facts.at(kClassFact) == criterion.node_class
                                    : class_name(facts) == criterion.node_class;
}

bool Matcher::applies(const Criterion& criterion, std::uint32_t row) const {
  const MeasurementTable& table = run_.measurements;
  return (criterion.part.empty() || matches_pattern(criterion.part, table.part[row])) &&
         std::ranges::includes(table.parameters[row], criterion.parameters) && holds_on(criterion, table.node[row]) &&
         (criterion.kind == CriterionKind::variation || !is_contended(table, row, metric(row)));
}

bool Matcher::stands_in(const Criterion& criterion, std::uint32_t row) const {
  const Metric* defined = metric(row);
  return defined != nullptr && std::ranges::includes(run_.measurements.parameters[row], defined->stand_in) &&
         !std::ranges::includes(criterion.parameters, defined->stand_in);
}

const Criterion* Matcher::missed(std::uint32_t row, double value) const {
  for (const std::size_t index : candidates(row))
    if (const Criterion& criterion = run_.criteria[index]; criterion.kind == CriterionKind::each &&
                                                           !criterion.advisory && criterion.share == 1 &&
                                                           !meets(criterion, value) && applies(criterion, row))
      return &criterion;
  return nullptr;
}

bool is_contended(const MeasurementTable& table, std::uint32_t row, const Metric* metric) {
  return in_stability_phase(table.provenance[row]) &&
         (is_joint(table, row) ||
          (metric != nullptr && (metric->subsystem == "network" || metric->subsystem == "filesystem")));
}

bool is_speed(const Metric* metric) {
  return metric == nullptr || (metric->better != Better::neither && !metric->unit.empty() && metric->unit != "B");
}

bool is_comparable(const MeasurementTable& table, std::uint32_t row, const Metric* metric) {
  return metric != nullptr && metric->better != Better::neither && metric->least_gap > 0 &&
         (metric->kind != MetricKind::link || table.peers[row].empty()) && !is_contended(table, row, metric);
}

}  // namespace shakedown
