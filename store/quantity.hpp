#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// Numbers as people read and type them. Nothing here depends on the locale.
namespace shakedown {

// The finite decimal number that is the whole of `text`, if it is one.
std::optional<double> parse_number(std::string_view text);

// The shortest decimal form that reads back as `value`: the form of numbers in Facts.
std::string format_number(double value);

// "51.2 GFlop/s", "200 Gb/s", "1.2 us" or "4 MiB" as a number of the base unit `unit` ("flop/s", "B/s", "s", "B",
// "1/s", or "" for a pure number). A missing, wrong or ambiguous unit is an InputError, to which the caller adds the
// place.
double parse_quantity(std::string_view text, std::string_view unit);

// "90s", "4h", "1h30m", "04:00:00" or "2-12:00:00". Anything else, "4:00" and "90" included, is an InputError.
std::chrono::duration<double> parse_duration(std::string_view text);

// `value` in base unit `unit`, with the prefix that suits it, in a form that parse_quantity reads.
std::string format_quantity(double value, std::string_view unit, int digits = 3);

// "2026-03-01 14:05:09 UTC" for seconds since 1970.
std::string format_time(double seconds);

}  // namespace shakedown
