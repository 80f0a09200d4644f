#pragma once

#include <span>
#include <string>
#include <string_view>

namespace shakedown {

// `word` as a POSIX shell reads it back as one argument, in quotes only if it needs them.
std::string shell_quote(std::string_view word);

// The words, each quoted, with spaces between.
std::string shell_command(std::span<const std::string> words);

}  // namespace shakedown
