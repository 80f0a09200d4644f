#include "benchmarks/command/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <vector>

#include "platform/input_error.hpp"
#include "platform/interrupt.hpp"
#include "platform/shell.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kLongestScript = 64 << 10;
constexpr std::size_t kLongestLine = 16 << 20;
constexpr std::size_t kKeptBytes = 32 << 10;
constexpr std::size_t kQuotedBytes = 300;
constexpr std::size_t kQuotedLines = 3;
constexpr Seconds kTick(0.05);

// Cuts one stream into lines.
class Lines {
 public:
  explicit Lines(std::function<void(std::string_view)> on_line) : on_line_(std::move(on_line)) {}

  void add(std::string_view text) {
    if (!on_line_ || overflowed()) return;
    while (!text.empty()) {
      const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
      open_.append(text.begin(), end);
      if (end == text.end()) return;
      text = {end + 1, text.end()};
      finish();
    }
  }
  void finish() {
    if (overflowed() || open_.empty()) return;
    on_line_(open_);
    open_.clear();
  }
  bool overflowed() const { return open_.size() > kLongestLine; }

 private:
  std::function<void(std::string_view)> on_line_;
  std::string open_;
};

std::vector<std::string> printable_lines(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    if (!trimmed(line).empty()) lines.push_back(printable(line));
  return lines;
}

// The start and the end of the output. The start is shown as it comes, so that a job's log has it even if the node
// dies.
class Transcript {
 public:
  explicit Transcript(bool echo) : echo_(echo) {}

  void add(std::string_view text) {
    total_ += text.size();
    end_ += text.substr(text.size() - std::min(text.size(), kKeptBytes));
    if (end_.size() > 2 * kKeptBytes) end_.erase(0, end_.size() - kKeptBytes);
    if (total_ > kKeptBytes + text.size() - 1) return;
    unshown_ += text.substr(0, kKeptBytes - (total_ - text.size()));
    const std::size_t whole = total_ >= kKeptBytes ? unshown_.size() : unshown_.find_last_of("\r\n") + 1;
    show(unshown_.substr(0, whole));
    unshown_.erase(0, whole);
  }

  void finish() const {
    show(unshown_);
    if (total_ <= kKeptBytes) return;
    const std::size_t rest = std::min(total_ - kKeptBytes, kKeptBytes);
    if (total_ > kKeptBytes + rest) show(fmt::format("[{} bytes are left out]", total_ - kKeptBytes - rest));
    show(end_.substr(end_.size() - rest));
  }

  std::string last_words() const {
    const std::vector<std::string> lines =
        printable_lines(end_.substr(end_.size() - std::min(end_.size(), kQuotedBytes)));
    if (lines.empty()) return "";
    return fmt::format("; its output ends: \"{}\"",
                       joined(std::span(lines).last(std::min(lines.size(), kQuotedLines)), " | "));
  }

 private:
  void show(const std::string& text) const {
    if (!echo_) return;
    std::string shown;
    for (const std::string& line : printable_lines(text)) shown += "| " + line + '\n';
    std::cerr << shown;
  }

  bool echo_;
  std::size_t total_ = 0;
  std::string unshown_;  // the unfinished line of the start
  std::string end_;
};

}  // namespace

void check_script(std::string_view text) {
  if (trimmed(text).empty()) throw InputError("the value is blank");
  if (text.size() > kLongestScript) throw InputError("it is longer than 64 KiB; put it in a file, and run that");
}

ScriptResult run_script(const Script& script) {
  Lines output(script.on_line);
  Lines errors(script.on_line);
  Transcript transcript(script.echo);
  // A plan that was saved with CRLF line ends has them in its scripts too.
  std::string text = script.text;
  for (std::size_t at = text.find("\r\n"); at != std::string::npos; at = text.find("\r\n", at)) text.erase(at, 1);
  if (!script.directory.empty()) text = fmt::format("cd {}; {}", shell_quote(script.directory.string()), text);
  const auto into = [&](Lines& lines) {
    return [&lines, &transcript](std::string_view piece) {
      transcript.add(piece);
      lines.add(piece);
    };
  };

  // The script's processes are in a group of their own, which a signal to ours would leave running.
  catch_interrupts();
  const Clock::time_point start = Clock::now();
  Process process({.arguments = {"bash", "--norc", "-e", "-o", "pipefail", "-c", "--", text, "bash"},
                   .environment = script.environment,
                   .on_output = into(output),
                   .on_error = into(errors)});
  const auto overflowed = [&] { return output.overflowed() || errors.overflowed(); };
  while (!process.wait_for(kTick) && !interrupted() && !overflowed() && Clock::now() - start < script.timeout) {
  }
  ScriptResult result{.elapsed = Clock::now() - start};
  result.ending = process.stop();
  output.finish();
  errors.finish();
  transcript.finish();
  result.last_words = transcript.last_words();
  if (overflowed()) result.given_up = "a line of the output is longer than the limit of 16 MiB";
  if (interrupted()) result.given_up = "the command was interrupted";
  return result;
}

}  // namespace shakedown
