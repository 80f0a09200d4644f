#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/metric.hpp"

namespace shakedown {

// The metrics of a file of figures: those that the program knows, and those that the rows define. Rows that contradict
// either are InputErrors.
class ImportedMetrics {
 public:
  explicit ImportedMetrics(std::span<const Metric> known) : known_(known) {}

  // `unit` is null for a row without a value, and `better` empty if the row does not say.
  const Metric& named(const std::string& name, const std::string* unit, const std::string& better);

  std::vector<Metric> used() const;

 private:
  struct Entry {
    Metric metric;
    bool has_unit = false;
    bool has_direction = false;
  };

  std::span<const Metric> known_;
  std::map<std::string, Entry> entries_;  // by name in lower case
};

// The number `digits` of the written unit, in the metric's own.
double in_base_unit(const std::string& digits, const std::string& unit, const Metric& metric);

}  // namespace shakedown
