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

// Boils earlier runs down, one at a time and in any order. Of each figure it keeps the latest runs only, none from
// before the node's hardware was last replaced, and none in which it missed a criterion or had fallen behind its own
// past.
class BaselineBuilder {
 public:
  void add(const RunOutline& outline);
  Baseline finish() const;

 private:
  // Small, since a year of runs has millions.
  struct Point {
    std::uint32_t run = 0;
    float value = 0;
  };
  struct Earlier {
    double started = 0;
    std::string name;
    std::string build;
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
  std::vector<double> sound_values(std::vector<Point> points, const Metric& metric) const;

  std::vector<Earlier> runs_;
  std::map<std::uint32_t, Metric> metrics_;  // with the widest least gap that any run gave it
  std::map<std::string, std::vector<Life>> lives_;
  std::map<std::string, std::uint32_t> names_;  // of metrics and parts
  std::map<Facts, std::uint32_t> likenesses_;
};

}  // namespace shakedown
