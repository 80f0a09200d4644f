#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "benchmarks/parameter.hpp"
#include "platform/process.hpp"

namespace shakedown {

// A user's lines of bash. They stop at the first command that fails, in a pipeline too.
struct Script {
  std::string text;
  Seconds timeout{};
  std::filesystem::path directory;  // empty for ours
  Facts environment;
  // Given each line of both streams, without its end. A carriage return ends a line too.
  std::function<void(std::string_view)> on_line;
  // Whether our standard error gets the start and the end of the output.
  bool echo = false;
};

struct ScriptResult {
  Ending ending;
  Seconds elapsed{};
  // Why it was stopped, unless for its time-out: an interrupt, or a line too long to be read.
  std::string given_up;
  // `; its output ends: "..."`, or nothing.
  std::string last_words;
};

// Throws InputError for a script that the kernel would not pass on.
void check_script(std::string_view text);

// Memory does not grow with the output. Throws std::system_error if bash cannot be started.
ScriptResult run_script(const Script& script);

}  // namespace shakedown
