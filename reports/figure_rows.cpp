#include "reports/figure_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "acceptance/matching.hpp"
#include "acceptance/wording.hpp"
#include "reports/summary.hpp"
#include "store/likeness.hpp"
#include "store/pattern.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostPartsListed = 8;
constexpr std::size_t kMostClassesListed = 8;
constexpr std::size_t kFewestSweepPoints = 5;

using Figures = std::vector<const FigureVerdict*>;

Spread spread_of(Figures figures) {
  Spread spread;
  std::vector<double> values;
  for (const FigureVerdict* figure : figures) {
    spread.verdict = std::max(spread.verdict, figure->verdict);
    if (figure->verdict == Verdict::fail) ++spread.failed;
    if (figure->verdict == Verdict::pass && figure->slow) ++spread.excused;
    if (std::isnan(figure->value)) continue;
    if (figure->judged) ++spread.judged;
    values.push_back(figure->value);
    spread.least = std::fmin(spread.least, figure->value);
    spread.greatest = std::fmax(spread.greatest, figure->value);
  }
  spread.measured = values.size();
  spread.median = median(std::move(values));
  spread.figures = std::move(figures);
  return spread;
}

// Divides figures that share their metric and parameters into rows.
class Divider {
 public:
  Divider(const Run& run, const Judgement& judgement) : run_(run), table_(run.measurements) {
    std::map<std::string_view, std::string_view> by_node;
    if (judgement.classes.size() > 1 && judgement.classes.size() <= kMostClassesListed)
      for (const NodeVerdict& node : judgement.nodes) by_node.emplace(node.name, node.node_class);
    for (const std::string& node : table_.node.labels())
      classes_.push_back(by_node.contains(node) ? by_node[node] : "");
    for (const Facts& provenance : table_.provenance.labels()) in_stability_.push_back(in_stability_phase(provenance));
    for (const Metric& metric : run.metrics) metrics_.emplace(metric.name, &metric);
  }

  void add_rows(std::span<const FigureVerdict> alike, std::vector<FigureRow>& rows) const {
    const std::uint32_t first = alike.front().row;
    const auto defined = metrics_.find(table_.metric[first]);
    FigureRow row{.metric = defined == metrics_.end() ? Metric{.name = table_.metric[first]} : *defined->second};
    const bool of_one_node = row.metric.kind != MetricKind::link && row.metric.kind != MetricKind::shared;
    std::map<std::pair<bool, std::string_view>, Figures> by_setting;
    for (const FigureVerdict& figure : alike)
      by_setting[{in_stability_[table_.provenance.codes()[figure.row]],
                  of_one_node ? classes_[table_.node.codes()[figure.row]] : ""}]
          .push_back(&figure);
    for (auto& [setting, figures] : by_setting) {
      row.parameters = table_.parameters[first];
      if (setting.first) row.parameters.emplace(kPhaseFact, kStabilityPhase);
      if (!setting.second.empty()) row.parameters.emplace(kClassFact, setting.second);
      for (auto& [part, its] : by_part(std::move(figures))) {
        FigureRow& added = rows.emplace_back(row);
        added.part = part;
        added.points.push_back(spread_of(std::move(its)));
      }
    }
  }

 private:
  // Two paths are two filesystems, so parts are pooled only if they are many, or are a fleet's cores or the like and
  // answer to the same limits.
  std::map<std::string, Figures> by_part(Figures figures) const {
    std::map<std::string, Figures> parts;
    for (const FigureVerdict* figure : figures) parts[table_.part[figure->row]].push_back(figure);
    const bool alike =
        parts.size() > 1 && run_.nodes.size() > 1 &&
        std::ranges::all_of(parts, [&](const auto& part) { return is_interchangeable(part.first); }) &&
        std::ranges::none_of(run_.criteria, [&](const Criterion& criterion) {
          return !criterion.part.empty() && matches_pattern(criterion.metric, table_.metric[figures.front()->row]);
        });
    if (!alike && parts.size() <= kMostPartsListed) return parts;
    return {{"on " + counted(parts.size(), "part"), std::move(figures)}};
  }

  const Run& run_;
  const MeasurementTable& table_;
  std::vector<std::string_view> classes_;  // by the node's code; empty where classes are not told apart
  std::vector<bool> in_stability_;         // by the provenance's code
  std::map<std::string_view, const Metric*> metrics_;
};

// Merges rows that differ in one numeric parameter alone, the longest sweeps first. Merged rows are left without
// points.
void merge_sweeps(std::vector<FigureRow>& rows) {
  struct Sweep {
    std::string parameter;
    std::vector<std::pair<double, FigureRow*>> members;
  };
  std::map<std::tuple<std::string, std::string, std::string, Facts>, Sweep> candidates;
  for (FigureRow& row : rows) {
    for (const auto& [name, text] : row.parameters) {
      const std::optional<double> x = parse_number(text);
      if (!x) continue;
      Facts others = row.parameters;
      others.erase(name);
      Sweep& sweep = candidates[{row.metric.name, row.part, name, others}];
      sweep.parameter = name;
      sweep.members.emplace_back(*x, &row);
    }
  }
  std::multimap<std::size_t, const Sweep*, std::greater<>> by_length;
  for (const auto& [key, sweep] : candidates) by_length.emplace(sweep.members.size(), &sweep);
  for (const auto& [length, sweep] : by_length) {
    const auto taken = [](const auto& member) { return member.second->points.size() != 1; };
    if (length < kFewestSweepPoints || std::ranges::any_of(sweep->members, taken)) continue;
    std::vector<Spread> points;
    for (const auto& [x, row] : sweep->members)
      points.emplace_back(std::move(std::exchange(row->points, {}).front())).x = x;
    FigureRow& first = *sweep->members.front().second;
    first.points = std::move(points);
    first.swept = sweep->parameter;
    first.parameters.erase(first.swept);
  }
  std::erase_if(rows, [](const FigureRow& row) { return row.points.empty(); });
}

}  // namespace

std::string FigureRow::name() const { return describe_place(metric.name, part); }

std::size_t FigureRow::total(std::size_t Spread::* count) const {
  std::size_t sum = 0;
  for (const Spread& point : points) sum += point.*count;
  return sum;
}

Verdict FigureRow::verdict() const { return std::ranges::max_element(points, {}, &Spread::verdict)->verdict; }

bool FigureRow::has_verdict() const { return verdict() != Verdict::pass || total(&Spread::judged) > 0; }

std::string FigureRow::status() const {
  if (has_verdict()) return capitals(verdict());
  return applies() ? "recorded" : "n/a";
}

std::string FigureRow::describe_share_judged() const {
  const std::size_t judged = total(&Spread::judged);
  const std::size_t measured = total(&Spread::measured);
  return judged == 0 || judged == measured ? "" : fmt::format("{} of {} judged", grouped(judged), grouped(measured));
}

std::string FigureRow::describe_tolerated() const {
  const std::size_t count = total(&Spread::excused);
  return count == 0 ? "" : grouped(count) + " tolerated";
}

std::string FigureRow::describe_point(const Spread& point) const {
  return fmt::format("{} at {}{}", describe_value(point.median, metric), counts_bytes(swept) ? "" : swept + "=",
                     describe_x(point.x));
}

std::string FigureRow::describe_median() const {
  return swept.empty() ? describe_value(points.front().median, metric)
                       : describe_point(points.front()) + " to " + describe_point(points.back());
}

std::string FigureRow::describe_range() const {
  const Spread& point = points.front();
  const std::string least = describe_value(point.least, metric);
  const std::string greatest = describe_value(point.greatest, metric);
  return swept.empty() && least != greatest ? least + " to " + greatest : "";
}

std::string FigureRow::describe_x(double x) const { return format_quantity(x, counts_bytes(swept) ? "B" : "", 4); }

std::vector<FigureRow> figure_rows(const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const auto kind = [&](const FigureVerdict& figure) {
    return std::pair(table.metric.codes()[figure.row], table.parameters.codes()[figure.row]);
  };
  const Divider divider(run, judgement);
  std::vector<FigureRow> rows;
  for (auto first = judgement.figures.begin(); first != judgement.figures.end();) {
    const auto last =
        std::find_if(first, judgement.figures.end(), [&](const auto& f) { return kind(f) != kind(*first); });
    divider.add_rows({first, last}, rows);
    first = last;
  }
  merge_sweeps(rows);
  std::multimap<const Metric*, FigureRow*> by_metric;
  for (FigureRow& row : rows) by_metric.emplace(find_metric(run.metrics, row.metric.name), &row);
  std::vector<FigureRow> sorted;
  sorted.reserve(rows.size());
  for (const auto& [metric, row] : by_metric) sorted.push_back(std::move(*row));
  return sorted;
}

std::vector<const FigureRow*> most_telling(std::vector<const FigureRow*> rows, std::size_t most) {
  if (rows.size() <= most) return rows;
  const auto rank = [](const FigureRow* row) {
    return std::tuple(row->verdict() != Verdict::fail, row->verdict() == Verdict::pass, !row->applies(),
                      !is_speed(&row->metric), !row->has_verdict(), row);
  };
  std::ranges::sort(rows, {}, rank);
  rows.resize(most);
  std::ranges::sort(rows);
  return rows;
}

std::string describe_value(double value, std::string_view unit) {
  // Pure numbers, such as a plaquette, are there to be compared digit by digit.
  return std::isnan(value) ? "-" : format_quantity(value, unit, unit.empty() ? 10 : 3);
}

std::string describe_value(double value, const Metric& metric) {
  const bool noisy =
      metric.better != Better::neither || metric.kind == MetricKind::series || metric.name.ends_with("share");
  if (!noisy || !metric.unit.empty() || std::isnan(value)) return describe_value(value, metric.unit);
  return std::abs(value) < 1000 ? format_quantity(value, "", 4) : describe_value(std::round(value), "");
}

}  // namespace shakedown
