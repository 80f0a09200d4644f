#pragma once

#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct TrendOptions {
  std::vector<std::string> runs;     // or folders of them
  std::vector<std::string> metrics;  // patterns
  std::optional<std::string> nodes;
  std::optional<std::string> exclude;
  std::optional<std::string> since;
  std::optional<std::string> least_change;
  std::optional<std::string> untested_after;
  std::optional<std::string> html;
  std::optional<std::string> prometheus;
  bool json = false;
};

// Returns the exit status, and throws InputError for bad input.
int trend_command(const TrendOptions& options);

}  // namespace shakedown
