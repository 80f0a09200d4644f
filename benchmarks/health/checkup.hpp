#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/context.hpp"
#include "platform/machine.hpp"
#include "platform/system_files.hpp"

namespace shakedown {

inline const FlagParameter kStrict(
    {.name = "strict", .help = "fail on soft faults too, and be incomplete where an expectation cannot be checked"});

// One health check under way. A hard fault is the node's own, and makes it unfit for jobs: Verification::fault(). A
// soft one may be meant, or may strike all nodes at once, so it must not drain them.
struct Checkup {
  Verification soft(std::string cause, std::string sentence) const;
  // For an expectation that cannot be checked.
  Verification unknown(std::string sentence) const;

  void add(const Metric& metric, std::string part, double value, Verification verification = Verification::passed());
  // For what this node does not have or show.
  void skip(const Metric& metric, std::string why);

  // Empty if the inventory lacks it or it is no number.
  std::optional<double> number(const std::string& fact) const;

  Arguments arguments;
  SystemFiles files;
  Machine machine;
  Facts inventory;
  std::vector<Figure> figures;
  bool in_job = false;  // of a run, where being incomplete drains nothing
};

// Health figures are states and counts, which say nothing of speed.
Metric health_metric(const std::string& name, std::string unit, std::string subsystem, std::string help);

// One subject's share of the health check. They are examined side by side, each with a Checkup of its own.
struct HealthSubject {
  std::vector<Parameter> parameters;
  std::vector<Metric> metrics;
  void (*check)(const Arguments&) = nullptr;
  void (*examine)(Checkup&) = nullptr;
};

HealthSubject processor_health();
HealthSubject memory_health();
HealthSubject device_health();
HealthSubject expectation_health();
HealthSubject limit_health();
HealthSubject memory_error_health();
HealthSubject load_health();
HealthSubject service_health();

// The time for which load and memory errors are watched.
inline const DurationParameter kWatchSeconds({.name = kSeconds.name,
                                              .help = "how long load and memory errors are watched",
                                              .default_value = "0.2",
                                              .min = 0.1,
                                              .max = 3600});

Benchmark health_benchmark();

}  // namespace shakedown
