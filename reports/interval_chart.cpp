#include <algorithm>
#include <cmath>

#include "reports/chart.hpp"
#include "reports/drawing.hpp"

namespace shakedown {
namespace {

constexpr double kRowHeight = 24;
constexpr double kRadius = 3.8;

void add_interval(Element svg, const Scale& x, const ChartInterval& row, double y) {
  if (row.high >= row.low) {
    const double low = x(row.low);
    const double high = x(row.high);
    add_path(svg, "whisker",
             segment_outline(low, y, high, y) + segment_outline(low, y - 4, low, y + 4) +
                 segment_outline(high, y - 4, high, y + 4));
  }
  if (!std::isnan(row.value)) add_dot(svg, row.hollow ? "hollow" : "dot", x(row.value), y, kRadius);
}

}  // namespace

void add_interval_chart(Element figure, const IntervalChart& chart) {
  if (chart.rows.empty()) return;
  Extent values;
  double labels = 0;
  double notes = 0;
  for (const ChartInterval& row : chart.rows) {
    for (const double value : {row.value, row.low, row.high}) values.add(value);
    labels = std::clamp(label_width(row.label), labels, 0.38 * kPageWidth);
    notes = std::clamp(label_width(row.note), notes, 0.27 * kPageWidth);
  }
  for (const ChartRule& reference : chart.references) values.add(reference.value);
  const double bottom = kRowHeight * static_cast<double>(chart.rows.size());
  const Scale x(chart.x, values, labels + 16, kPageWidth - notes - 16, 6);
  const Element svg = add_svg(figure, kPageWidth, bottom + kAxisHeight, chart.x.title);
  add_horizontal_axis(svg, x, kPageWidth, 0, bottom);
  const Element legend = add_legend(figure);
  if (!chart.solid.empty()) add_dot(add_key(legend, chart.solid), "dot", 11, 6, kRadius);
  if (!chart.hollow.empty()) add_dot(add_key(legend, chart.hollow), "hollow", 11, 6, kRadius);
  for (const ChartRule& reference : chart.references) {
    add_path(svg, "mark", segment_outline(x(reference.value), 0, x(reference.value), bottom));
    if (!reference.label.empty()) add_path(add_key(legend, reference.label), "mark", "M11 0v12");
  }
  for (double y = kRowHeight / 2; const ChartInterval& row : chart.rows) {
    add_path(svg, "grid", segment_outline(0, y + kRowHeight / 2, kPageWidth, y + kRowHeight / 2));
    add_label(svg, 0, y + 4, "start", fitted_label(row.label, labels), "strong").add("title", row.label);
    add_label(svg, kPageWidth, y + 4, "end", fitted_label(row.note, notes), "strong");
    add_interval(svg, x, row, y);
    y += kRowHeight;
  }
}

}  // namespace shakedown
