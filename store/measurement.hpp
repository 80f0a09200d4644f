#pragma once

#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

enum class Outcome { ok, wrong_answer, error, timeout, node_failure, not_run, not_applicable };

std::string_view to_string(Outcome outcome);
Outcome parse_outcome(std::string_view name);  // InputError if it is none of the above

// Named facts as text. Numbers are in base units, in their shortest decimal form.
using Facts = std::map<std::string, std::string>;

struct Sample {
  double time = 0;  // seconds since 1970, UTC
  double value = 0;

  bool operator==(const Sample&) const = default;
};

// The parameter that stands in for the peers of a job too large to name them: the number of its nodes.
inline constexpr const char* kJobNodes = "job_nodes";

// The provenance that names, in one word, what a benchmark found: "narrow_link", "stale_data". The detail is then a
// sentence that stands by itself. With the outcome ok it is a remark, which decides nothing.
inline constexpr const char* kCause = "cause";

// One figure, with all that is needed to judge it, trust it and measure it again.
struct Measurement {
  std::string node;
  std::vector<std::string> peers;  // the other nodes that took part
  std::string part;                // "numa1", "core17", a path; empty for the whole node
  std::string metric;
  Facts parameters;  // what was measured: figures are comparable only if these are equal
  Facts provenance;  // how; "command" is the command line that reproduces it
  std::vector<Sample> samples;
  double value = std::numeric_limits<double>::quiet_NaN();  // the median of the samples, in the metric's unit
  int attempt = 1;
  Outcome outcome = Outcome::not_run;
  std::string detail;  // why the outcome is not ok
};

}  // namespace shakedown
