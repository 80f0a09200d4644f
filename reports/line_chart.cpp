#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "reports/chart.hpp"
#include "reports/drawing.hpp"

namespace shakedown {
namespace {

constexpr double kTop = 26;
constexpr double kBottom = 196;
constexpr std::size_t kMostDots = 40;
constexpr std::size_t kTones = 6;

using Points = std::span<const ChartPoint>;

bool drawn(const ChartPoint& point) { return std::isfinite(point.x) && std::isfinite(point.y); }
bool banded(const ChartPoint& point) { return point.high > point.low; }
std::string toned(std::string_view css_class, std::size_t line) {
  return fmt::format("{} tone{}", css_class, line % kTones);
}

struct Plot {
  Element svg;
  Scale x;
  Scale y;

  std::string at(const ChartPoint& point, double value) const {
    return fmt::format("{:.1f} {:.1f} ", x(point.x), y(std::isnan(value) ? point.y : value));
  }
};

// The unbroken stretches of a line.
std::vector<Points> stretches(Points points) {
  std::vector<Points> all;
  for (auto first = std::ranges::find_if(points, drawn); first != points.end();) {
    const auto last = std::find_if_not(first, points.end(), drawn);
    all.emplace_back(first, last);
    first = std::find_if(last, points.end(), drawn);
  }
  return all;
}

void add_band(const Plot& plot, Points points, std::size_t line) {
  if (std::ranges::none_of(points, banded)) return;
  std::string outline = "M";
  for (const ChartPoint& point : points) outline += plot.at(point, point.high);
  for (std::size_t i = points.size(); i-- > 0;) outline += plot.at(points[i], points[i].low);
  add_path(plot.svg, toned("band", line), outline + "z");
}

void add_curve(const Plot& plot, Points points, std::size_t line, bool dotted) {
  std::string outline = "M";
  for (const ChartPoint& point : points) outline += plot.at(point, point.y);
  add_path(plot.svg, toned("curve", line), outline);
  for (const ChartPoint& point : points) {
    if (!point.failed && !dotted && points.size() > 1) continue;
    const Element mark = point.failed ? add_path(plot.svg, "cross", cross_outline(plot.x(point.x), plot.y(point.y)))
                                      : add_dot(plot.svg, toned("dot", line), plot.x(point.x), plot.y(point.y), 2.2);
    if (!point.tip.empty()) mark.add("title", point.tip);
  }
}

void add_limits(const Plot& plot, Points points) {
  std::string dashes;
  for (const ChartPoint& point : points)
    dashes += segment_outline(plot.x(point.x) - 7, plot.y(point.y), plot.x(point.x) + 7, plot.y(point.y));
  add_path(plot.svg, "limit", dashes);
}

// Marks that are too close to be numbered apart share a number.
void add_marks(const Plot& plot, std::vector<ChartRule> marks, Element legend) {
  std::erase_if(marks, [](const ChartRule& mark) { return !std::isfinite(mark.value); });
  std::ranges::sort(marks, [](const ChartRule& a, const ChartRule& b) {
    return a.value != b.value ? a.value < b.value : a.label < b.label;
  });
  int number = 0;
  double taken = -HUGE_VAL;
  for (const ChartRule& mark : marks) {
    const double x = plot.x(mark.value);
    add_path(plot.svg, "mark", segment_outline(x, kTop, x, kBottom));
    if (x > taken) {
      add_dot(plot.svg, "pin", x, kTop + 4, 7.5);
      add_label(plot.svg, x, kTop + 8, "middle", std::to_string(++number), "strong");
      taken = x + 16;
    }
    const Element entry = legend.add("span");
    entry.add("b", std::to_string(number));
    entry.text(mark.label);
  }
}

// Bands lie under limits, and those under curves.
void add_lines(const Plot& plot, const LineChart& chart) {
  for (std::size_t i = 0; i < chart.lines.size(); ++i)
    for (const Points points : stretches(chart.lines[i].points)) add_band(plot, points, i);
  for (const ChartRule& limit : chart.limits)
    if (std::isfinite(limit.value))
      add_path(plot.svg, "limit",
               segment_outline(plot.x(-HUGE_VAL), plot.y(limit.value), plot.x(HUGE_VAL), plot.y(limit.value)));
  for (std::size_t i = 0; i < chart.lines.size(); ++i)
    for (const Points points : stretches(chart.lines[i].points))
      if (chart.lines[i].is_limit)
        add_limits(plot, points);
      else
        add_curve(plot, points, i, chart.lines[i].points.size() <= kMostDots);
}

void add_keys(Element legend, const LineChart& chart) {
  bool failed = false;
  for (std::size_t i = 0; i < chart.lines.size(); ++i) {
    const ChartLine& line = chart.lines[i];
    if (!line.name.empty())
      add_path(add_key(legend, line.name), line.is_limit ? "limit" : toned("curve", i), "M0 6h22");
    if (!line.band.empty() && std::ranges::any_of(line.points, banded))
      add_path(add_key(legend, line.band), toned("band", i), box_outline(0, 1, 22, 10));
    failed = failed || std::ranges::any_of(line.points, &ChartPoint::failed);
  }
  for (const ChartRule& limit : chart.limits) add_path(add_key(legend, limit.label), "limit", "M0 6h22");
  if (failed) add_path(add_key(legend, "failed"), "cross", cross_outline(11, 6));
}

}  // namespace

void add_line_chart(Element figure, const LineChart& chart) {
  Extent xs;
  Extent ys;
  for (const ChartLine& line : chart.lines) {
    for (const ChartPoint& point : line.points) {
      xs.add(point.x);
      if (drawn(point))
        for (const double value : {point.y, point.low, point.high}) ys.add(value);
    }
  }
  if (ys.empty()) return;
  for (const ChartRule& limit : chart.limits) ys.add(limit.value);
  for (const ChartRule& mark : chart.marks) xs.add(mark.value);

  const double width = chart.wide ? kPageWidth : kHalfWidth;
  const Scale y(chart.y, ys, kBottom, kTop);
  double left = 40;
  for (const Tick& tick : y.ticks()) left = std::clamp(label_width(tick.label) + 8, left, width / 3);
  const double right = width - 14;
  const Plot plot{add_svg(figure, width, kBottom + kAxisHeight, chart.y.title + " against " + chart.x.title),
                  Scale(chart.x, xs, left, right, chart.wide ? 10 : 6), y};
  std::string grid;
  for (const Tick& tick : y.ticks()) {
    grid += segment_outline(left - 3, y(tick.value), right, y(tick.value));
    add_label(plot.svg, left - 7, y(tick.value) + 4, "end", fitted_label(tick.label, left - 7));
  }
  add_path(plot.svg, "grid", grid);
  add_label(plot.svg, 0, 12, "start", fitted_label(y.title(), width), "title");
  add_horizontal_axis(plot.svg, plot.x, width, kTop, kBottom);
  add_path(plot.svg, "axis", segment_outline(left, kBottom, right, kBottom));

  add_lines(plot, chart);
  const Element legend = add_legend(figure);
  add_keys(legend, chart);
  add_marks(plot, chart.marks, legend);
}

}  // namespace shakedown
