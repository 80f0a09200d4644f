#pragma once

#include <compare>
#include <span>
#include <string>
#include <vector>

#include "store/measurement.hpp"

namespace shakedown::history {

// Only figures with equal keys are alike.
struct FigureKey {
  std::string metric;
  Facts likeness;
  std::string part;

  auto operator<=>(const FigureKey&) const = default;
};

struct Difference {
  std::string key;
  std::string first;  // empty if it lacks the key
  std::string second;

  auto operator<=>(const Difference&) const = default;
};

std::vector<Difference> differences_between(const Facts& first, const Facts& second);

// "ls 16 to 12, threads unset to 4", where `word` is "to".
std::string describe_differences(std::span<const Difference> differences, std::string_view word);

}  // namespace shakedown::history
