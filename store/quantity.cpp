#include "store/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <initializer_list>
#include <iterator>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// A written unit is factor * 10^exponent base units. The power of ten is kept apart so that it can be applied exactly.
struct Scale {
  double factor = 1;
  int exponent = 0;
};

struct NamedScale {
  std::string_view name;
  Scale scale;
};

constexpr std::array<NamedScale, 11> kTimeUnits{{{"ns", {1, -9}},
                                                 {"us", {1, -6}},
                                                 {"\u00b5s", {1, -6}},
                                                 {"\u03bcs", {1, -6}},
                                                 {"usec", {1, -6}},
                                                 {"ms", {1, -3}},
                                                 {"s", {}},
                                                 {"sec", {}},
                                                 {"min", {60}},
                                                 {"h", {3600}},
                                                 {"d", {86400}}}};

std::optional<Scale> time_scale(std::string_view written) {
  const auto* found = std::ranges::find(kTimeUnits, written, &NamedScale::name);
  return found == kTimeUnits.end() ? std::nullopt : std::optional(found->scale);
}

// Takes the first of `endings` that `text` has off it.
bool strip_ending(std::string_view& text, std::initializer_list<std::string_view> endings) {
  const auto* found = std::ranges::find_if(endings, [&](std::string_view ending) { return text.ends_with(ending); });
  if (found == endings.end()) return false;
  text.remove_suffix(found->size());
  return true;
}

// For things that come whole, such as bytes and flops, so that "m" can only be mega.
std::optional<Scale> multiple(std::string_view prefix, bool allow_binary) {
  if (prefix.empty()) return Scale{};
  const std::string lower = lower_case(prefix);
  const auto position = std::string_view("kmgtpe").find(lower[0]);
  if (position == std::string_view::npos) return std::nullopt;
  const int power = static_cast<int>(position) + 1;
  if (lower.size() == 1) return Scale{1, 3 * power};
  if (allow_binary && lower.substr(1) == "i") return Scale{std::ldexp(1, 10 * power)};
  return std::nullopt;
}

std::optional<Scale> flop_scale(std::string_view written) {
  const std::string lower = lower_case(written);
  std::string_view prefix = lower;
  if (!strip_ending(prefix, {"flop/s", "flops", "flops/s", "flop/sec"})) return std::nullopt;
  return multiple(prefix, false);
}

std::optional<Scale> data_scale(std::string_view text, std::string_view written, bool is_rate) {
  if (is_rate && !strip_ending(written, {"/s", "/sec", "ps"})) return std::nullopt;
  if (strip_ending(written, {"B", "bytes", "byte", "Bytes", "Byte"})) return multiple(written, true);
  const bool spelt_out = strip_ending(written, {"bits", "bit", "Bits", "Bit"});
  if (!spelt_out && !strip_ending(written, {"b"})) return std::nullopt;
  std::optional<Scale> scale = multiple(written, true);
  // Whoever wrote "gb/s" took no care over case, so their "b" says nothing; and nobody gives a size in bits.
  if (scale && !spelt_out && (!is_rate || lower_case(written) == written))
    throw InputError(R"("{}" could mean bits or bytes; write {})", printable(text),
                     is_rate ? "GB/s for bytes or Gb/s for bits" : "bytes with a capital B, as in MB or MiB");
  if (scale) scale->factor /= 8;
  return scale;
}

std::optional<Scale> scale_of(std::string_view text, std::string_view written, std::string_view unit) {
  if (written == unit) return Scale{};
  if (unit.empty()) return written == "%" ? std::optional(Scale{1, -2}) : std::nullopt;
  if (unit == "s") return time_scale(written);
  if (unit == "flop/s") return flop_scale(written);
  if (unit == "B" || unit == "B/s") return data_scale(text, written, unit == "B/s");
  if (!strip_ending(written, {unit == "1/s" ? "/s" : unit}) || written == "m") return std::nullopt;
  return multiple(written, false);
}

// Takes a finite number off the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

// Shifts the decimal point in text: "1.1 us" must be the double 1.1e-6, which 1.1 * 1e-6 need not be.
double scaled(double number, Scale scale) {
  if (scale.exponent == 0) return number * scale.factor;
  fmt::memory_buffer digits;
  fmt::format_to(std::back_inserter(digits), "{}e{}", number, scale.exponent);
  const std::optional<double> exact = parse_number({digits.data(), digits.size()});
  return exact.value_or(number * std::pow(10.0, scale.exponent)) * scale.factor;
}

// "[D-]HH:MM:SS". Two fields are refused, because schedulers disagree on whether they are hours or minutes.
std::optional<double> clock_seconds(std::string_view text) {
  const auto take_field = [&](char separator) -> std::optional<double> {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field.find_first_not_of("0123456789") == std::string_view::npos ? parse_number(field) : std::nullopt;
  };
  if (std::ranges::count(text, ':') != 2) return std::nullopt;
  const auto days = text.find('-') == std::string_view::npos ? std::optional(0.0) : take_field('-');
  const auto hours = take_field(':');
  const auto minutes = take_field(':');
  const auto seconds = take_field(':');
  if (!days || !hours || !minutes || !seconds || *minutes >= 60 || *seconds >= 60) return std::nullopt;
  return ((*days * 24 + *hours) * 60 + *minutes) * 60 + *seconds;
}

// "1h30m": terms with ever smaller units.
std::optional<double> summed_seconds(std::string_view text) {
  double sum = 0;
  double last_unit = HUGE_VAL;
  while (!text.empty()) {
    const std::optional<double> number = take_number(text);
    const std::string_view rest = text.substr(0, text.find_first_of("0123456789"));
    const std::optional<Scale> scale = time_scale(trimmed(rest) == "m" ? "min" : trimmed(rest));
    if (!number || std::signbit(*number) || !scale || scaled(1, *scale) >= last_unit) return std::nullopt;
    sum += scaled(*number, *scale);
    last_unit = scaled(1, *scale);
    text.remove_prefix(rest.size());
  }
  return std::isinf(last_unit) ? std::nullopt : std::optional(sum);
}

double rounded(double value, int digits) { return parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value); }

// The first of `names`, each `step` times the one before, in which `value` is less than a step.
std::string with_prefix(double value, double step, std::initializer_list<std::string_view> names, int digits) {
  const auto* name = names.begin();
  for (; name + 1 != names.end() && std::max(std::abs(value), std::abs(rounded(value, digits))) >= step; ++name)
    value /= step;
  return fmt::format("{} {}", rounded(value, digits), *name);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> number = take_number(text);
  return text.empty() ? number : std::nullopt;
}

std::string format_number(double value) { return fmt::format("{}", value); }

double parse_quantity(std::string_view text, std::string_view unit) {
  const auto refuse = [&](std::string_view why) {
    if (unit.empty()) return InputError(R"("{}" {}; expected a plain number)", printable(text), why);
    return InputError(R"("{}" {}; expected a quantity in {}, such as "{}")", printable(text), why, unit,
                      format_quantity(unit == "s" ? 1.5e-3 : 0x1p32, unit, 2));
  };
  if (text.find(',') != std::string_view::npos) throw refuse("has a comma, which could mark decimals or thousands");
  std::string_view rest = trimmed(text);
  const std::optional<double> number = take_number(rest);
  if (!number) throw refuse("does not start with a finite number");
  // Text pasted from a contract often has a no-break space here.
  for (const std::string_view space : {"\u00a0", "\u202f"})
    if (rest.starts_with(space)) rest.remove_prefix(space.size());
  const std::string_view written = trimmed(rest);
  const std::optional<Scale> scale = scale_of(text, written, unit);
  if (!scale) throw refuse(written.empty() ? "has no unit" : "has the wrong unit");
  const double value = scaled(*number, *scale);
  if (!std::isfinite(value)) throw refuse("is too large");
  return value;
}

std::chrono::duration<double> parse_duration(std::string_view text) {
  constexpr double kTenYears = 3650 * 86400.0;
  const std::optional<double> seconds =
      text.find(':') == std::string_view::npos ? summed_seconds(trimmed(text)) : clock_seconds(trimmed(text));
  if (!seconds)
    throw InputError(R"("{}" is not a duration; write it with units ("90s", "1h30m") or as HH:MM:SS)", printable(text));
  if (*seconds > kTenYears) throw InputError(R"("{}" is longer than the limit of 3650 days)", printable(text));
  return std::chrono::duration<double>(*seconds);
}

std::string format_quantity(double value, std::string_view unit, int digits) {
  if (std::isnan(value)) return "NaN";
  if (unit.empty() || std::isinf(value)) return format_number(rounded(value, digits));
  if (unit == "B") return with_prefix(value, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}, digits);
  if (unit == "s") {
    if (value == 0 || std::abs(value) >= 1)
      return std::abs(value) < 120 ? with_prefix(value, 1, {"s"}, digits)
                                   : with_prefix(value / 60, 60, {"min", "h"}, digits);
    return with_prefix(value * 1e9, 1000, {"ns", "us", "ms", "s"}, digits);
  }
  std::string text = with_prefix(value, 1000, {"", "k", "M", "G", "T", "P", "E"}, digits);
  if (unit == "flop/s") return text + "Flop/s";
  return text.append(unit == "1/s" ? "/s" : unit);
}

std::string format_time(double seconds) {
  if (!(std::abs(seconds) < 1e11)) return "unknown";
  const auto whole = static_cast<std::time_t>(seconds);
  std::tm utc{};
  gmtime_r(&whole, &utc);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02} UTC", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_hour, utc.tm_min, utc.tm_sec);
}

}  // namespace shakedown
