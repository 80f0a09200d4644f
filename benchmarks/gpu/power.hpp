#pragma once

#include <string>
#include <thread>

#include "benchmarks/timing.hpp"
#include "platform/gpu/nvml.hpp"

namespace shakedown {

// Reads a GPU's power from a thread of its own, which keeps NVML's slow calls out of a timed loop.
class PowerMeter {
 public:
  // A card reports its mean over the last second, and sampling may stop at half of its limit.
  static constexpr Seconds kLeastLimit{2};

  explicit PowerMeter(const std::string& pci);

  // Stops reading, and gives the watts as the last of `load` was taken. NaN if unknown.
  double stop(const Samples& load);

 private:
  Nvml nvml_;
  Samples watts_;
  std::jthread reader_;
};

}  // namespace shakedown
