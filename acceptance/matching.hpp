#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "store/run.hpp"

// Which criteria hold for which figures.
namespace shakedown {

bool meets(const Criterion& criterion, double value);

// The distance inside the nearer limit, as a share of it. Infinite if that limit is zero and not touched.
double margin(const Criterion& criterion, double value);

// It refers to the run, which must outlive it. Rows are those of Run::measurements.
class Matcher {
 public:
  explicit Matcher(const Run& run);

  // Null if the run does not define it.
  const Metric* metric(std::uint32_t row) const { return metrics_[run_.measurements.metric.codes()[row]]; }

  // The indices of the criteria of any kind that name the row's metric.
  const std::vector<std::size_t>& candidates(std::uint32_t row) const;

  // Whether one of the candidates holds for the row's node, part and parameters.
  bool applies(const Criterion& criterion, std::uint32_t row) const;

  // Whether the criterion is about this node at all.
  bool holds_on(const Criterion& criterion, const std::string& node) const;

  // Whether the row only stands in for what the criterion means, so that it can miss it but not meet it.
  bool stands_in(const Criterion& criterion, std::uint32_t row) const;

  // The first criterion that every single figure has to meet and that this value of the row misses; null if none.
  const Criterion* missed(std::uint32_t row, double value) const;

 private:
  const Run& run_;
  std::vector<const Metric*> metrics_;                // by code
  std::vector<std::vector<std::size_t>> candidates_;  // likewise
};

// Whether the row was measured in the stability phase while other jobs shared its network or filesystem. Its answer is
// verified, and its speed only recorded.
bool is_contended(const MeasurementTable& table, std::uint32_t row, const Metric* metric);

// Whether the metric is a rate or a time, and not a count, a size or a state. One that is not defined may be.
bool is_speed(const Metric* metric);

// Whether the fleet and baseline judges hold the row's value against those of others. The judge of links has its own.
bool is_comparable(const MeasurementTable& table, std::uint32_t row, const Metric* metric);

}  // namespace shakedown
