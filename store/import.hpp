#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>

#include "store/run.hpp"

namespace shakedown {

struct ImportSettings {
  std::string source;             // what messages call the file
  std::span<const Metric> known;  // any other metric is defined by the file
  std::optional<char> decimal;    // '.' or ',', if the user has said which
  double now = 0;                 // the time of a file that gives none
};

// The run that a CSV file of figures describes, in the layout of docs/results.md. Whatever is wrong or ambiguous in it
// is an InputError that names the line.
Run import_figures(std::istream& csv, const ImportSettings& settings);

}  // namespace shakedown
