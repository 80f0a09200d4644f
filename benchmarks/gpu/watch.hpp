#pragma once

#include <map>
#include <string>
#include <vector>

#include "benchmarks/context.hpp"
#include "platform/gpu/nvml.hpp"

namespace shakedown {

// Watches a GPU through NVML while it works, and judges what it saw. What NVML does not give was not run.
class HealthWatch {
 public:
  static std::vector<Metric> metrics();

  // Errors count from now.
  explicit HealthWatch(const std::string& pci);

  const Nvml& nvml() const { return nvml_; }
  // While the GPU is busy, since an idle one slows its link and its clocks.
  void sample();
  // One for each of metrics().
  std::vector<Figure> conclude() const;

 private:
  // Of a sensor under load. It is unknown if any reading was.
  using Series = NvmlResult<Samples>;

  Reading growth(Sensor counter) const;
  Figure slowdown(const Metric& metric, std::uint64_t reasons, Outcome if_seen) const;
  Figure link(const Metric& metric, Sensor now, Sensor possible) const;
  Figure xids() const;
  Figure remaps() const;
  Figure nvlink_errors() const;

  Nvml nvml_;
  std::map<Sensor, Reading> counts_;
  NvmlResult<std::vector<unsigned>> nvlinks_;
  std::map<unsigned, Reading> nvlink_counts_;
  std::map<Sensor, Series> series_;
};

}  // namespace shakedown
