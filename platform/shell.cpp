#include "platform/shell.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace shakedown {

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return quoted + "'";
}

std::string one_line_command(std::span<const std::string> words) {
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  std::string command;
  for (const std::string& word : words) {
    command += command.empty() ? "" : " ";
    if (std::ranges::none_of(word, is_control)) {
      command += shell_quote(word);
      continue;
    }
    command += "$'";
    for (const char letter : word)
      command += is_control(letter) || letter == '\'' || letter == '\\' ? fmt::format("\\{:03o}", int{letter})
                                                                        : std::string(1, letter);
    command += "'";
  }
  return command;
}

std::string shell_command(std::span<const std::string> words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_quote(word);
  return command;
}

}  // namespace shakedown
