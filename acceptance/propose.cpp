#include "acceptance/propose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "acceptance/matching.hpp"
#include "acceptance/outliers.hpp"
#include "store/likeness.hpp"
#include "store/link_figures.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// Of a longer sweep, a contract names the two ends.
constexpr std::size_t kLongestSweep = 4;

// To three digits, away from the figures.
double rounded_limit(double limit, Better better) {
  const double step = std::pow(10.0, std::floor(std::log10(limit)) - 2);
  const double steps = better == Better::higher ? std::floor(limit / step + 1e-9) : std::ceil(limit / step - 1e-9);
  return parse_number(fmt::format("{:.3g}", steps * step)).value_or(limit);
}

// What a criterion can tell figures apart by: class, metric, parameters and part.
using Subject = std::tuple<std::string, std::string, Facts, std::string>;

std::map<Subject, std::vector<double>> healthy_figures(const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const Matcher matcher(run);
  std::map<std::string_view, const NodeVerdict*> nodes;
  for (const NodeVerdict& node : judgement.nodes) nodes[node.name] = &node;
  std::map<Subject, std::vector<double>> values;
  for (const FigureVerdict& figure : judgement.figures) {
    const Metric* metric = matcher.metric(figure.row);
    const auto node = nodes.find(table.node[figure.row]);
    if (metric == nullptr || !is_speed(metric) || !(figure.value > 0) || figure.slow || node == nodes.end() ||
        node->second->verdict == Verdict::fail || node->second->node_class.empty() ||
        in_stability_phase(table.provenance[figure.row]))
      continue;
    // The size of the job is left out, so that a bid on a few nodes can bind a delivery of many.
    Facts parameters = table.parameters[figure.row];
    parameters.erase(kRetest);
    if (metric->kind != MetricKind::shared) parameters.erase(kJobNodes);
    const std::string& part = table.part[figure.row];
    const bool one_class = judgement.classes.size() == 1 || metric->kind == MetricKind::shared;
    values[{one_class ? "" : node->second->node_class, metric->name, parameters,
            is_interchangeable(part) ? std::string(kind_of_part(part)) + "*" : part}]
        .push_back(figure.value);
  }
  return values;
}

void thin_sweeps(std::vector<Criterion>& criteria) {
  std::map<Subject, std::vector<double>> sweeps;
  const auto size_of = [](const Criterion& criterion) {
    return criterion.parameters.contains("bytes") ? parse_number(criterion.parameters.at("bytes")).value_or(0) : 0;
  };
  const auto sweep_of = [&](const Criterion& criterion) -> std::vector<double>& {
    Facts others = criterion.parameters;
    others.erase("bytes");
    return sweeps[{criterion.node_class, criterion.metric, others, criterion.part}];
  };
  for (const Criterion& criterion : criteria) sweep_of(criterion).push_back(size_of(criterion));
  std::erase_if(criteria, [&](const Criterion& criterion) {
    const std::vector<double>& sizes = sweep_of(criterion);
    return sizes.size() > kLongestSweep && size_of(criterion) > std::ranges::min(sizes) &&
           size_of(criterion) < std::ranges::max(sizes);
  });
}

// A criterion also holds for figures that have more parameters than it names, or a part where it names none.
bool covers(const Subject& wide, const Subject& narrow) {
  const auto& [node_class, metric, parameters, part] = wide;
  return node_class == std::get<0>(narrow) && metric == std::get<1>(narrow) &&
         std::ranges::includes(std::get<2>(narrow), parameters) && (part.empty() || part == std::get<3>(narrow));
}

}  // namespace

std::vector<Criterion> propose_criteria(const Run& run, const Judgement& judgement, double margin) {
  std::map<Subject, double> limits;
  for (const auto& [subject, values] : healthy_figures(run, judgement)) {
    const Metric& metric = *find_metric(run.metrics, std::get<1>(subject));
    const Norm norm = norm_of(values);
    const double worst = metric.better == Better::higher ? std::ranges::min(values) : std::ranges::max(values);
    const double gap = std::max({margin, metric.least_gap, std::min(4 * norm.spread, 0.5),
                                 shortfall(worst, norm.median, metric.better) + 0.01});
    limits[subject] = norm.median * (metric.better == Better::higher
                                         ? std::max(1 - gap, 0.5 * worst / norm.median * std::max(1 - margin, 0.01))
                                         : 1 + gap);
  }

  std::vector<Criterion> criteria;
  for (auto [subject, limit] : limits) {
    const auto& [node_class, name, parameters, part] = subject;
    const Metric& metric = *find_metric(run.metrics, name);
    const bool higher = metric.better == Better::higher;
    for (auto other = limits.lower_bound({node_class, name, {}, ""});
         other != limits.end() && std::get<1>(other->first) == name; ++other)
      if (covers(subject, other->first))
        limit = higher ? std::min(limit, other->second) : std::max(limit, other->second);
    Criterion& criterion = criteria.emplace_back(Criterion{
        .metric = name, .unit = metric.unit, .parameters = parameters, .part = part, .node_class = node_class});
    (higher ? criterion.min : criterion.max) = rounded_limit(limit, metric.better);
  }
  thin_sweeps(criteria);
  return criteria;
}

}  // namespace shakedown
