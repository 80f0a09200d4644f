#pragma once

#include <optional>
#include <string>

#include "store/measurement.hpp"

namespace shakedown {

// A limit that every matching figure of every selected node must keep.
struct Criterion {
  std::string metric;
  std::string unit;  // the metric's base unit, which is that of min and max
  Facts parameters;  // matches only figures that have all of these
  std::string part;  // matches only this part, unless empty
  std::optional<double> min;
  std::optional<double> max;
  std::string place;       // where it was written: "site.toml:14"
  std::string node_class;  // holds only on nodes of this class, unless empty

  bool operator==(const Criterion&) const = default;
};

}  // namespace shakedown
