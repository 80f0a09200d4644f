#include "benchmarks/gpu/power.hpp"

#include <cmath>

#include "platform/clock.hpp"
#include "platform/topology.hpp"

namespace shakedown {

PowerMeter::PowerMeter(const std::string& pci)
    : nvml_(pci), reader_([this](const std::stop_token& token) {
        // Off the core that launches the kernels.
        Topology::here().unpin_this_thread();
        for (; !token.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
          const Reading reading = nvml_.read(Sensor::milliwatts);
          if (!reading.known()) return;
          watts_.push_back({calendar_time(), static_cast<double>(reading.value) / 1000});
        }
      }) {}

double PowerMeter::stop(const Samples& load) {
  reader_.request_stop();
  reader_.join();
  double watts = std::nan("");
  for (const Sample& reading : watts_)
    if (reading.time >= load.front().time && reading.time <= load.back().time) watts = reading.value;
  return watts;
}

}  // namespace shakedown
