#include "platform/sensors.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "platform/threads.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

const fs::path kMonitors = "/sys/class/hwmon";
const fs::path kZones = "/sys/class/thermal";
const fs::path kPowerCaps = "/sys/class/powercap";

fs::path folder_of(const Core& core) { return fmt::format("/sys/devices/system/cpu/cpu{}", core.cpu); }

// Firmware gives 0, 127, 255 and the like for what it does not know.
std::optional<double> degrees_in(const SystemFiles& files, const fs::path& file, double least) {
  const double degrees = static_cast<double>(files.count(file).value_or(0)) / 1000;
  return degrees >= least && degrees < 127 ? std::optional(degrees) : std::nullopt;
}

std::optional<double> limit_in(const SystemFiles& files, const fs::path& file) { return degrees_in(files, file, 50); }

void add_monitor(std::vector<Thermometer>& found, const SystemFiles& files, const std::string& monitor) {
  // Reading a disk's or an adapter's is slow, and disturbs it.
  static const std::set<std::string> drivers{"coretemp", "k10temp", "zenpower", "jc42", "spd5118"};
  const fs::path folder = kMonitors / monitor;
  const std::string driver = files.text(folder / "name").value_or("");
  if (!drivers.contains(driver)) return;
  for (const std::string& file : files.names_in(folder)) {
    if (!file.starts_with("temp") || !file.ends_with("_input")) continue;
    const std::string stem = file.substr(0, file.find('_'));
    found.push_back({fmt::format("{} {} {}", driver, monitor, files.text(folder / (stem + "_label")).value_or(stem)),
                     folder / file, limit_in(files, folder / (stem + "_crit"))});
  }
}

void add_zone(std::vector<Thermometer>& found, const SystemFiles& files, const std::string& zone) {
  const fs::path folder = kZones / zone;
  for (int trip = 0; const auto type = files.text(folder / fmt::format("trip_point_{}_type", trip)); ++trip)
    if (type == "critical")
      found.push_back({files.text(folder / "type").value_or("") + " " + zone, folder / "temp",
                       limit_in(files, folder / fmt::format("trip_point_{}_temp", trip))});
}

}  // namespace

std::optional<double> Thermometer::celsius(const SystemFiles& files) const { return degrees_in(files, input, 1); }

std::vector<Thermometer> thermometers(const SystemFiles& files) {
  std::vector<Thermometer> found;
  for (const std::string& monitor : files.names_in(kMonitors)) add_monitor(found, files, monitor);
  for (const std::string& zone : files.names_in(kZones)) add_zone(found, files, zone);
  return found;
}

std::optional<double> mean_megahertz(const SystemFiles& files, std::span<const Core> cores) {
  double kilohertz = 0;
  for (const Core& core : cores) {
    const auto clock = files.count(folder_of(core) / "cpufreq/scaling_cur_freq");
    if (!clock) return std::nullopt;
    kilohertz += static_cast<double>(*clock);
  }
  return kilohertz / 1000 / static_cast<double>(cores.size());
}

std::map<std::string, std::uint64_t> throttle_counts(const SystemFiles& files, std::span<const Core> cores) {
  std::map<std::string, std::uint64_t> counts;
  for (const Core& core : cores) {
    const fs::path folder = folder_of(core);
    if (const auto count = files.count(folder / "thermal_throttle/core_throttle_count")) counts[part_of(core)] = *count;
    if (const auto count = files.count(folder / "thermal_throttle/package_throttle_count"))
      counts.try_emplace("socket" + files.text(folder / "topology/physical_package_id").value_or(""), *count);
  }
  return counts;
}

PowerGauge::PowerGauge(SystemFiles files) : files_(std::move(files)) {
  for (const std::string& monitor : files_.names_in(kMonitors))
    if (const fs::path folder = kMonitors / monitor;
        files_.text(folder / "name") == "power_meter" || files_.text(folder / "device/name") == "power_meter")
      for (const fs::path& file : {folder / "power1_average", folder / "device/power1_average"})
        if (files_.count(file).value_or(0) > 0) meter_ = file;
  // AMD's have this name too. "intel-rapl-mmio" shows a socket again.
  for (const std::string& zone : files_.names_in(kPowerCaps))
    if (zone.starts_with("intel-rapl:") && files_.text(kPowerCaps / zone / "name").value_or("").starts_with("package"))
      if (const auto energy = files_.count(kPowerCaps / zone / "energy_uj")) microjoules_[kPowerCaps / zone] = *energy;
}

std::optional<double> PowerGauge::watts() {
  if (!meter_.empty()) {
    const auto microwatts = files_.count(meter_);
    return microwatts ? std::optional(static_cast<double>(*microwatts) / 1e6) : std::nullopt;
  }
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> elapsed = now - std::exchange(last_, now);
  std::uint64_t used = 0;
  for (auto& [folder, before] : microjoules_) {
    const std::uint64_t energy = files_.count(folder / "energy_uj").value_or(before);
    used += energy - before + (energy < before ? files_.count(folder / "max_energy_range_uj").value_or(before) : 0);
    before = energy;
  }
  return used > 0 ? std::optional(static_cast<double>(used) / 1e6 / elapsed.count()) : std::nullopt;
}

}  // namespace shakedown
