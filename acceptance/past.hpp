#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/run.hpp"

namespace shakedown {

// A run's baseline, arranged to be looked up. It refers to the run, which must outlive it.
class Past {
 public:
  explicit Past(const Run& run);

  // Rows of the baseline, by node and part.
  using Rows = std::map<std::pair<std::string_view, std::string_view>, std::uint32_t>;
  Rows like(const std::string& metric, const Facts& likeness) const;
  bool knows(const std::string& metric) const;

  // Whether the node is still the one that the baseline knows.
  bool is_own(std::string_view node) const { return !replaced_.contains(node); }
  const std::set<std::string_view>& replaced() const { return replaced_; }

  // Whether a node of the baseline would be in one class with a node of the run.
  bool is_kin(std::string_view earlier, const std::string& node) const;

  // "compiler: GCC 12, now GCC 15", or empty if both were measured by the same build.
  std::string change_of_build(std::string_view earlier, const std::string& node) const;

 private:
  const Run& run_;
  std::map<std::string_view, std::map<Facts, std::vector<std::uint32_t>>> rows_;  // by metric and likeness
  std::set<std::string_view> replaced_;
};

}  // namespace shakedown
