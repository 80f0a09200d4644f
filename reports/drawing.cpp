#include "reports/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr double kLetterWidth = 6.6;

double tenths(double pixels) { return std::round(pixels * 10) / 10; }

}  // namespace

Element add_svg(Element parent, double width, double height, std::string_view description) {
  return parent.add("svg")
      .set("viewBox", fmt::format("0 0 {} {}", tenths(width), tenths(height)))
      .set("role", "img")
      .set("aria-label", description);
}

Element add_label(Element svg, double x, double y, const char* anchor, std::string_view text,
                  std::string_view css_class) {
  return svg.add("text", text, css_class).set("x", x).set("y", y).set("text-anchor", anchor);
}

double label_width(std::string_view text) { return kLetterWidth * static_cast<double>(printable(text).size()); }

std::string fitted_label(std::string_view text, double width) {
  return clipped(printable(text), static_cast<std::size_t>(std::max(width, 0.0) / kLetterWidth + 1e-6));
}

Element add_path(Element svg, std::string_view css_class, std::string_view outline) {
  return svg.add_void("path").set("class", css_class).set("d", outline);
}

Element add_dot(Element svg, std::string_view css_class, double x, double y, double radius) {
  return svg.add_void("circle").set("class", css_class).set("cx", x).set("cy", y).set("r", radius);
}

std::string box_outline(double x, double y, double width, double height) {
  return fmt::format("M{} {}h{}v{}h{}z", tenths(x), tenths(y), tenths(width), tenths(height), -tenths(width));
}

std::string segment_outline(double x1, double y1, double x2, double y2) {
  return fmt::format("M{} {}L{} {}", tenths(x1), tenths(y1), tenths(x2), tenths(y2));
}

std::string cross_outline(double x, double y, double reach) {
  return fmt::format("M{0} {1}l{2} {2}m0 -{2}l-{2} {2}", tenths(x - reach), tenths(y - reach), tenths(2 * reach));
}

std::string add_tick_labels(Element svg, const Scale& scale, double width, double top, double bottom,
                            std::string_view css_class) {
  std::string grid;
  double taken = -HUGE_VAL;
  for (const Tick& tick : scale.ticks()) {
    const double x = scale(tick.value);
    grid += segment_outline(x, top, x, bottom + 3);
    const double half = label_width(tick.label) / 2;
    const double centre = std::max(half, std::min(x, width - half));
    if (centre - half < taken || 2 * half > width) continue;
    add_label(svg, centre, bottom + 16, "middle", tick.label, css_class);
    taken = centre + half;
  }
  return grid;
}

void add_horizontal_axis(Element svg, const Scale& scale, double width, double top, double bottom) {
  add_path(svg, "grid", add_tick_labels(svg, scale, width, top, bottom));
  const std::string title = fitted_label(scale.title(), width);
  const double half = label_width(title) / 2;
  add_label(svg, std::max(half, std::min((scale(-HUGE_VAL) + scale(HUGE_VAL)) / 2, width - half)), bottom + 33,
            "middle", title, "title");
}

Element add_legend(Element parent) { return parent.add("p", "", "legend"); }

Element add_key(Element legend, std::string_view meaning) {
  const Element entry = legend.add("span");
  const Element sample = entry.add("svg").set("viewBox", "0 0 22 12").set("aria-hidden", "true");
  entry.text(meaning);
  return sample;
}

}  // namespace shakedown
