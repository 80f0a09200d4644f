#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "store/measurement.hpp"

// How figures were measured: their provenance, with each fact given once for those that share it.
namespace shakedown {

// What holds for only some of a command's figures.
struct Variant {
  std::string figures;  // which: "cg.dwf.rate (ranks=2)"
  std::vector<std::string> facts;
};

struct Method {
  std::string command;
  std::string metrics;
  std::vector<std::string> facts;  // of all its figures: "threads: 64"
  std::vector<Variant> variants;   // of a long series, the first and the last
  std::size_t variants_left_out = 0;
};

// One for each command.
std::vector<Method> methods_of(std::span<const Measurement> measurements);

}  // namespace shakedown
