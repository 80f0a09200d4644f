#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/chart.hpp"
#include "reports/sections/sections.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostCurves = 48;
constexpr std::size_t kMostPointsListed = 64;

// Of those that failed, the value furthest from the median.
double worst_failure(const Spread& point) {
  double worst = kNoValue;
  for (const FigureVerdict* figure : point.figures)
    if (figure->verdict == Verdict::fail && !std::isnan(figure->value) &&
        (std::isnan(worst) || std::abs(figure->value - point.median) > std::abs(worst - point.median)))
      worst = figure->value;
  return worst;
}

// A limit on the whole sweep is a rule, and one on some of its points a line through those.
void add_limit(LineChart& chart, const FigureRow& sweep, const std::vector<double>& limits, const std::string& words) {
  if (std::ranges::all_of(limits, [](double limit) { return std::isnan(limit); })) return;
  if (std::ranges::count(limits, limits.front()) == std::ssize(limits)) {
    chart.limits.push_back(
        {limits.front(), fmt::format("required: {} {}", words, describe_value(limits.front(), sweep.metric))});
    return;
  }
  ChartLine& line =
      chart.lines.emplace_back(ChartLine{.name = fmt::format("required: {} this", words), .is_limit = true});
  for (std::size_t i = 0; i < limits.size(); ++i) line.points.push_back({sweep.points[i].x, limits[i]});
}

LineChart chart_of(const Dossier& dossier, const FigureRow& sweep) {
  const bool several = sweep.total(&Spread::measured) > sweep.points.size();
  const bool doubles = sweep.points.front().x > 0 && sweep.points.back().x >= 16 * sweep.points.front().x &&
                       sweep.points[1].x - sweep.points[0].x < (sweep.points.back().x - sweep.points.front().x) /
                                                                   static_cast<double>(2 * sweep.points.size());
  LineChart chart{
      .x = {sweep.swept, counts_bytes(sweep.swept) ? "B" : "", doubles ? Axis::Kind::doubling : Axis::Kind::linear},
      .y = {describe_direction(sweep.metric.better), sweep.metric.unit},
      .lines = {{.name = several ? "median" : "", .band = "least to greatest"}, {}}};
  std::vector<double> mins;
  std::vector<double> maxes;
  for (const Spread& point : sweep.points) {
    const double worst = worst_failure(point);
    chart.lines[0].points.push_back(
        {point.x, point.median, point.least, point.greatest, false, sweep.describe_point(point)});
    // Each cross stands alone: they may be of different nodes.
    chart.lines[1].points.push_back(
        {.x = point.x, .y = worst, .failed = !std::isnan(worst), .tip = describe_value(worst, sweep.metric)});
    chart.lines[1].points.push_back({point.x});
    const ContractLimits limits = contract_limits(dossier, *point.figures.front());
    mins.push_back(limits.min.value_or(kNoValue));
    maxes.push_back(limits.max.value_or(kNoValue));
  }
  add_limit(chart, sweep, mins, "at least");
  add_limit(chart, sweep, maxes, "at most");
  return chart;
}

void add_points(Element figure, const FigureRow& sweep) {
  if (sweep.points.size() > kMostPointsListed) return;
  const Element details = figure.add("details");
  details.add("summary", fmt::format("All {} points", sweep.points.size()));
  const Element table = add_table(
      details,
      {{sweep.swept}, {"Least", "number"}, {"Median", "number"}, {"Greatest", "number"}, {"Result", "number"}});
  for (const Spread& point : sweep.points) {
    const Element row = table.add("tr");
    row.add("td", sweep.describe_x(point.x));
    for (const double value : {point.least, point.median, point.greatest})
      row.add("td", clipped(describe_value(value, sweep.metric), 40), "right");
    const Element status = row.add("td", "", "number");
    if (point.judged > 0 || point.verdict != Verdict::pass) add_badge(status, point.verdict);
  }
}

}  // namespace

void add_curves(const Outline& outline, const Dossier& dossier) {
  const auto all = rows_where(
      dossier.figures, [](const FigureRow& row) { return !row.swept.empty() && row.total(&Spread::measured) > 0; });
  if (all.empty()) return;
  const auto sweeps = most_telling(all, kMostCurves);
  const Element section = outline.add(
      "Curves", "Figures that differ in one parameter alone. At each point, a cross marks the worst that failed.");
  note_fewer(section, sweeps.size(), all.size());
  const Element gallery = add_gallery(section);
  for (const FigureRow* sweep : sweeps) {
    const Element figure = add_figure(gallery, *sweep);
    add_line_chart(figure, chart_of(dossier, *sweep));
    add_points(figure, *sweep);
  }
}

}  // namespace shakedown
