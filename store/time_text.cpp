#include "store/time_text.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <vector>

#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Takes what it is asked for off the front of a text, and remembers if it was not there.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  int digits(std::size_t least, std::size_t most) {
    int number = 0;
    std::size_t count = 0;
    for (; count < std::min(most, rest_.size()) && rest_[count] >= '0' && rest_[count] <= '9'; ++count)
      number = number * 10 + (rest_[count] - '0');
    rest_.remove_prefix(count);
    sound_ = sound_ && count >= least;
    return number;
  }
  bool takes(std::string_view word) {
    const bool there = rest_.starts_with(word);
    if (there) rest_.remove_prefix(word.size());
    return there;
  }
  bool takes_one_of(std::string_view letters) {
    return !rest_.empty() && letters.find(rest_[0]) != std::string_view::npos && takes(rest_.substr(0, 1));
  }
  void require(bool condition) { sound_ = sound_ && condition; }
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool read_whole() const { return sound_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

double scan_date(Scanner& text) {
  const int year = text.digits(4, 4);
  text.require(text.takes_one_of("-/."));
  const int month = text.digits(1, 2);
  text.require(text.takes_one_of("-/."));
  const std::chrono::year_month_day date = std::chrono::year(year) / month / text.digits(1, 2);
  text.require(date.ok());
  return std::chrono::duration<double>(std::chrono::sys_days(date).time_since_epoch()).count();
}

double scan_clock(Scanner& text) {
  int hours = text.digits(1, 2);
  text.require(text.takes(":"));
  const int minutes = text.digits(2, 2);
  double seconds = text.takes(":") ? text.digits(2, 2) : 0;
  if (text.takes_one_of(".,"))
    for (int place = 1; text.at_digit(); ++place) seconds += text.digits(1, 1) / std::pow(10.0, place);
  text.takes(" ");
  if (const bool afternoon = text.takes("pm"); afternoon || text.takes("am")) {
    text.require(hours >= 1 && hours <= 12);
    hours = hours % 12 + (afternoon ? 12 : 0);
    text.takes(" ");
  }
  text.require(hours < 24 && minutes < 60 && seconds < 61);
  return (hours * 60 + minutes) * 60 + seconds;
}

// East of Greenwich, in seconds.
std::optional<double> scan_zone(Scanner& text) {
  if (text.takes("z") || text.takes("utc") || text.takes("gmt")) return 0;
  const bool west = text.takes("-");
  if (!west && !text.takes("+")) return std::nullopt;
  const int hours = text.digits(2, 2);
  text.takes(":");
  const int minutes = text.digits(0, 2);
  text.require(hours <= 14 && minutes < 60);
  return (west ? -60.0 : 60.0) * (hours * 60 + minutes);
}

}  // namespace

double parse_time(std::string_view text, Zone zone) {
  const std::string lower = lower_case(trimmed(text));
  Scanner scanner(lower);
  double seconds = scan_date(scanner);
  if (scanner.takes_one_of("t ") && scanner.at_digit()) seconds += scan_clock(scanner);
  const std::optional<double> offset = scan_zone(scanner);
  if (!scanner.read_whole())
    throw InputError(R"("{}" is not a time that begins with its year; write it as "2026-03-01 14:05 UTC")",
                     printable(clipped(text, 60)));
  if (!offset && zone == Zone::required)
    throw InputError(R"("{}" has no time zone; end it with Z for UTC, or with an offset such as -06:00)",
                     printable(text));
  return seconds - offset.value_or(0);
}

std::string format_span(double seconds) {
  if (!(seconds >= 120) || std::isinf(seconds)) return format_quantity(seconds, "s");
  // Rounded down, so that it never seems to reach a duration that was required and missed.
  const auto minutes = static_cast<long long>(seconds / 60);
  const std::array<std::pair<long long, const char*>, 3> units{
      {{minutes / 1440, "d"}, {minutes / 60 % 24, "h"}, {minutes % 60, "min"}}};
  std::vector<std::string> pieces;
  for (const auto& [count, name] : units)
    if (count > 0) pieces.push_back(fmt::format("{} {}", count, name));
  return joined(pieces, " ");
}

}  // namespace shakedown
