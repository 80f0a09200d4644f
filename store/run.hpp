#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/baseline.hpp"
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
// What belongs to all nodes together, or to a part that they share, is judged under this name.
inline constexpr const char* kClusterNode = "cluster";
// Keys of a node's inventory that come from the plan or the scheduler.
inline constexpr const char* kClassFact = "class";    // the plan's class
inline constexpr const char* kSwitchFact = "switch";  // the leaf switch
inline constexpr const char* kQueueFact = "scheduler.queue";
inline constexpr const char* kDeclaredCoresFact = "scheduler.cores";
inline constexpr const char* kDeclaredMemoryFact = "scheduler.memory";  // in bytes
inline constexpr const char* kDeclaredGpusFact = "scheduler.gpus";

// The kinds of event from which the stability ledger is worked out. Those without a node hold for the whole run.
inline constexpr const char* kStabilityBegan = "stability_began";
inline constexpr const char* kStabilityEnded = "stability_ended";
inline constexpr const char* kUnwatchedBegan = "unwatched_began";  // the controller was down, and no job was started
inline constexpr const char* kUnwatchedEnded = "unwatched_ended";
inline constexpr const char* kNodeDown = "node_down";  // the detail is the reason
inline constexpr const char* kNodeUp = "node_up";
inline constexpr const char* kRebooted = "rebooted";
// At the end of each job of the stability phase. The node is a host list, and the detail names the job.
inline constexpr const char* kJobCompleted = "job_completed";
inline constexpr const char* kJobInterrupted = "job_interrupted";  // it crashed, hung or lost a node
inline constexpr const char* kJobWrong = "job_wrong";              // it gave a wrong answer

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
  bool needs_criteria = false;  // a node whose speed neither contract, fleet nor baseline judged cannot pass
  Terms terms;
  Baseline baseline;
};

}  // namespace shakedown
