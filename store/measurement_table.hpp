#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "store/interned.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// Measurements in bulk: a column for each field of Measurement, at 52 bytes a row and 16 a sample.
struct MeasurementTable {
  Interned<std::string> node;
  Interned<std::vector<std::string>> peers;
  Interned<std::string> part;
  Interned<std::string> metric;
  Interned<Facts> parameters;
  Interned<Facts> provenance;
  std::vector<double> value;
  std::vector<std::int32_t> attempt;
  std::vector<Outcome> outcome;
  Interned<std::string> detail;

  // The samples of all rows, end to end. A row's begin where those of the row before it end.
  std::vector<std::uint64_t> sample_end;
  std::vector<double> sample_time;
  std::vector<double> sample_value;
  // Empty unless only some rows' times were read. Then it is to sample_time what sample_end is to sample_value.
  std::vector<std::uint64_t> time_end;

  std::size_t size() const { return value.size(); }
  void add(const Measurement& measurement);
  Measurement at(std::size_t row) const;
  std::span<const double> sample_values(std::size_t row) const;
  std::span<const double> sample_times(std::size_t row) const;  // empty if they were not read
};

}  // namespace shakedown
