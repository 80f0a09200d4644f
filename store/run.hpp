#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/criterion.hpp"
#include "store/measurement_table.hpp"
#include "store/metric.hpp"

namespace shakedown {

// Something that happened during a run.
struct Event {
  double time = 0;   // seconds since 1970, UTC
  std::string node;  // empty for the run as a whole
  std::string kind;  // one word: "submitted", "finished"
  std::string detail;

  bool operator==(const Event&) const = default;
};

// The batch system's own figures, whose metrics have this subsystem, stand under this name in place of a node's.
inline constexpr const char* kSchedulerNode = "scheduler";
// The key of a node's class in its inventory.
inline constexpr const char* kClassFact = "class";

// All that a run knows: enough to judge and report it anywhere. The judge never reads the plan, so whatever was planned
// and not measured must be among the measurements, with the outcome that says why.
struct Run {
  std::string name;     // of the plan: "quick"
  std::string command;  // the command line that started it
  std::string version;  // of the program that measured
  double started = 0;   // seconds since 1970, UTC
  double finished = 0;
  std::string plan;                // the resolved plan, as TOML
  std::vector<std::string> nodes;  // selected: each gets a verdict
  std::vector<Metric> metrics;
  std::vector<Criterion> criteria;
  MeasurementTable measurements;
  std::map<std::string, Facts> inventory;  // by node
  std::vector<Event> events;
  bool needs_criteria = false;  // a node whose speed no criterion judged cannot pass
};

}  // namespace shakedown
