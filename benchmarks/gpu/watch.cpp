#include "benchmarks/gpu/watch.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "platform/clock.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

Metric metric(const std::string& name, Better better, std::string help) {
  return {.name = "gpu." + name, .better = better, .subsystem = "gpu", .least_gap = 0.1, .help = std::move(help)};
}

const Metric kEcc = metric("ecc_enabled", Better::neither, "1 if ECC is on");
const Metric kCorrected = metric("ecc_corrected", Better::lower, "new corrected memory errors");
const Metric kUncorrected = metric("ecc_uncorrected", Better::lower, "new uncorrected memory errors; any fails");
const Metric kXids = metric("xid_events", Better::lower, "new Xid events; any fails");
const Metric kRemaps = metric("remapped_rows", Better::lower, "over the card's life; a failed or pending remap fails");
const Metric kHardware = metric("hardware_slowdown", Better::lower, "the share of the time in it; any fails");
const Metric kThermal = metric("thermal_slowdown", Better::lower, "the share of the time that the driver asked for it");
const Metric kGeneration = metric("pcie_generation", Better::higher, "under load; less than is possible fails");
const Metric kWidth = metric("pcie_width", Better::higher, "lanes under load; fewer than are possible fails");
const Metric kReplays = metric("pcie_replays", Better::lower, "new PCIe replays");
const Metric kNvlinks = metric("nvlinks", Better::higher, "the NVLinks that are up");
const Metric kNvlinkErrors = metric("nvlink_errors", Better::lower, "new errors on them; any fails");
const Metric kCelsius = metric("celsius", Better::lower, "the temperature under load");
const Metric kWatts = metric("watts", Better::neither, "the power under load");
const Metric kMegahertz = metric("megahertz", Better::higher, "the multiprocessors' clock under load");

Figure figure_of(const Metric& metric, const NvmlResult<Samples>& series) {
  if (series.known()) return {.metric = metric.name, .samples = series.value, .verification = Verification::passed()};
  return {.metric = metric.name,
          .verification = series.lost ? Verification::error(series.why_unknown)
                                      : Verification{Outcome::not_run, "unknown; " + series.why_unknown}};
}

Figure figure_of(const Metric& metric, const Reading& reading) {
  return figure_of(metric, reading.with(single_sample(static_cast<double>(reading.value))));
}

// An unknown figure stays so. With Outcome::ok, the detail is a warning.
Figure flagged(Figure figure, bool condition, Outcome outcome, std::string detail) {
  if (condition && figure.verification.ok()) figure.verification = {outcome, std::move(detail)};
  return figure;
}

Reading difference(const Reading& before, const Reading& after) {
  if (!after.known()) return after;
  if (!before.known()) return before;
  if (after.value < before.value) return {.why_unknown = "the counter was reset"};
  return {after.value - before.value};
}

std::string reasons_in(std::uint64_t bits) {
  constexpr std::array kNames{std::pair{kHardwareSlowdown, "hardware slowdown"},
                              std::pair{kSoftwareThermalSlowdown, "software thermal slowdown"},
                              std::pair{kHardwareThermalSlowdown, "hardware thermal slowdown"},
                              std::pair{kPowerBrake, "power brake"}};
  std::vector<std::string_view> names;
  for (const auto& [bit, name] : kNames)
    if ((bits & bit) != 0) names.emplace_back(name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::vector<Metric> HealthWatch::metrics() {
  return {kEcc,   kCorrected, kUncorrected, kXids,         kRemaps,  kHardware, kThermal,  kGeneration,
          kWidth, kReplays,   kNvlinks,     kNvlinkErrors, kCelsius, kWatts,    kMegahertz};
}

HealthWatch::HealthWatch(const std::string& pci) : nvml_(pci), nvlinks_(nvml_.nvlinks()) {
  nvml_.listen_for_xids();
  for (const Sensor counter : {Sensor::ecc_corrected, Sensor::ecc_uncorrected, Sensor::pcie_replays})
    counts_[counter] = nvml_.read(counter);
  for (const unsigned link : nvlinks_.value) nvlink_counts_[link] = nvml_.nvlink_errors(link);
  for (const Sensor sensor : {Sensor::throttle_reasons, Sensor::pcie_generation, Sensor::pcie_width, Sensor::celsius,
                              Sensor::milliwatts, Sensor::megahertz})
    series_[sensor].why_unknown = "the GPU was never under load";
}

void HealthWatch::sample() {
  for (auto& [sensor, series] : series_) {
    if (!series.known() && !series.value.empty()) continue;
    const Reading reading = nvml_.read(sensor);
    series = reading.with(std::move(series.value));
    series.value.push_back({calendar_time(), static_cast<double>(reading.value)});
  }
}

Reading HealthWatch::growth(Sensor counter) const { return difference(counts_.at(counter), nvml_.read(counter)); }

Figure HealthWatch::slowdown(const Metric& metric, std::uint64_t reasons, Outcome if_seen) const {
  const Series& series = series_.at(Sensor::throttle_reasons);
  std::uint64_t seen = 0;
  double share = 0;
  for (const Sample& sample : series.value) {
    const std::uint64_t bits = static_cast<std::uint64_t>(sample.value) & reasons;
    seen |= bits;
    if (bits != 0) ++share;
  }
  share /= static_cast<double>(std::max<std::size_t>(series.value.size(), 1));
  return flagged(figure_of(metric, seen != 0 ? Series{single_sample(share)} : series.with(single_sample(0))), seen != 0,
                 if_seen, fmt::format("{} in {:.1f}% of the readings", reasons_in(seen), 100 * share));
}

// By the median, since a link takes a moment to wake.
Figure HealthWatch::link(const Metric& metric, Sensor now, Sensor possible) const {
  Figure figure = figure_of(metric, series_.at(now));
  if (!figure.verification.ok()) return figure;
  const Reading most = nvml_.read(possible);
  if (!most.known()) return figure_of(metric, most);
  const double value = median_of(figure.samples);
  return flagged(figure, value < static_cast<double>(most.value), Outcome::error,
                 fmt::format("{} under load, where card and slot can do {}", value, most.value));
}

Figure HealthWatch::xids() const {
  const auto events = nvml_.xids();
  return flagged(figure_of(kXids, events.with<std::uint64_t>(events.value.size())), !events.value.empty(),
                 Outcome::error, fmt::format("Xid {}", fmt::join(events.value, ", ")));
}

Figure HealthWatch::remaps() const {
  const auto result = nvml_.row_remaps();
  const RowRemaps& rows = result.value;
  return flagged(figure_of(kRemaps, result.with<std::uint64_t>(rows.corrected + rows.uncorrected)),
                 rows.failed != 0 || rows.pending != 0, Outcome::error,
                 rows.failed != 0 ? "a row remap has failed" : "a row remap is pending; reset the GPU");
}

Figure HealthWatch::nvlink_errors() const {
  if (nvlinks_.known() && nvlinks_.value.empty())
    return {.metric = kNvlinkErrors.name, .verification = {Outcome::not_applicable, "no NVLink is up"}};
  const auto still_up = nvml_.nvlinks();
  Reading total = (nvlinks_.known() ? still_up : nvlinks_).with<std::uint64_t>(0);
  std::vector<std::string> faults;
  for (const auto& [link, before] : nvlink_counts_) {
    if (still_up.known() && std::ranges::count(still_up.value, link) == 0)
      faults.push_back(fmt::format("link {} went down", link));
    const Reading errors = difference(before, nvml_.nvlink_errors(link));
    if (!errors.known())
      total = errors;
    else if (errors.value > 0)
      faults.push_back(fmt::format("{} new on link {}", errors.value, link));
  }
  Figure figure = figure_of(kNvlinkErrors, total);
  if (!faults.empty()) return {.metric = figure.metric, .verification = Verification::error(joined(faults, ", "))};
  return figure;
}

std::vector<Figure> HealthWatch::conclude() const {
  const Reading uncorrected = growth(Sensor::ecc_uncorrected);
  const Reading of_card = nvml_.read(Sensor::pcie_generation_of_card);
  const Figure generation = link(kGeneration, Sensor::pcie_generation, Sensor::pcie_generation_possible);
  const Series& milliwatts = series_.at(Sensor::milliwatts);
  return {
      figure_of(kEcc, nvml_.read(Sensor::ecc_enabled)), figure_of(kCorrected, growth(Sensor::ecc_corrected)),
      // Data was lost, so no retest may clear it.
      flagged(figure_of(kUncorrected, uncorrected), uncorrected.value > 0, Outcome::wrong_answer,
              fmt::format("{} new uncorrected ECC errors", uncorrected.value)),
      xids(), remaps(), slowdown(kHardware, kHardwareSlowdown | kHardwareThermalSlowdown | kPowerBrake, Outcome::error),
      slowdown(kThermal, kSoftwareThermalSlowdown, Outcome::ok),
      // A server may be built so.
      flagged(generation, median_of(generation.samples) < static_cast<double>(of_card.value), Outcome::ok,
              fmt::format("the slot holds back a card of generation {}", of_card.value)),
      link(kWidth, Sensor::pcie_width, Sensor::pcie_width_possible), figure_of(kReplays, growth(Sensor::pcie_replays)),
      figure_of(kNvlinks, nvlinks_.with<std::uint64_t>(nvlinks_.value.size())), nvlink_errors(),
      figure_of(kCelsius, series_.at(Sensor::celsius)),
      figure_of(kWatts, milliwatts.with(scaled(milliwatts.value, 1e-3))),
      figure_of(kMegahertz, series_.at(Sensor::megahertz))};
}

}  // namespace shakedown
