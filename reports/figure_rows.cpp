#include "reports/figure_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "acceptance/wording.hpp"
#include "reports/summary.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostPartsListed = 8;
constexpr std::size_t kFewestSweepPoints = 5;

using Figures = std::vector<const FigureVerdict*>;

std::size_t total(const std::vector<Spread>& points, std::size_t Spread::* count) {
  std::size_t sum = 0;
  for (const Spread& point : points) sum += point.*count;
  return sum;
}

Spread spread_of(const Figures& figures) {
  Spread spread;
  std::vector<double> values;
  for (const FigureVerdict* figure : figures) {
    spread.verdict = std::max(spread.verdict, figure->verdict);
    if (figure->judged) ++spread.judged;
    if (!std::isnan(figure->value)) values.push_back(figure->value);
    spread.least = std::fmin(spread.least, figure->value);
    spread.greatest = std::fmax(spread.greatest, figure->value);
  }
  spread.measured = values.size();
  spread.median = median(std::move(values));
  return spread;
}

// `alike` share their metric and parameters. Two paths are two filesystems, so parts are pooled only when many.
void add_rows(const Run& run, std::span<const FigureVerdict> alike, std::vector<FigureRow>& rows) {
  const MeasurementTable& table = run.measurements;
  std::map<std::string, Figures> by_part;
  for (const FigureVerdict& figure : alike) by_part[table.part[figure.row]].push_back(&figure);
  if (by_part.size() > kMostPartsListed) {
    Figures all;
    for (const FigureVerdict& figure : alike) all.push_back(&figure);
    by_part = {{counted(by_part.size(), "part"), all}};
  }
  for (const auto& [part, figures] : by_part) {
    const std::uint32_t row = figures.front()->row;
    rows.push_back({.metric = table.metric[row],
                    .unit = std::string(unit_of(run.metrics, table.metric[row])),
                    .part = part,
                    .parameters = table.parameters[row],
                    .points = {spread_of(figures)},
                    .example = row});
  }
}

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
      Sweep& sweep = candidates[{row.metric, row.part, name, others}];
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
    for (const auto& [x, row] : sweep->members) points.emplace_back(std::exchange(row->points, {}).front()).x = x;
    FigureRow& first = *sweep->members.front().second;
    first.points = std::move(points);
    first.swept = sweep->parameter;
    first.parameters.erase(first.swept);
  }
  std::erase_if(rows, [](const FigureRow& row) { return row.points.empty(); });
}

}  // namespace

Verdict FigureRow::verdict() const { return std::ranges::max(points, {}, &Spread::verdict).verdict; }

bool FigureRow::has_verdict() const { return verdict() != Verdict::pass || total(points, &Spread::judged) > 0; }

std::string FigureRow::status() const {
  if (has_verdict()) return capitals(verdict());
  return total(points, &Spread::measured) == 0 ? "n/a" : "recorded";
}

std::string FigureRow::describe_share_judged() const {
  const std::size_t judged = total(points, &Spread::judged);
  const std::size_t measured = total(points, &Spread::measured);
  return judged == 0 || judged == measured ? "" : fmt::format("{} of {} judged", judged, measured);
}

std::string FigureRow::describe_point(const Spread& point) const {
  return fmt::format("{} at {}{}", describe_value(point.median, unit), counts_bytes(swept) ? "" : swept + "=",
                     describe_x(point.x));
}

std::string FigureRow::describe_median() const {
  return swept.empty() ? describe_value(points.front().median, unit)
                       : describe_point(points.front()) + " to " + describe_point(points.back());
}

std::string FigureRow::describe_range() const {
  const Spread& point = points.front();
  if (!swept.empty() || point.measured < 2) return "";
  return describe_value(point.least, unit) + " to " + describe_value(point.greatest, unit);
}

std::string FigureRow::describe_x(double x) const { return format_quantity(x, counts_bytes(swept) ? "B" : "", 4); }

std::vector<FigureRow> figure_rows(const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const auto kind = [&](const FigureVerdict& figure) {
    return std::pair(table.metric.codes()[figure.row], table.parameters.codes()[figure.row]);
  };
  std::vector<FigureRow> rows;
  for (auto first = judgement.figures.begin(); first != judgement.figures.end();) {
    const auto last =
        std::find_if(first, judgement.figures.end(), [&](const auto& f) { return kind(f) != kind(*first); });
    add_rows(run, {first, last}, rows);
    first = last;
  }
  merge_sweeps(rows);
  std::multimap<const Metric*, FigureRow*> by_metric;
  for (FigureRow& row : rows) by_metric.emplace(find_metric(run.metrics, row.metric), &row);
  std::vector<FigureRow> sorted;
  sorted.reserve(rows.size());
  for (const auto& [metric, row] : by_metric) sorted.push_back(std::move(*row));
  return sorted;
}

std::string describe_value(double value, std::string_view unit) {
  // Pure numbers, such as a plaquette, are there to be compared digit by digit.
  return std::isnan(value) ? "-" : format_quantity(value, unit, unit.empty() ? 10 : 3);
}

}  // namespace shakedown
