#pragma once

#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct CompareOptions {
  std::vector<std::string> runs;  // each PATH or NAME=PATH
  std::optional<std::string> scoring;
  std::optional<std::string> reference;
  std::optional<std::string> html;
  bool json = false;
};

// Returns the exit status, and throws InputError for bad input.
int compare_command(const CompareOptions& options);

}  // namespace shakedown
