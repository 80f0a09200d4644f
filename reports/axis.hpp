#pragma once

#include <limits>
#include <string>
#include <vector>

namespace shakedown {

struct Axis {
  enum class Kind {
    from_zero,    // linear and including zero; logarithmic if all values are positive and span a factor of fifty
    linear,       // including zero, whatever the span
    fitted,       // linear, close round the values; the title says so if that leaves zero out
    logarithmic,  // linear if a value is not positive
    doubling,     // logarithmic, with ticks at powers of two: sizes, counts of nodes and ratios
    date,         // seconds since 1970, shown in UTC
  };

  std::string title;
  std::string unit;  // a metric's base unit, or "%" for shares of one
  Kind kind = Kind::from_zero;
};

// The least and the greatest of some values. What is not finite is left out.
struct Extent {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;

  void add(double value);
  bool empty() const { return least > greatest; }
};

struct Tick {
  double value;
  std::string label;
};

// An axis laid over the pixels `from` to `to`, with round ticks.
class Scale {
 public:
  Scale(const Axis& axis, Extent values, double from, double to, int most_intervals = 5);

  // Values beyond the ends are put at the ends.
  double operator()(double value) const;
  // Leaves each unit only on the last label that has it: "400", "450", "500 GFlop/s".
  void shorten_labels();
  const std::vector<Tick>& ticks() const { return ticks_; }
  // The axis's, with all that a reader could mistake: "Latency (logarithmic)".
  const std::string& title() const { return title_; }

 private:
  void lay_linear(const std::string& unit, Extent values, int most_intervals);
  void lay_logarithmic(const std::string& unit, Extent values, double base, int most_intervals);
  void lay_dates(Extent values, int most_intervals);

  bool logarithmic_ = false;
  double low_ = 0;  // the ends, or their logarithms
  double high_ = 1;
  double from_;
  double to_;
  std::vector<Tick> ticks_;
  std::string title_;
};

}  // namespace shakedown
