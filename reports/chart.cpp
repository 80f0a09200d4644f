#include "reports/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr double kWidth = 440;
constexpr double kHeight = 250;
constexpr double kLeft = 72;
constexpr double kRight = kWidth - 22;
constexpr double kTop = 10;
constexpr double kBottom = kHeight - 40;
constexpr double kMostIntervals = 6;

// Maps values to pixels between round ends: on a logarithmic scale if they are positive and span a factor of fifty.
class Axis {
 public:
  Axis(double least, double greatest, double base, double from, double to)
      : base_(least > 0 && greatest / least >= 50 ? base : 0), from_(from), to_(to) {
    const double low = logarithmic() ? warp(least) : std::min(least, 0.0);
    const double high = logarithmic() ? warp(greatest) : std::max(greatest, 0.0);
    const double rough = high > low ? high / kMostIntervals - low / kMostIntervals : 1;
    step_ = logarithmic() ? std::ceil(rough) : round_step(rough);
    // Whole powers at the ends of a logarithmic axis, whole steps at those of a linear one.
    const double grain = logarithmic() ? 1 : step_;
    low_ = std::floor(low / grain + 1e-9) * grain;
    high_ = std::max(std::ceil(high / grain - 1e-9) * grain, low_ + grain);
  }

  bool logarithmic() const { return base_ > 0; }
  double operator()(double value) const { return from_ + (to_ - from_) * (warp(value) - low_) / (high_ - low_); }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= 2 * kMostIntervals && low_ + i * step_ <= high_ + 1e-9 * step_; ++i)
      values.push_back(logarithmic() ? std::pow(base_, low_ + i * step_) : low_ + i * step_);
    return values;
  }

 private:
  static double round_step(double rough) {
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {1, 2, 5})
      if (factor * decade >= rough) return factor * decade;
    return 10 * decade;
  }

  double warp(double value) const { return logarithmic() ? std::log(value) / std::log(base_) : value; }

  double base_;  // 0 if linear
  double from_;
  double to_;
  double low_;
  double high_;
  double step_;
};

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

Element add_label(Element svg, double x, double y, const char* anchor, const std::string& text) {
  return svg.add("text", text).set("x", pixels(x)).set("y", pixels(y)).set("text-anchor", anchor);
}

void add_grid(Element svg, const FigureRow& sweep, const Axis& x, const Axis& y) {
  std::string grid;
  for (const double tick : x.ticks()) {
    grid += fmt::format("M{:.1f} {}V{}", x(tick), kTop, kBottom);
    add_label(svg, x(tick), kBottom + 15, "middle", sweep.describe_x(tick));
  }
  for (const double tick : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", kLeft, y(tick), kRight);
    add_label(svg, kLeft - 6, y(tick) + 4, "end", tick == 0 ? "0" : format_quantity(tick, sweep.unit));
  }
  svg.add("path", "", "grid").set("d", grid);
  add_label(svg, (kLeft + kRight) / 2, kHeight - 6, "middle", sweep.swept + (x.logarithmic() ? " (logarithmic)" : ""));
}

}  // namespace

void add_chart(Element parent, const FigureRow& sweep) {
  std::vector<Spread> points = sweep.points;
  std::erase_if(points, [](const Spread& point) { return point.measured == 0; });
  if (points.empty()) return;
  const Axis x(sweep.points.front().x, sweep.points.back().x, 2, kLeft, kRight);
  const Axis y(std::ranges::min(points, {}, &Spread::least).least,
               std::ranges::max(points, {}, &Spread::greatest).greatest, 10, kBottom, kTop);
  const Element svg = parent.add("svg")
                          .set("viewBox", fmt::format("0 0 {} {}", kWidth, kHeight))
                          .set("role", "img")
                          .set("aria-label", sweep.metric + ": " + sweep.describe_median());
  add_grid(svg, sweep, x, y);

  const auto at = [&](const Spread& point, double value) {
    return fmt::format("{:.1f},{:.1f} ", x(point.x), y(value));
  };
  std::string curve;
  std::string band;
  for (const Spread& point : points) {
    curve += at(point, point.median);
    band.insert(0, at(point, point.least)).append(at(point, point.greatest));
  }
  svg.add("polygon", "", "band").set("points", band);
  svg.add("polyline", "", "curve").set("points", curve);
  for (const Spread& point : points) {
    const Element mark =
        point.verdict == Verdict::fail
            ? svg.add("path", "", "cross").set("d", "M" + at(point, point.median) + "m-4,-4l8,8m0,-8l-8,8")
            : svg.add("circle", "", "dot")
                  .set("cx", pixels(x(point.x)))
                  .set("cy", pixels(y(point.median)))
                  .set("r", "2.4");
    mark.add("title", describe_value(point.median, sweep.unit) + " at " + sweep.describe_x(point.x));
  }
}

}  // namespace shakedown
