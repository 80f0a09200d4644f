#pragma once

#include <stdexcept>
#include <string>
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
};

struct StepEnded {
  Outcome outcome = Outcome::ok;  // ok if the benchmark ran to its end, whatever it found
  std::string detail;
  double time = 0;
};

using Record = std::variant<Inventory, StepBegan, Measurement, StepEnded>;

std::string record_to_line(const Record& record);

class BadRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Removes the whole lines from the front of `text` and gives their records. Throws BadRecord.
std::vector<Record> take_records(std::string& text);

}  // namespace shakedown
