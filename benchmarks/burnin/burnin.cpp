// All cores and GPUs under checked load for hours, with their rates and sensors recorded as it goes.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "benchmarks/burnin/equipment.hpp"
#include "benchmarks/burnin/metrics.hpp"
#include "benchmarks/burnin/parameters.hpp"
#include "benchmarks/burnin/watch.hpp"
#include "benchmarks/gpu/team.hpp"
#include "platform/clock.hpp"
#include "platform/threads.hpp"
#include "store/quantity.hpp"

namespace shakedown::burnin {
namespace {

// No cycle is more than a quarter longer, so each series grows at least once a minute.
constexpr Seconds kLongestCycle(48);
constexpr int kCoreRateSamples = 16;
// A core that has slowed for good must leave enough samples for a sag, however late it began.
constexpr Seconds kCloselyWatchedEnd(1000);
constexpr Seconds kLateCoreRateEvery(200);

const DurationParameter kDuration(
    {.name = kSeconds.name, .help = "of load", .default_value = "60", .min = kSeconds.min, .max = kSeconds.max});
const DurationParameter kCycle({.name = "cycle",
                                .help = "through all kinds of load (default: a 30th of the run, from 1 s to 48 s)",
                                .min = 0.01,
                                .max = kLongestCycle.count()});
const IntegerParameter kGpus({.name = "gpus",
                              .help = "how many there must be; 0 leaves them out (default: all that the PCI bus shows)",
                              .min = 0,
                              .max = 1024});
const FlagParameter kUnison({.name = "unison", .help = "all nodes step from idle to full load at the same moments"});
const NumberParameter kMaxCelsius(
    {.name = "max-celsius",
     .help = "stop at this temperature of a processor or DIMM, if its own limit is higher",
     .min = 1,
     .max = 126});
const IntegerParameter kAllowedErrors({.name = "allowed-errors",
                                       .help = "new corrected errors in each DIMM",
                                       .default_value = "0",
                                       .min = 0,
                                       .max = 1e9});

std::vector<GpuInfo> gpus_for(const Arguments& arguments) {
  return arguments.find(kGpus) == 0 ? std::vector<GpuInfo>() : visible_gpus().gpus;
}

Equipment equipment_for(const Arguments& arguments, const Resources& resources) {
  return {arguments, resources, static_cast<int>(gpus_for(arguments).size())};
}

void record_missing_gpus(const Context& context) {
  const auto expected = context.find(kGpus);
  if (expected == 0) return;
  const VisibleGpus visible = visible_gpus();
  std::vector<Figure> missing = unreachable(visible, gpus_on_bus(context.topology()));
  if (missing.empty() && std::ssize(visible.gpus) < expected.value_or(0))
    missing = {{.verification = Verification::fault(
                    "missing_gpu",
                    fmt::format("{} GPUs are expected, but {} can be used", expected.value_or(0), visible.gpus.size()),
                    visible.built_with_cuda ? Outcome::error : Outcome::not_run)}};
  for (Figure& figure : missing) {
    figure.metric = kGpuChecks.name;
    context.record_here(figure);
  }
}

std::vector<std::variant<Core, GpuInfo>> devices_of(const Context& context) {
  std::vector<std::variant<Core, GpuInfo>> devices(context.cores().begin(), context.cores().end());
  std::ranges::copy(gpus_for(context.arguments()), std::back_inserter(devices));
  return devices;
}

class BurnIn {
 public:
  explicit BurnIn(const Context& context) : context_(context) {
    for (const Crew::Member& member : crew_.members())
      if (const GpuInfo* gpu = member.station->gpu_info()) gpu_watches_.emplace_back(log_, *gpu, duration_);
  }

  void run() {
    // Jobs that start together neither step up together nor end together.
    rest(2 * kIdleShare * lag_ * cycle_);
    context_.progress("filling the memory");
    unloaded([equipment = equipment_for(context_.arguments(), context_.resources()), seed = seeds_()](
                 Station& station, Shift& shift) { equipment.install(station, shift, seed); });
    const Moment start = now();
    for (Seconds left = duration_; left > Seconds(0) && !crew_.halted(); left = start + duration_ - now()) {
      context_.progress(fmt::format("burning in: {} to go", format_quantity(left.count(), "s")));
      const Seconds length = cycle_length(calendar_time(), cycle_, lag_, left);
      const Seconds idle = std::min(kIdleShare * cycle_, length / 4);
      rest(idle);
      load(length - idle);
      if (now() - start >= duration_ * (core_samples_ + 1) / kCoreRateSamples) {
        ++core_samples_;
        record_core_rates();
      } else if (left < kCloselyWatchedEnd && now() - cores_recorded_ >= kLateCoreRateEvery) {
        record_core_rates();
      }
    }
    context_.progress("checking the memory");
    unloaded([](Station& station, Shift& shift) { station.finish(shift); });
    conclude();
  }

 private:
  struct Totals {
    double checks = 0;
    Meter hops;  // since the core's rate was last recorded
  };

  void rest(Seconds time) const {
    context_.beat();
    std::this_thread::sleep_for(time);
  }

  void tick(bool loaded) {
    if (now() < next_tick_) return;
    next_tick_ = now() + std::min(Seconds(1), cycle_ / 8);
    context_.beat();
    if (!loaded) return;
    bool safe = node_watch_.poll();
    for (GpuWatch& watch : gpu_watches_) safe = watch.poll() && safe;
    if (!safe) crew_.halt();
  }

  void unloaded(const Crew::Job& job) {
    crew_.run(job, [&] { tick(false); });
    log_.add_incidents(crew_, kChecks, kGpuChecks);
  }

  void load(Seconds length) {
    const Moment start = now();
    node_watch_.begin_cycle();
    // Clocks and links take a moment to wake.
    next_tick_ = start + std::min(Seconds(1), length / 8);
    crew_.work(rounds_of(false, start, length, std::ref(seeds_)), rounds_of(true, start, length, std::ref(seeds_)),
               [&] { tick(true); });
    log_.add_incidents(crew_, kChecks, kGpuChecks);
    record_rates();
    node_watch_.end_cycle();
    for (GpuWatch& watch : gpu_watches_) watch.end_cycle();
  }

  // Each over the time in which it was worked on, so that neither idle steps nor checks lower it.
  void record_rates() {
    std::map<Phase, double> of_cores;
    for (auto totals = totals_.begin(); const Crew::Member& member : crew_.members()) {
      const GpuInfo* gpu = member.station->gpu_info();
      for (const auto& [phase, meter] : member.shift.meters) {
        if (meter.amount == 0) continue;
        if (gpu) {
          log_.add(rate_of(phase), meter.amount / meter.wall.count(), "", gpu);
          continue;
        }
        of_cores[phase] += meter.amount / meter.wall.count();
        working_ += meter.wall;
        if (phase == Phase::hop) totals->hops.add(meter);
      }
      if (!gpu) loaded_ += member.shift.elapsed;
      totals++->checks += member.shift.checks;
    }
    for (const auto& [phase, rate] : of_cores) log_.add(rate_of(phase), rate);
  }

  // By the core's own time, so that it is not blamed for the threads that feed the GPUs or read the sensors.
  void record_core_rates() {
    cores_recorded_ = now();
    for (auto totals = totals_.begin(); const Crew::Member& member : crew_.members())
      if (const Meter hops = std::exchange(totals++->hops, {}); hops.amount > 0)
        log_.add(kCoreRate, hops.amount / hops.on_core.count(), member.station->part());
  }

  void conclude() {
    node_watch_.conclude();
    for (GpuWatch& watch : gpu_watches_) watch.conclude();
    double checks = 0;
    for (auto totals = totals_.begin(); const Crew::Member& member : crew_.members()) {
      const double own = totals++->checks;
      if (const GpuInfo* gpu = member.station->gpu_info(); !gpu)
        checks += own;
      else if (!log_.has(kGpuChecks, member.station->part()))
        log_.add(kGpuChecks, own, "", gpu);
    }
    if (loaded_ > Seconds(0)) log_.add(kCheckingShare, 1 - working_ / loaded_);
    if (!log_.has(kChecks, "")) log_.add(kChecks, checks);
  }

  const Context& context_;
  Seconds duration_ = context_.get(kDuration);
  Seconds cycle_ = context_.find(kCycle).value_or(std::clamp(duration_ / 30, Seconds(1), kLongestCycle));
  double lag_ = context_.get(kUnison) ? 0 : lag_of(context_.nodes().front());
  std::function<std::uint64_t()> seeds_ = seeds_for(context_.arguments());
  Logbook log_{context_};
  Crew crew_{devices_of(context_)};
  NodeWatch node_watch_{
      log_, context_.cores(), {context_.find(kMaxCelsius), static_cast<std::uint64_t>(context_.get(kAllowedErrors))}};
  std::vector<GpuWatch> gpu_watches_;
  Moment next_tick_;
  std::vector<Totals> totals_ = std::vector<Totals>(crew_.members().size());
  int core_samples_ = 0;
  Moment cores_recorded_ = now();
  Seconds loaded_{};   // added over the cores
  Seconds working_{};  // of that time
};

std::vector<Metric> metrics() {
  std::vector<Metric> all{kChecks, kGpuChecks, kMemoryErrors, kHeat, kCheckingShare};
  for (const Phase phase : {Phase::hop, Phase::product, Phase::solve, Phase::memory}) all.push_back(rate_of(phase));
  all.insert(all.end(), {kCoreRate, kMegahertz, kCelsius, kWatts, kThrottles, kEdacErrors});
  add_new(all, HealthWatch::metrics());
  return all;
}

std::vector<std::string> hazards(const Arguments& arguments) {
  if (!arguments.get(kUnison)) return {};
  return {"steps all nodes from idle to full power at the same moments, which can trip breakers"};
}

}  // namespace

Benchmark burnin_benchmark() {
  return {.name = "burnin",
          .help = "all cores, GPUs and memory under load, with every result checked",
          .parameters = {kDuration, kMemory, kThreads, kGpus, kGpuSites, kCycle, kUnison, kMaxCelsius, kAllowedErrors,
                         kSeed},
          .metrics = metrics(),
          .check =
              [](const Arguments& arguments, const Resources& resources) {
                check_one_rank(resources);
                equipment_for(arguments, resources);
              },
          .memory = [](const auto& arguments,
                       const auto& resources) { return equipment_for(arguments, resources).host_bytes(); },
          .owes = [](const Arguments&) { return std::vector{kChecks.name}; },
          .hazards = hazards,
          .longest_silence = std::chrono::seconds(30),
          .divisible = true,
          .run =
              [](Context& context) {
                dismiss_threads(context.topology());
                record_missing_gpus(context);
                BurnIn(context).run();
              }};
}

}  // namespace shakedown::burnin
