#pragma once

#include <array>
#include <string_view>

namespace shakedown::history {

// The pairs of metrics that sites quote as MFlops per node.
struct SolverRates {
  std::string_view dwf;
  std::string_view asqtad;
};
inline constexpr std::array<SolverRates, 2> kSolverRates{
    {{"cg.dwf.rate", "cg.asqtad.rate"}, {"rating.dwf", "rating.asqtad"}}};

// Sorts those before all other metrics.
inline int prominence(std::string_view metric) {
  int rank = 0;
  for (const SolverRates& rates : kSolverRates) {
    if (metric == rates.dwf) return rank;
    if (metric == rates.asqtad) return rank + 1;
    rank += 2;
  }
  return rank;
}

}  // namespace shakedown::history
