#pragma once

#include <string>

namespace shakedown {

// Whether `text` is `pattern`, in which each * stands for any run of characters: "cg.*.rate".
bool matches_pattern(const std::string& pattern, const std::string& text);

}  // namespace shakedown
