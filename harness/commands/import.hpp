#pragma once

#include <optional>
#include <string>

namespace shakedown {

struct ImportOptions {
  std::string file;
  std::string out;
  std::optional<std::string> decimal;  // "point" or "comma"
  std::string command;                 // as typed, for the record
};
// Makes a run directory of a CSV file. It returns 0 whatever the verdict on the figures.
int import_command(const ImportOptions& options);

}  // namespace shakedown
