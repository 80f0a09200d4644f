// The hop on each core, in its own cache: finds the one slow core that a whole node's figure hides. All run at once, as
// in a job, and their results are compared.
#include "benchmarks/burnin/logbook.hpp"
#include "benchmarks/burnin/parameters.hpp"
#include "platform/clock.hpp"
#include "platform/instruction_set.hpp"
#include "platform/threads.hpp"

namespace shakedown::burnin {
namespace {

constexpr int kSamples = 9;

const Metric kRate{.name = "core.dslash_rate",
                   .unit = "flop/s",
                   .better = Better::higher,
                   .subsystem = "cpu",
                   .least_gap = 0.1,
                   .help = "the domain-wall hop on one core, in cache, while all the others do the same"};

void run(Context& context) {
  dismiss_threads(context.topology());
  Crew crew({context.cores().begin(), context.cores().end()});
  Logbook log(context);
  const auto seeds = seeds_for(context.arguments());
  crew.run([](Station& station, Shift&) { station.equip(Phase::hop, make_hops(nullptr, kCoreHops)); }, [] {});
  std::map<std::string, Samples> samples;
  for (int sample = 0; sample < kSamples; ++sample) {
    crew.work({{Phase::hop, seeds(), now() + context.get(kSeconds) / kSamples}}, {}, [] {});
    log.add_incidents(crew, kRate, kRate);
    for (const Crew::Member& member : crew.members())
      for (const auto& [phase, meter] : member.shift.meters)
        samples[member.station->part()].push_back({calendar_time(), meter.amount / meter.on_core.count()});
  }
  crew.run([](Station& station, Shift& shift) { station.finish(shift); }, [] {});
  log.add_incidents(crew, kRate, kRate);
  for (const Core& core : context.cores())
    if (const std::string part = part_of(core); !log.has(kRate, part))
      log.add_once({.metric = kRate.name,
                    .part = part,
                    .provenance = {{"instruction_set", instruction_set()}},
                    .samples = samples[part],
                    .verification = Verification::passed()});
}

}  // namespace

Benchmark cores_benchmark() {
  return {.name = "cores",
          .help = "the domain-wall hop on each core",
          .parameters = {kSeconds, kThreads, kSeed},
          .metrics = {kRate},
          .check = [](const Arguments&, const Resources& resources) { check_one_rank(resources); },
          .run = run};
}

}  // namespace shakedown::burnin
