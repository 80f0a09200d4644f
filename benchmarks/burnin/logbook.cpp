#include "benchmarks/burnin/logbook.hpp"

#include <algorithm>

#include "benchmarks/burnin/parameters.hpp"
#include "benchmarks/gpu/team.hpp"
#include "kernels/backend.hpp"

namespace shakedown::burnin {

void Logbook::record(Figure figure, const GpuInfo* gpu) const {
  // What the user chose, and which moves the rates.
  if (const auto bytes = context_.find(kMemory)) figure.parameters["memory_bytes"] = std::to_string(*bytes);
  if (gpu)
    figure.parameters["sites_per_gpu"] = context_.get(kGpuSites);
  else if (const auto threads = context_.find(kThreads))
    figure.parameters["threads"] = std::to_string(*threads);
  figure.provenance["kernel_revision"] = std::to_string(qcd::kKernelRevision);
  context_.record_here(gpu ? of_gpu(figure, *gpu) : figure);
}

void Logbook::add(const Metric& metric, double value, const std::string& part, const GpuInfo* gpu) const {
  record({.metric = metric.name, .part = part, .samples = single_sample(value), .verification = Verification::passed()},
         gpu);
}

void Logbook::add_once(Figure figure, const GpuInfo* gpu) {
  const Verification& verification = figure.verification;
  const std::string part = gpu ? part_of(*gpu) : figure.part;
  if (recorded_.emplace(figure.metric, part, verification.outcome, verification.cause).second)
    record(std::move(figure), gpu);
}

bool Logbook::has(const Metric& metric, const std::string& part) const {
  return std::ranges::any_of(recorded_,
                             [&](const auto& key) { return get<0>(key) == metric.name && get<1>(key) == part; });
}

void Logbook::add_incidents(const Crew& crew, const Metric& on_core, const Metric& on_gpu) {
  for (const Crew::Member& member : crew.members())
    for (const Incident& incident : member.shift.incidents) {
      const GpuInfo* gpu = member.station->gpu_info();
      Figure figure{
          .metric = (gpu ? on_gpu : on_core).name, .part = incident.part, .verification = incident.verification};
      if (incident.seed) {
        Facts replay = context_.arguments().given();
        replay[kSeed.name] = std::to_string(*incident.seed);
        replay[kSeconds.name] = "60";
        const Benchmark& benchmark = context_.benchmark();
        figure.provenance = {{"seed", replay[kSeed.name]},
                             {"command", command_line(benchmark, Arguments(benchmark.parameters, replay), 1)}};
      }
      add_once(figure, incident.part.empty() ? nullptr : gpu);
    }
}

}  // namespace shakedown::burnin
