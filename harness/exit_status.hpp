#pragma once

#include <string_view>

namespace shakedown {

// Verdicts have the other statuses.
inline constexpr int kExitBadInput = 2;

// What every error message starts with.
inline constexpr std::string_view kErrorPrefix = "shakedown: ";

}  // namespace shakedown
