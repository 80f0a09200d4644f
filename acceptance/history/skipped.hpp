#pragma once

#include <string>

namespace shakedown::history {

// A run that could not be read.
struct Skipped {
  std::string source;
  std::string reason;
};

}  // namespace shakedown::history
