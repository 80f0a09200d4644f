#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

// A run's figures, condensed to as many rows for ten thousand nodes as for one.
namespace shakedown {

// Like figures over all nodes. The three values are NaN if none of the figures has one.
struct Spread {
  double x = 0;  // in a sweep, the value of the swept parameter
  double least = std::numeric_limits<double>::quiet_NaN();
  double median = least;
  double greatest = least;
  std::size_t measured = 0;  // figures with a value
  std::size_t judged = 0;
  Verdict verdict = Verdict::pass;
};

struct FigureRow {
  std::string metric;
  std::string unit;
  std::string part;            // or "64 parts", where there are too many to list
  Facts parameters;            // but for the swept one
  std::string swept;           // the numeric parameter that varies over the points; empty if there is one point
  std::vector<Spread> points;  // in rising order of x
  std::uint32_t example = 0;   // one of its rows in Run::measurements

  Verdict verdict() const;
  // False if it was only recorded, or does not apply.
  bool has_verdict() const;
  // "PASS", "FAIL", "INCOMPLETE", "recorded" or "n/a".
  std::string status() const;
  // "1 of 23 judged"; empty if all were, or none.
  std::string describe_share_judged() const;
  // "310 ns at 1 B", for a point of a sweep.
  std::string describe_point(const Spread& point) const;
  // The median or, of a sweep, those at both ends: "310 ns at 1 B to 402 us at 4 MiB".
  std::string describe_median() const;
  // "1.2 us to 1.4 us" over the nodes; empty for a sweep or a single figure.
  std::string describe_range() const;
  // "4 MiB" for a parameter that counts bytes; otherwise the bare number.
  std::string describe_x(double x) const;
};

// In the order of Run::metrics.
std::vector<FigureRow> figure_rows(const Run& run, const Judgement& judgement);

// A measured value as reports show it; "-" for NaN.
std::string describe_value(double value, std::string_view unit);

}  // namespace shakedown
