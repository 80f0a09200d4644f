#pragma once

#include <limits>
#include <string>
#include <vector>

#include "reports/axis.hpp"
#include "reports/element.hpp"

// Charts as inline SVG. Each goes into a figure (see page.hpp) and brings its own key.
namespace shakedown {

inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

struct ChartPoint {
  double x = 0;
  double y = kNoValue;    // without a value, the line and its band break here
  double low = kNoValue;  // the band
  double high = kNoValue;
  bool failed = false;  // drawn as a cross
  std::string tip;      // shown under the pointer
};

// Lines are told apart by their dashes as well as their colours, of which there are six.
struct ChartLine {
  std::string name;                // in the key, unless empty
  std::vector<ChartPoint> points;  // in rising order of x
  std::string band;                // what the band means, for the key: "least to greatest"
  bool is_limit = false;           // drawn as limits are, with a dash at each point
};

// A labelled line right across a chart.
struct ChartRule {
  double value = 0;
  std::string label;
};

struct LineChart {
  Axis x;
  Axis y;
  std::vector<ChartLine> lines;
  std::vector<ChartRule> limits;  // level, and explained in the key
  std::vector<ChartRule> marks;   // upright, numbered, and explained in the key
  bool wide = false;              // the page's width, not half of it
};

// Adds nothing if no point has a value.
void add_line_chart(Element figure, const LineChart& chart);

struct ChartInterval {
  std::string label;
  double value = kNoValue;
  double low = kNoValue;
  double high = kNoValue;
  bool hollow = false;  // an open point, as for "no clear difference"
  std::string note;     // at the right: "1.52 (1.48 to 1.56)"
};

// A row for each point with its interval, as wide as the page. Some 25 rows fit a printed sheet with ease.
struct IntervalChart {
  Axis x;
  std::vector<ChartInterval> rows;
  std::vector<ChartRule> references;  // upright, such as a ratio of 1
  std::string solid;                  // what solid and hollow points mean, for the key
  std::string hollow;
};

void add_interval_chart(Element figure, const IntervalChart& chart);

}  // namespace shakedown
