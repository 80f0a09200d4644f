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
  std::size_t judged = 0;    // of those
  std::size_t failed = 0;    // with a value or without
  std::size_t excused = 0;   // outside a limit, and passed all the same
  Verdict verdict = Verdict::pass;
  std::vector<const FigureVerdict*> figures;
};

struct FigureRow {
  Metric metric;               // with no more than its name if the run does not define it
  std::string part;            // or "64 parts", where they are pooled
  Facts parameters;            // but for the swept one; with the class and the phase, where figures differ in them
  std::string swept;           // the numeric parameter that varies over the points; empty if there is one point
  std::vector<Spread> points;  // in rising order of x

  // "memory.triad numa0"
  std::string name() const;
  std::size_t total(std::size_t Spread::* count) const;
  Verdict verdict() const;
  // False if it was only recorded, or does not apply.
  bool has_verdict() const;
  // False if there was nothing to measure, and nobody expected there to be.
  bool applies() const { return has_verdict() || total(&Spread::measured) > 0; }
  // "PASS", "FAIL", "INCOMPLETE", "recorded" or "n/a".
  std::string status() const;
  // "1 of 23 judged"; empty if all were, or none.
  std::string describe_share_judged() const;
  // "3 tolerated"; empty if none is.
  std::string describe_tolerated() const;
  // "310 ns at 1 B", for a point of a sweep.
  std::string describe_point(const Spread& point) const;
  // The median or, of a sweep, those at both ends: "310 ns at 1 B to 402 us at 4 MiB".
  std::string describe_median() const;
  // "1.2 us to 1.4 us" over the nodes; empty for a sweep, or if both ends read the same.
  std::string describe_range() const;
  // "4 MiB" for a parameter that counts bytes; otherwise the bare number.
  std::string describe_x(double x) const;
};

// In the order of Run::metrics. They point into the judgement.
std::vector<FigureRow> figure_rows(const Run& run, const Judgement& judgement);

// At most `most` of the rows, in their order. Those that did not pass are kept first, then speeds, and last
// those that do not apply.
std::vector<const FigureRow*> most_telling(std::vector<const FigureRow*> rows, std::size_t most);

template <class Wanted>
std::vector<const FigureRow*> rows_where(const std::vector<FigureRow>& rows, Wanted wanted) {
  std::vector<const FigureRow*> found;
  for (const FigureRow& row : rows)
    if (wanted(row)) found.push_back(&row);
  return found;
}

// A measured value as reports show it; "-" for NaN.
std::string describe_value(double value, std::string_view unit);
// The same, but a pure number that is a speed or a reading gets no more digits than it deserves.
std::string describe_value(double value, const Metric& metric);

}  // namespace shakedown
