#pragma once

#include <set>
#include <string>
#include <tuple>

#include "benchmarks/burnin/crew.hpp"

namespace shakedown::burnin {

// Records figures as they come. A null `gpu` is for those that are not a GPU's.
class Logbook {
 public:
  explicit Logbook(const Context& context) : context_(context) {}

  // A figure of one value, or the next piece of a series.
  void add(const Metric& metric, double value, const std::string& part = "", const GpuInfo* gpu = nullptr) const;
  // Records a figure, unless one with that metric, part, outcome and cause has been: a bad part fails for hours.
  void add_once(Figure figure, const GpuInfo* gpu = nullptr);
  // Each incident of the crew's last job, as a figure of `on_core` or `on_gpu`.
  void add_incidents(const Crew& crew, const Metric& on_core, const Metric& on_gpu);
  // Whether add_once() has recorded a figure of that part.
  bool has(const Metric& metric, const std::string& part) const;

 private:
  void record(Figure figure, const GpuInfo* gpu) const;

  const Context& context_;
  std::set<std::tuple<std::string, std::string, Outcome, std::string>> recorded_;
};

}  // namespace shakedown::burnin
