#include "harness/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "store/text.hpp"

namespace shakedown {
namespace {

bool capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// Progress that cannot be shown is no reason to lose a run, so errors are ignored.
void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress() : terminal_(capable_terminal(STDERR_FILENO)) {}

void Progress::line(const std::string& text) {
  draw("");
  show(printable(text) + "\n");
}

void Progress::status(const std::string& text) {
  const auto now = std::chrono::steady_clock::now();
  const bool changed = text != status_;
  if (changed) since_ = now;
  status_ = text;
  const auto elapsed = std::chrono::floor<std::chrono::seconds>(now - since_);
  if (!changed && elapsed - shown_ < std::chrono::seconds(terminal_ ? 1 : 60)) return;
  shown_ = elapsed;
  const std::string shown = changed ? text + " ..." : fmt::format("{} ... {} s", text, elapsed.count());
  terminal_ ? draw(printable(shown)) : line(shown);
}

bool Progress::table_due() const {
  return since_ == decltype(since_){} ||
         std::chrono::steady_clock::now() - since_ >= std::chrono::seconds(terminal_ ? 1 : 60);
}

void Progress::table(const std::string& text) {
  since_ = std::chrono::steady_clock::now();
  draw("");
  show(text);
  if (terminal_) table_ = text;
}

// A line that wrapped could not be redrawn, so it is cut.
void Progress::draw(const std::string& text) {
  if (!table_.empty()) show(fmt::format("\x1b[{}A\x1b[J", std::ranges::count(table_, '\n')));
  table_.clear();
  if (drawn_ > 0) show(fmt::format("\r{:{}}\r", "", drawn_));
  const std::string cut = text.substr(0, terminal_width() - 1);
  show(cut);
  drawn_ = cut.size();
}

bool colour_wanted() { return capable_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr; }

}  // namespace shakedown
