#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/results_file.hpp"

namespace shakedown {

// The key under which a baseline's inventory has the version of the program that measured.
inline constexpr const char* kVersionFact = "shakedown.version";

// Boils earlier runs down, one at a time and in any order. Of each figure it keeps the latest runs only, and none from
// before the node's hardware was last replaced.
class BaselineBuilder {
 public:
  void add(const RunOutline& outline);
  Baseline finish() const;

 private:
  struct Point {
    double time = 0;
    double value = 0;
  };
  struct Key {
    std::uint32_t metric, likeness, part;
    auto operator<=>(const Key&) const = default;
  };
  // A node with one set of hardware.
  struct Life {
    double latest = 0;
    Facts inventory;
    std::map<Key, std::vector<Point>> figures;
  };

  Life& life_of(const std::string& node, Facts inventory, double time);

  std::multimap<double, std::string> runs_;
  std::map<std::string, std::vector<Life>> lives_;
  std::map<std::string, std::uint32_t> names_;  // of metrics and parts
  std::map<Facts, std::uint32_t> likenesses_;
};

}  // namespace shakedown
