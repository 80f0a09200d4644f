#pragma once

#include <span>
#include <string>
#include <string_view>

namespace shakedown {

// `word` as a POSIX shell reads it back as one argument, in quotes only if it needs them.
std::string shell_quote(std::string_view word);

// The words, each quoted, with spaces between.
std::string shell_command(std::span<const std::string> words);
// The same for people to paste: a word of several lines is written $'a\012b', which bash and zsh read, but not every
// sh.
std::string one_line_command(std::span<const std::string> words);

}  // namespace shakedown
