#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "platform/trimmed.hpp"  // IWYU pragma: export

namespace shakedown {

// The end of a message about an unknown word: `; did you mean "min"?`, or `; expected one of: ...` if nothing is close.
// Empty if nothing is known.
std::string did_you_mean(std::string_view word, std::span<const std::string> known);

// `text` with U+FFFD for each NUL and each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

// `text` as one line that a terminal will only print: valid UTF-8, with control characters written as "\x1b".
std::string printable(std::string_view text);

// `text` if it has at most `bytes` bytes; otherwise that many, ending in "...".
std::string clipped(std::string_view text, std::size_t bytes);

std::string joined(std::span<const std::string> pieces, std::string_view separator);

// Folds ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace shakedown
