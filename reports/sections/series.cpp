#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "acceptance/wording.hpp"
#include "reports/chart.hpp"
#include "reports/sections/sections.hpp"
#include "store/statistics.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostCharts = 32;
constexpr std::size_t kMostPoints = 150;
constexpr std::size_t kMostSingledOut = 3;
// Samples are not evenly spaced, so a line breaks only after so many empty points.
constexpr std::size_t kLongestGap = 3;

using Figures = std::span<const FigureVerdict* const>;

// Nodes wait their turn in the queue, so each course is timed from its own first sample.
double length_of(const MeasurementTable& table, const FigureVerdict& figure) {
  const std::span<const double> times = table.sample_times(figure.row);
  return times.empty() ? 0 : times.back() - times.front();
}

bool stopped_early(const MeasurementTable& table, const FigureVerdict& figure, double longest) {
  return length_of(table, figure) < 0.9 * longest;
}

struct Timeline {
  double length = 0;
  std::size_t points = 2;
};

ChartLine line_of(const MeasurementTable& table, Figures figures, Timeline timeline, bool banded) {
  const double step = timeline.length / static_cast<double>(timeline.points - 1);
  std::vector<std::vector<double>> bins(timeline.points);
  for (const FigureVerdict* figure : figures) {
    const std::span<const double> times = table.sample_times(figure->row);
    const std::span<const double> values = table.sample_values(figure->row);
    for (std::size_t i = 0; i < times.size(); ++i)
      if (const double bin = std::round((times[i] - times.front()) / step);
          std::isfinite(values[i]) && bin >= 0 && bin < static_cast<double>(bins.size()))
        bins[static_cast<std::size_t>(bin)].push_back(values[i]);
  }
  ChartLine line;
  for (std::size_t i = 0, empty = 0; i < bins.size(); ++i) {
    ChartPoint point{step * static_cast<double>(i)};
    empty = bins[i].empty() ? empty + 1 : 0;
    if (empty > 0 && empty != kLongestGap) continue;
    if (empty == 0 && banded) {
      point.low = std::ranges::min(bins[i]);
      point.high = std::ranges::max(bins[i]);
    }
    point.y = median(std::move(bins[i]));
    line.points.push_back(point);
  }
  return line;
}

// Nodes that failed, by how well a course in time may explain it: 0 if one of their series did.
std::map<std::string_view, int> suspects_of(const Dossier& dossier, const std::vector<const FigureRow*>& rows) {
  const MeasurementTable& table = dossier.run.measurements;
  std::map<std::string_view, int> suspects;
  for (const FigureRow* row : rows)
    for (const FigureVerdict* figure : row->points.front().figures)
      if (figure->verdict == Verdict::fail) suspects.emplace(table.node[figure->row], 0);
  for (const NodeVerdict& node : dossier.judgement.nodes)
    if (node.verdict == Verdict::fail) suspects.emplace(node.name, 1);
  return suspects;
}

// One figure each of the few nodes that failed here, failed in another series, or failed and stopped early.
std::vector<const FigureVerdict*> singled_out(const MeasurementTable& table, Figures figures, double length,
                                              const std::map<std::string_view, int>& suspects) {
  std::multimap<int, const FigureVerdict*> ranked;
  for (const FigureVerdict* figure : figures)
    if (const auto suspect = suspects.find(table.node[figure->row]);
        suspect != suspects.end() && !table.sample_times(figure->row).empty() &&
        (suspect->second == 0 || stopped_early(table, *figure, length)))
      ranked.emplace(figure->verdict == Verdict::fail ? -1 : suspect->second, figure);
  std::vector<const FigureVerdict*> chosen;
  std::set<std::string_view> nodes;
  for (const auto& [rank, figure] : ranked)
    if (chosen.size() < kMostSingledOut && nodes.insert(table.node[figure->row]).second) chosen.push_back(figure);
  return chosen;
}

LineChart chart_of(const MeasurementTable& table, const FigureRow& row,
                   const std::map<std::string_view, int>& suspects) {
  const Figures figures = row.points.front().figures;
  Timeline timeline;
  for (const FigureVerdict* figure : figures) {
    timeline.length = std::max(timeline.length, length_of(table, *figure));
    timeline.points = std::clamp(table.sample_times(figure->row).size(), timeline.points, kMostPoints);
  }
  LineChart chart{.x = {"Time under load", "s", Axis::Kind::linear},
                  .y = {describe_direction(row.metric.better), row.metric.unit, Axis::Kind::linear},
                  .lines = {line_of(table, figures, timeline, true)}};
  chart.lines[0].band = "least to greatest";
  if (figures.size() == 1) return chart;
  chart.lines[0].name = "median of " + grouped(figures.size());
  for (const FigureVerdict* figure : singled_out(table, figures, timeline.length, suspects)) {
    ChartLine& line = chart.lines.emplace_back(line_of(table, {&figure, 1}, timeline, false));
    line.name = clipped(describe_place(table.node[figure->row], table.part[figure->row]), 60);
    if (!stopped_early(table, *figure, timeline.length)) continue;
    line.name += ", which stopped early";
    while (!line.points.empty() && std::isnan(line.points.back().y)) line.points.pop_back();
    if (!line.points.empty()) line.points.back().failed = true;
  }
  return chart;
}

}  // namespace

void add_series(const Outline& outline, const Dossier& dossier) {
  const MeasurementTable& table = dossier.run.measurements;
  const auto all = rows_where(dossier.figures, [&](const FigureRow& row) {
    return row.metric.kind == MetricKind::series && row.swept.empty() &&
           std::ranges::any_of(row.points.front().figures,
                               [&](const FigureVerdict* figure) { return length_of(table, *figure) > 0; });
  });
  if (all.empty()) return;
  const auto rows = most_telling(all, kMostCharts);
  const Element section = outline.add("Under load",
                                      "The course of each figure over time, counted from each node's first sample. Up "
                                      "to three nodes that failed have lines of their own.");
  note_fewer(section, rows.size(), all.size());
  const auto suspects = suspects_of(dossier, all);
  const Element gallery = add_gallery(section);
  for (const FigureRow* row : rows) add_line_chart(add_figure(gallery, *row), chart_of(table, *row, suspects));
}

}  // namespace shakedown
