#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/system_files.hpp"
#include "platform/topology.hpp"

// The processors' temperature, clock, power and throttling, as far as sysfs shows them to this user.
namespace shakedown {

struct Thermometer {
  std::string name;  // "coretemp hwmon1 Package id 0", "acpitz thermal_zone0"
  std::filesystem::path input;
  std::optional<double> critical;  // in degrees Celsius

  // Absent if it cannot be read, or reads as a sensor that is not connected does.
  std::optional<double> celsius(const SystemFiles& files) const;
};

// Those of the processors and the DIMMs, and the firmware's thermal zones.
std::vector<Thermometer> thermometers(const SystemFiles& files);

std::optional<double> mean_megahertz(const SystemFiles& files, std::span<const Core> cores);

// How often each of "core3", "socket0" and so on has been slowed down for heat since boot. Only Intel's count.
std::map<std::string, std::uint64_t> throttle_counts(const SystemFiles& files, std::span<const Core> cores);

// The whole node's power where the firmware has a meter, and else the sockets', which only root may read.
class PowerGauge {
 public:
  explicit PowerGauge(SystemFiles files);

  // "node" or "sockets".
  std::string part() const { return meter_.empty() ? "sockets" : "node"; }
  // For the sockets, the mean since the last call, which must be within a minute: their counters wrap round.
  std::optional<double> watts();

 private:
  SystemFiles files_;
  std::filesystem::path meter_;
  std::map<std::filesystem::path, std::uint64_t> microjoules_;  // by each socket's folder
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace shakedown
