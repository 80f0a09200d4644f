#include "benchmarks/burnin/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "benchmarks/burnin/metrics.hpp"
#include "platform/clock.hpp"
#include "platform/pci.hpp"
#include "store/quantity.hpp"

namespace shakedown::burnin {
namespace {

// For a sensor that states no limit, as AMD's do not. They throttle at 95 to 100.
constexpr double kUsualCritical = 105;
// One or two can come from a spike before the fans have caught up.
constexpr int kThrottledCycles = 3;

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

Figure figure_of(const Metric& metric, const std::string& part, double value, Verification verification) {
  verification.detail += ", at " + format_time(calendar_time());
  return {.metric = metric.name, .part = part, .samples = single_sample(value), .verification = verification};
}

std::optional<double> known(const Reading& reading, double scale = 1) {
  return reading.known() ? std::optional(scale * static_cast<double>(reading.value)) : std::nullopt;
}

}  // namespace

void Vitals::add(std::optional<double> megahertz, std::optional<double> celsius, std::optional<double> watts) {
  if (megahertz) megahertz_.push_back(*megahertz);
  if (celsius) celsius_.push_back(*celsius);
  if (watts) watts_.push_back(*watts);
}

void Vitals::end_cycle(const Logbook& log, const std::string& powered_part, const GpuInfo* gpu) {
  if (!megahertz_.empty()) log.add(kMegahertz, mean_of(megahertz_), "", gpu);
  if (!celsius_.empty()) log.add(kCelsius, std::ranges::max(celsius_), "", gpu);
  if (!watts_.empty()) log.add(kWatts, mean_of(watts_), powered_part, gpu);
  *this = {};
}

std::optional<Figure> HeatLimit::reached(const std::string& sensor, std::optional<double> celsius, double limit) {
  if (!celsius) return std::nullopt;
  int& readings = readings_[sensor];
  readings = *celsius >= limit ? readings + 1 : 0;
  if (readings < 2) return std::nullopt;
  const std::string detail =
      fmt::format("the burn-in was stopped because {} read {} C, where {} C is critical", sensor, *celsius, limit);
  return figure_of(kHeat, "", *celsius, Verification::fault("critical_temperature", detail));
}

NodeWatch::NodeWatch(Logbook& log, std::vector<Core> cores, Limits limits)
    : log_(log), cores_(std::move(cores)), limits_(limits) {}

bool NodeWatch::poll() {
  std::optional<double> hottest;
  bool safe = true;
  for (const Thermometer& thermometer : thermometers_) {
    const std::optional<double> celsius = thermometer.celsius(files_);
    hottest = std::max(hottest, celsius);
    const double limit = thermometer.critical.value_or(limits_.celsius.value_or(kUsualCritical));
    if (auto figure = heat_.reached(thermometer.name, celsius, std::min(limit, limits_.celsius.value_or(limit)))) {
      figure->part = thermometer.name;
      if (std::exchange(safe, false)) log_.add_once(*figure);
    }
  }
  vitals_.add(mean_megahertz(files_, cores_), hottest, gauge_.watts());
  return safe;
}

void NodeWatch::end_cycle() {
  vitals_.end_cycle(log_, gauge_.part(), nullptr);
  count_throttles();
  if (const std::optional<double> errors = count_memory_errors()) log_.add(kEdacErrors, *errors);
}

void NodeWatch::count_throttles() {
  if (throttles_.empty()) return;
  std::uint64_t total = 0;
  for (const auto& [part, count] : throttle_counts(files_, cores_)) {
    const std::uint64_t before = std::exchange(throttles_.try_emplace(part, count).first->second, count);
    if (count <= before) continue;
    total += count - before;
    if (++throttled_cycles_[part] == kThrottledCycles)
      log_.add_once(figure_of(
          kHeat, part, kThrottledCycles,
          Verification::fault("throttled", fmt::format("it has slowed down for heat in {} cycles", kThrottledCycles))));
  }
  log_.add(kThrottles, static_cast<double>(total));
}

std::optional<double> NodeWatch::count_memory_errors() {
  const std::vector<MemoryErrors> counts = memory_errors(files_);
  if (counts.empty()) return std::nullopt;
  std::uint64_t total = 0;
  for (const MemoryErrors& dimm : errors_since(std::exchange(errors_, counts), counts)) {
    total += dimm.corrected + dimm.uncorrected;
    const auto report = [&](std::uint64_t count, const char* kind, const char* cause, Outcome outcome) {
      const std::string detail = fmt::format("{} has counted {} new {} errors", dimm.name(), count, kind);
      log_.add_once(
          figure_of(kMemoryErrors, dimm.part, static_cast<double>(count), Verification::fault(cause, detail, outcome)));
    };
    // Data was lost, so no retest may clear it.
    if (dimm.uncorrected > 0) report(dimm.uncorrected, "uncorrected", "uncorrected_errors", Outcome::wrong_answer);
    if (const std::uint64_t corrected = corrected_[dimm.part] += dimm.corrected; corrected > limits_.corrected)
      report(corrected, "corrected", "rising_errors", Outcome::error);
  }
  return static_cast<double>(total);
}

GpuWatch::GpuWatch(Logbook& log, GpuInfo gpu, Seconds length)
    : log_(log), gpu_(std::move(gpu)), health_interval_(length / kMostSamples) {}

bool GpuWatch::poll() {
  if (now() >= next_health_) {
    health_.sample();
    next_health_ = now() + health_interval_;
  }
  poll_links();
  const Nvml& nvml = health_.nvml();
  if (const Reading reasons = nvml.read(Sensor::throttle_reasons); reasons.known()) {
    constexpr auto kSlowdowns = kHardwareSlowdown | kSoftwareThermalSlowdown | kHardwareThermalSlowdown | kPowerBrake;
    slowdowns_ = slowdowns_.value_or(0) + ((reasons.value & kSlowdowns) != 0 ? 1 : 0);
    // The verdict comes from the health samples, which are far apart in a long run.
    if ((reasons.value & kSlowdowns & ~kSoftwareThermalSlowdown) != 0 && !failed_.contains("gpu.hardware_slowdown"))
      health_.sample();
  }
  const std::optional<double> celsius = known(nvml.read(Sensor::celsius));
  vitals_.add(known(nvml.read(Sensor::megahertz)), celsius, known(nvml.read(Sensor::milliwatts), 1e-3));
  const auto figure =
      heat_.reached("the GPU", celsius, known(nvml.read(Sensor::critical_celsius)).value_or(kUsualCritical));
  if (figure) log_.add_once(*figure, &gpu_);
  return !figure;
}

// NVML answers for the card's own link, and knows nothing of the switches above it.
void GpuWatch::poll_links() {
  for (const PcieLink& link : pcie_links(files_, gpu_.pci)) {
    if (link.device == gpu_.pci) continue;
    LinkPolls& polls = links_[link.name()];
    ++polls.all;
    if (!link.slow() && !link.narrow()) continue;
    ++polls.bad;
    polls.fault = Verification::fault(
        link.narrow() ? "narrow_link" : "slow_link",
        fmt::format("{} has {} lanes at {} GT/s under load, where both ends can do {} at {}", link.name(),
                    link.now.lanes, link.now.gigatransfers, link.possible.lanes, link.possible.gigatransfers));
  }
}

void GpuWatch::end_cycle() {
  vitals_.end_cycle(log_, "", &gpu_);
  if (const auto slowdowns = std::exchange(slowdowns_, std::nullopt)) log_.add(kThrottles, *slowdowns, "", &gpu_);
  // A link takes a moment to wake.
  for (const auto& [name, polls] : std::exchange(links_, {}))
    if (polls.bad > std::max(1, polls.all / 2)) log_.add_once(figure_of(kGpuChecks, "", 0, polls.fault), &gpu_);
  for (const Figure& figure : health_.conclude()) {
    const Outcome outcome = figure.verification.outcome;
    if (outcome != Outcome::error && outcome != Outcome::wrong_answer) continue;
    // The median of a link's first few readings may still be that of its waking. conclude() has the last word.
    if (figure.metric.starts_with("gpu.pcie_") && !figure.samples.empty() && figure.samples.size() < 5) continue;
    log_.add_once(figure, &gpu_);
    failed_.insert(figure.metric);
  }
}

void GpuWatch::conclude() {
  for (Figure& figure : health_.conclude()) {
    if (!figure.samples.empty()) figure.samples = single_sample(median_of(figure.samples));
    if (!failed_.contains(figure.metric)) log_.add_once(figure, &gpu_);
  }
}

}  // namespace shakedown::burnin
