#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace shakedown {

// A stretch of a series that lies well below the level that the series had before.
struct Sag {
  std::size_t begin = 0;  // samples
  std::size_t end = 0;
  double level = 0;
  double low = 0;  // the median of the stretch
};

// The first sag of a rate, by the rules in docs/burnin.md. `least_gap` is its metric's. Samples are in order of time.
std::optional<Sag> find_sag(std::span<const double> times, std::span<const double> values, double least_gap);

}  // namespace shakedown
