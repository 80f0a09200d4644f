// The time of one load from each NUMA domain's memory, by a core of its own: finds slow DIMM timings, a wrong snoop or
// interleave mode, and a domain whose memory is really another's.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "benchmarks/burnin/parameters.hpp"
#include "benchmarks/context.hpp"
#include "platform/memory.hpp"
#include "platform/threads.hpp"

namespace shakedown::burnin {
namespace {

const BytesParameter kSize({.name = "size",
                            .help = "of the memory that is walked (default: well out of cache)",
                            .min = 4096});

const Metric kLatency{.name = "memory.latency",
                      .unit = "s",
                      .better = Better::lower,
                      .subsystem = "memory",
                      .least_gap = 0.1,
                      .help = "a load from a random place in a NUMA domain, which waits for the one before it"};

// Two cache lines, since many processors fetch them in pairs.
struct alignas(128) Stop {
  const Stop* next;
  std::uint64_t number;  // along the way
};

// One core fills only the cache that it is attached to.
std::uint64_t size_of(const Arguments& arguments, const Resources& resources) {
  const std::uint64_t of_domain = resources.cache_bytes / resources.numa_domains;
  return arguments.find(kSize).value_or(std::clamp<std::uint64_t>(8 * of_domain, 256 << 20, 1 << 30));
}

// Through every stop once, in an order that no prefetcher can guess.
void lay_way(std::span<Stop> stops) {
  std::vector<std::size_t> order(stops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(stops.size()));
  for (std::size_t number = 0; number < order.size(); ++number)
    stops[order[number]] = {&stops[order[(number + 1) % order.size()]], number};
}

Figure measure(const Context& context, const Core& core) {
  constexpr std::size_t kLoads = 4099;
  pin_threads(context.topology(), {&core, 1});
  const std::uint64_t bytes = size_of(context.arguments(), context.resources());
  const Pages pages(bytes);
  const std::span<Stop> stops = pages.as<Stop>();
  lay_way(stops);

  const Stop* here = stops.data();
  std::uint64_t expected = here->number;
  const auto walk = [&] {
    const Stop* stop = here;
    for (std::size_t load = 0; load < kLoads; ++load) stop = stop->next;
    here = stop;
    expected = (expected + kLoads) % stops.size();
  };
  Figure figure{.metric = kLatency.name,
                .part = NumaDomain{.index = core.domain}.name(),
                .provenance = {{"bytes", std::to_string(bytes)}, {"core", part_of(core)}},
                .samples = scaled(time_work(walk, {.limit = context.get(kSeconds)}), 1.0 / kLoads),
                .verification = Verification::passed()};
  if (here->number != expected)
    figure.verification =
        Verification::wrong_answer(fmt::format("the walk ended at stop {}, not {}", here->number, expected));
  if (context.find(kSize)) figure.parameters["bytes"] = std::to_string(bytes);
  return figure;
}

void run(Context& context) {
  // The first core of a machine takes most of its interrupts.
  for (const NumaDomain& domain : context.topology().numa_domains()) {
    context.progress("latency of " + domain.name());
    context.record(measure(context, domain.cores.back()));
  }
}

}  // namespace

Benchmark latency_benchmark() {
  return {.name = "latency",
          .help = "the latency of each NUMA domain's memory",
          .parameters = {kSize, kSeconds},
          .metrics = {kLatency},
          .single_threaded = true,
          .check = [](const Arguments&, const Resources& resources) { check_one_rank(resources); },
          .memory =
              [](const Arguments& arguments, const Resources& resources) {
                const std::uint64_t bytes = std::min(size_of(arguments, resources), UINT64_MAX / 2);
                return bytes + bytes / sizeof(Stop) * sizeof(std::size_t);
              },
          .run = run};
}

}  // namespace shakedown::burnin
