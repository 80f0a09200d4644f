#pragma once

#include <string>
#include <string_view>

namespace shakedown {

enum class Zone { required, utc_unless_given };

// Seconds since 1970 for "2026-03-01", "2026-03-01 14:05 UTC" or "2026-03-01T14:05:09.5+01:00". Anything else is an
// InputError, to which the caller adds the place.
double parse_time(std::string_view text, Zone zone);

// "8 d 2 h", "3 h 20 min", "45 s": for people, and not exact.
std::string format_span(double seconds);

}  // namespace shakedown
