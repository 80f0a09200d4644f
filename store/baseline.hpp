#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/interned.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// What earlier runs say, boiled down to a row for each figure of each node. A run keeps it, so that its verdict can be
// recomputed without them.
struct Baseline {
  std::vector<std::string> runs;           // "nightly, 2026-03-01 14:05:09 UTC", the oldest first
  std::map<std::string, Facts> inventory;  // by node: what tells its class, its hardware and the build

  Interned<std::string> node;
  Interned<std::string> part;
  Interned<std::string> metric;
  Interned<Facts> likeness;
  std::vector<double> value;        // the median over the runs
  std::vector<double> spread;       // their standard deviation, as a share of it
  std::vector<std::int32_t> count;  // of those runs

  std::size_t size() const { return value.size(); }
};

}  // namespace shakedown
