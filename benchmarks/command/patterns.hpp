#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/metric.hpp"

namespace re2 {
class RE2;
}

namespace shakedown {

// A user's regular expression. Matching takes time in proportion to the line, whatever the two are.
class Pattern {
 public:
  // Throws InputError.
  explicit Pattern(std::string_view text);

  const std::string& text() const;
  int groups() const;
  bool is_in(std::string_view line) const;
  // The first group of the first match.
  std::optional<std::string_view> capture(std::string_view line) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// How one figure is read from a program's output.
struct OutputMetric {
  Metric metric;  // its name is the key in the plan
  Pattern pattern;
  std::string printed_unit;  // "GFlop/s"
  std::string take;          // which of several matches counts
};

// The value of a `metrics` parameter, as docs/command.md describes it. Throws InputError.
std::vector<OutputMetric> parse_output_metrics(std::string_view table);

// Throws InputError unless `name` can be one piece of a metric's name.
void check_name(std::string_view name);

// One metric's value, gathered line by line.
class MetricReader {
 public:
  explicit MetricReader(OutputMetric metric) : metric_(std::move(metric)) {}

  const OutputMetric& metric() const { return metric_; }
  void read(std::string_view line);
  // In the base unit. Without one, problem() is a sentence that says why.
  std::optional<double> value() const;
  std::string problem() const;

 private:
  OutputMetric metric_;
  std::vector<double> values_;  // all of them for a median, and otherwise the result so far
  std::string problem_;
};

}  // namespace shakedown
