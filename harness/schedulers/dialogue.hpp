#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/scheduler.hpp"

// Asking a scheduler's commands and reading their replies. Sites wrap these commands and add banners, so replies are
// matched line by line and standard error is kept apart.
namespace shakedown {

// The standard output of a command. Any failure is a SchedulerError that quotes it.
std::string ask(const Words& command, const Facts& environment = {});

// From the last line of `reply` that is `prefix` and then a digit, up to the first of `stops`. Throws SchedulerError.
std::string job_id_in(std::string_view reply, std::string_view prefix, std::string_view stops);

// At each `separator`, into at most `most` trimmed pieces.
Words split(std::string_view text, char separator, std::size_t most = SIZE_MAX);
// At runs of white space.
Words words_of(std::string_view text);
// The lines of `reply` that have exactly `columns` fields between bars; the last may hold more bars.
std::vector<Words> rows_of(std::string_view reply, std::size_t columns);
// Records of indented "key = value" lines, each under a line that starts with `heading`, whose rest has the key "".
std::vector<Facts> stanzas_of(std::string_view reply, std::string_view heading);

bool contains(std::string_view text, std::string_view part);
// The number at the start of `text`, or 0.
int leading_integer(std::string_view text);
// The 3 of "12[3].head", or 0.
int element_of(std::string_view id);
// "12[].head" for "12[3].head".
std::string array_of(std::string id);
// Local time, as ctime() writes it.
std::optional<double> parse_ctime(const std::string& text);
// "26:00:05", rounded up.
std::string clock_time(Seconds duration);
std::optional<double> parse_clock_time(std::string_view text);

// A batch script: `options`, then the plan's own directives, each after `marker`, and the request's body.
std::string batch_script(std::string_view marker, const Words& options, std::string_view element_variable,
                         const JobRequest& request);
Words followed_by(Words first, const Words& rest);
// Adds `flag` joined to `value`, unless that is empty.
void add_option(Words& options, std::string_view flag, const std::string& value);

}  // namespace shakedown
