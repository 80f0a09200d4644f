#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "reports/history/trend.hpp"
#include "reports/history/trend_words.hpp"
#include "reports/summary.hpp"
#include "reports/terminal.hpp"
#include "store/quantity.hpp"

namespace shakedown::history {
namespace {

constexpr std::size_t kMostCurves = 24;
constexpr std::size_t kMostChanges = 12;
constexpr std::size_t kMostNodeColumns = 6;

std::string spread_of(const FleetPoint& point, const std::string& unit) {
  return point.nodes == 1 ? "" : format_quantity(point.low, unit) + " to " + format_quantity(point.high, unit);
}

void write_latest(std::ostream& out, const Trend& trend, const std::vector<const Curve*>& curves) {
  Columns table;
  table.add({"Figure", "Latest", "Nodes", "Median", "10% to 90% of nodes"});
  for (const Curve* curve : std::span(curves).first(std::min(kMostCurves, curves.size()))) {
    const FleetPoint& last = curve->fleet.back();
    table.add({label_of(trend, *curve), day_of(trend.history->runs[last.run].time), grouped(last.nodes),
               format_quantity(last.median, curve->metric->unit), spread_of(last, curve->metric->unit)});
  }
  out << '\n';
  table.write(out, "", false);
  write_left_out(out, std::min(kMostCurves, curves.size()),
                 std::ranges::count_if(trend.curves, [](const Curve& curve) { return !curve.successor; }));
}

// Runs at even intervals, from the first to the last.
void write_course(std::ostream& out, const Trend& trend, const Curve& curve) {
  const std::string& unit = curve.metric->unit;
  std::vector<std::string> headings{"Run", "Nodes", "Median", "10% to 90% of nodes"};
  std::vector<const Line*> lines;
  for (std::size_t i = 0; trend.narrowed && i < curve.nodes.size() && lines.size() < kMostNodeColumns; ++i) {
    if (!trend.concerned[curve.nodes[i]]) continue;
    headings.push_back(trend.history->nodes[curve.nodes[i]].name);
    lines.push_back(curve.lines[i]);
  }
  std::vector<FleetPoint> points = curve.fleet;
  const auto value_in = [&](const Line* line, int run) {
    const auto point = std::ranges::lower_bound(*line, run, {}, &Point::run);
    return point != line->end() && point->run == run ? format_quantity(point->value, unit) : "";
  };
  if (!lines.empty())
    std::erase_if(points, [&](const FleetPoint& point) {
      return std::ranges::all_of(lines, [&](const Line* line) { return value_in(line, point.run).empty(); });
    });

  Columns table;
  table.add(headings);
  const std::size_t rows = std::min<std::size_t>(points.size(), trend.narrowed ? 20 : 6);
  if (rows < 2 && lines.empty()) return;
  for (std::size_t row = 0; row < rows; ++row) {
    const FleetPoint& point = points[row * (points.size() - 1) / std::max<std::size_t>(rows - 1, 1)];
    std::vector<std::string> cells{format_time(trend.history->runs[point.run].time).substr(0, 16), grouped(point.nodes),
                                   format_quantity(point.median, unit), spread_of(point, unit)};
    for (const Line* line : lines) cells.push_back(value_in(line, point.run));
    table.add(cells);
  }
  out << '\n' << shown(label_of(trend, curve)) << " in " << rows << " of " << counted(points.size(), "run") << '\n';
  table.write(out, "  ", false);
}

void write_rating(std::ostream& out, const Trend& trend) {
  const RatingCurve* rating = current_rating(trend);
  if (!rating) return;
  const auto at = [&](const RatingPoint& point) {
    return fmt::format("{} from {} on {}", format_quantity(point.value, "flop/s"), counted(point.nodes, "node"),
                       day_of(trend.history->runs[point.run].time));
  };
  out << "\nCluster rating" << (rating->upper_bound ? " (upper bound): " : ": ") << at(rating->points.back());
  out << (rating->points.size() > 1 ? "; " + at(rating->points.front()) : "") << '\n';
}

void write_changes(std::ostream& out, const Trend& trend, bool colour) {
  if (trend.changes.empty()) return;
  Columns table;
  for (const Change& change : std::span(trend.changes).first(std::min(kMostChanges, trend.changes.size()))) {
    const ChangeWords words = words_of(trend, change);
    table.add({words.status,
               fmt::format("{}: {} {} ({}), {}", words.who, words.figure, words.size, words.levels, words.when)},
              change.is_standing_regression() ? std::optional(Verdict::fail) : std::nullopt);
    if (!words.also.empty()) table.add({"", "  " + words.also});
    if (!words.inventory.empty()) table.add({"", "  at that time: " + some_of(words.inventory, 4)});
  }
  out << "\nChanges\n";
  table.write(out, "  ", colour);
  write_left_out(out, kMostChanges, trend.changes.size());
}

}  // namespace

void write_trend_text(std::ostream& out, const Trend& trend, bool colour) {
  out << span_of(trend) << ", " << counted(nodes_of(trend).size(), "node") << '\n';
  if (const std::vector<const Curve*> curves = current_curves(trend); !curves.empty()) {
    write_latest(out, trend, curves);
    write_course(out, trend, *curves.front());
  }
  write_rating(out, trend);
  write_changes(out, trend, colour);
  write_notices(out, notices_of(trend), colour);
  out << '\n';
  if (const std::string caveat = caveat_of(trend); !caveat.empty()) out << caveat << '\n';
  out << painted(verdict_word(trend), trend.verdict, colour) << ": " << headline_of(trend) << '\n';
}

}  // namespace shakedown::history
