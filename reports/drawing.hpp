#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/axis.hpp"
#include "reports/element.hpp"

// The strokes of which charts are made. Lengths are in pixels of the page on a screen.
namespace shakedown {

inline constexpr double kPageWidth = 900;
inline constexpr double kHalfWidth = 436;  // of a figure in a gallery

// `description` is what a screen reader says in its place.
Element add_svg(Element parent, double width, double height, std::string_view description);

// `anchor` is "start", "middle" or "end"; `y` is the baseline.
Element add_label(Element svg, double x, double y, const char* anchor, std::string_view text,
                  std::string_view css_class = "");

// A little more than a label takes in the page's fonts.
double label_width(std::string_view text);
// `text`, cut so that it takes at most `width`.
std::string fitted_label(std::string_view text, double width);

Element add_path(Element svg, std::string_view css_class, std::string_view outline);
Element add_dot(Element svg, std::string_view css_class, double x, double y, double radius);

// Pieces of an outline.
std::string box_outline(double x, double y, double width, double height);
std::string segment_outline(double x1, double y1, double x2, double y2);
std::string cross_outline(double x, double y, double reach = 3.5);

// Writes those of the ticks' labels that fit below `bottom`. Gives the outline of the ticks, which reach up to `top`.
std::string add_tick_labels(Element svg, const Scale& scale, double width, double top, double bottom,
                            std::string_view css_class = "");

// Grid lines from `top` to `bottom`, and below them the ticks' labels and the title, which take kAxisHeight.
inline constexpr double kAxisHeight = 38;
void add_horizontal_axis(Element svg, const Scale& scale, double width, double top, double bottom);

// A key below a chart, and an entry of it. add_key gives a drawing of 22 by 12 for the sample.
Element add_legend(Element parent);
Element add_key(Element legend, std::string_view meaning);

}  // namespace shakedown
