#pragma once

#include <string>

#include "benchmarks/burnin/timetable.hpp"
#include "store/metric.hpp"

namespace shakedown::burnin {

const Metric& rate_of(Phase phase);

inline Metric series(const std::string& name, std::string subsystem, std::string help) {
  return {
      .name = "burnin." + name, .subsystem = std::move(subsystem), .help = std::move(help), .kind = MetricKind::series};
}

inline const Metric kMegahertz = series("megahertz", "cpu", "the cores' mean clock under load, or a GPU's");
inline const Metric kCelsius = series("celsius", "cpu", "the highest temperature in each cycle");
inline const Metric kWatts = series("watts", "cpu", "the mean power under load");
inline const Metric kThrottles = series("throttles", "cpu", "the times in each cycle that a part slowed down for heat");
inline const Metric kEdacErrors = series("edac_errors", "memory", "the memory errors that were counted in each cycle");

inline const Metric kCoreRate{.name = "burnin.core_rate",
                              .unit = "flop/s",
                              .better = Better::higher,
                              .subsystem = "cpu",
                              .least_gap = 0.1,
                              .help = "each core's hops in cache, in each sixteenth of a job",
                              .kind = MetricKind::series};

// Faults are figures of these four, apart from the series, which then outlast them.
inline const Metric kChecks{.name = "burnin.checks",
                            .subsystem = "cpu",
                            .help = "the results of cores and memory that were right, bit for bit"};
inline const Metric kGpuChecks{.name = "burnin.gpu_checks", .subsystem = "gpu", .help = "the same, for each GPU"};
inline const Metric kMemoryErrors{
    .name = "burnin.memory_errors", .subsystem = "memory", .help = "new errors that EDAC counted in a DIMM"};
inline const Metric kHeat{
    .name = "burnin.heat", .subsystem = "cpu", .help = "a critical temperature, or the cycles with throttling"};

inline const Metric kCheckingShare{.name = "burnin.checking_share",
                                   .subsystem = "cpu",
                                   .help = "the share of the cores' loaded time that went on new data and on checks"};

}  // namespace shakedown::burnin
