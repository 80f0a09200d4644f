#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "benchmarks/context.hpp"
#include "store/measurement.hpp"

// What a benchmark streams to its agent, and what the agent publishes in segments. A record is one line: a word for its
// kind, a space and a JSON object.
namespace shakedown {

// Changes when the node reboots. It goes no further than the journal.
inline constexpr const char* kBootFact = "boot";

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
  std::vector<std::string> waiting;  // if it stalled: the hosts whose ranks were all alive, waiting for others
};

// A sign of life. Like a Stall, it goes no further than the agent.
struct Beat {};

// The detail of a step that was stopped, or never begun, because its agent was told to end.
inline constexpr std::string_view kInterrupted = "the job was interrupted";

// What comes before a record that travels in a launcher's output.
inline constexpr std::string_view kRecordMark = "@shakedown ";

using Record = std::variant<Inventory, StepBegan, Measurement, StepEnded, Beat, Stall>;

std::string record_to_line(const Record& record);

class BadRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Removes the whole lines from the front of `text` and gives their records. Throws BadRecord.
std::vector<Record> take_records(std::string& text);

}  // namespace shakedown
