#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "store/measurement.hpp"

// What a benchmark streams to its agent, and what the agent publishes in segments. A record is one line: a word for its
// kind, a space and a JSON object.
namespace shakedown {

struct Inventory {
  Facts facts;
};

// The measurements that follow are this step's.
struct StepBegan {
  int step = 0;
  double time = 0;
  int ranks = 1;
};

struct StepEnded {
  Outcome outcome = Outcome::ok;  // ok if the benchmark ran to its end, whatever it found
  std::string detail;
  double time = 0;
};

// The detail of a step that was stopped, or never begun, because its agent was told to end.
inline constexpr std::string_view kInterrupted = "the job was interrupted";

// What comes before a record that travels in a launcher's standard output.
inline constexpr std::string_view kRecordMark = "@shakedown ";

using Record = std::variant<Inventory, StepBegan, Measurement, StepEnded>;

std::string record_to_line(const Record& record);

class BadRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Removes the whole lines from the front of `text` and gives their records. Throws BadRecord.
std::vector<Record> take_records(std::string& text);

}  // namespace shakedown
