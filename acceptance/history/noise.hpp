#pragma once

#include <cstddef>
#include <span>
#include <vector>

// How much a line of values wanders from run to run when nothing changes. Values are logarithms, so this is relative.
namespace shakedown::history {

// Each value is `correlation` times the one before, plus a fresh error of standard deviation `fresh`.
struct Noise {
  double fresh = 0;
  double correlation = 0;
  double evidence = 0;  // roughly the degrees of freedom behind the estimate

  double deviation() const;  // of a value about the line's level
};

// Mean squares of the differences between values one and two runs apart, which steps and stray values hardly touch.
struct Roughness {
  double next = 0;
  double second = 0;
  double count = 0;
};

Roughness roughness_of(std::span<const double> values);

// What is typical of several lines. Its count is their sum.
Roughness pooled(std::span<const Roughness> lines);

// A line is taken to be no quieter than its fellows, nor than `floor`.
Noise noise_of(const Roughness& own, const Roughness& fellows, double floor);

// The indices of the values that are not strays: one or two that lie far from their neighbours.
std::vector<std::size_t> without_strays(std::span<const double> values, const Noise& noise);

}  // namespace shakedown::history
