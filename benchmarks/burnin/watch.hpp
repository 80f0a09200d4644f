#pragma once

#include <map>
#include <vector>

#include "benchmarks/burnin/logbook.hpp"
#include "benchmarks/gpu/watch.hpp"
#include "platform/edac.hpp"
#include "platform/sensors.hpp"

// What the sensors and counters say during a burn-in. Each watch is polled under load, about once a second, and gives a
// piece of each series at the end of a cycle. A sensor that the node lacks gives none.
namespace shakedown::burnin {

// Clock, temperature and power over one cycle.
class Vitals {
 public:
  void add(std::optional<double> megahertz, std::optional<double> celsius, std::optional<double> watts);
  void end_cycle(const Logbook& log, const std::string& powered_part, const GpuInfo* gpu);

 private:
  std::vector<double> megahertz_;
  std::vector<double> celsius_;
  std::vector<double> watts_;
};

// A temperature is critical at the second reading in a row that reaches its limit, since one can be a glitch.
class HeatLimit {
 public:
  std::optional<Figure> reached(const std::string& sensor, std::optional<double> celsius, double limit);

 private:
  std::map<std::string, int> readings_;  // in a row, by sensor
};

class NodeWatch {
 public:
  struct Limits {
    std::optional<double> celsius;  // beside the sensors' own
    std::uint64_t corrected = 0;    // in each DIMM
  };

  // Counts start from now.
  NodeWatch(Logbook& log, std::vector<Core> cores, Limits limits);

  void begin_cycle() { gauge_.watts(); }
  // False if the node must stop.
  bool poll();
  void end_cycle();
  // After the memory's last check, which may be the first time that most of it is read.
  void conclude() { count_memory_errors(); }

 private:
  void count_throttles();
  // Gives how many are new, if the node counts them.
  std::optional<double> count_memory_errors();

  Logbook& log_;
  std::vector<Core> cores_;
  Limits limits_;
  SystemFiles files_;
  std::vector<Thermometer> thermometers_ = thermometers(files_);
  PowerGauge gauge_{files_};
  Vitals vitals_;
  HeatLimit heat_;
  std::map<std::string, std::uint64_t> throttles_ = throttle_counts(files_, cores_);
  std::map<std::string, int> throttled_cycles_;
  std::vector<MemoryErrors> errors_ = memory_errors(files_);
  std::map<std::string, std::uint64_t> corrected_;  // since the start, by part
};

class GpuWatch {
 public:
  // For a run of that `length`.
  GpuWatch(Logbook& log, GpuInfo gpu, Seconds length);

  bool poll();
  void end_cycle();
  // Records what HealthWatch has to say, and has not been recorded as a fault.
  void conclude();

 private:
  struct LinkPolls {
    int all = 0;
    int bad = 0;
    Verification fault;
  };

  void poll_links();

  Logbook& log_;
  GpuInfo gpu_;
  SystemFiles files_;
  HealthWatch health_{gpu_.pci};
  Seconds health_interval_;
  Moment next_health_ = now();
  Vitals vitals_;
  HeatLimit heat_;
  std::optional<double> slowdowns_;         // polls in this cycle
  std::map<std::string, LinkPolls> links_;  // by name, in this cycle
  std::set<std::string> failed_;            // metrics
};

}  // namespace shakedown::burnin
