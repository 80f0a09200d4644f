// Whether the node is built and set up as it should be, from what any user can read, in a fraction of a second.
#include <algorithm>
#include <future>

#include "benchmarks/health/checkup.hpp"
#include "benchmarks/inventory.hpp"

namespace shakedown {
namespace {

std::vector<HealthSubject> subjects() {
  return {processor_health(), memory_health(), memory_error_health(), device_health(),
          load_health(),      limit_health(),  service_health(),      expectation_health()};
}

void run(Context& context) {
  context.topology().unpin_this_thread();
  const SystemFiles files;
  const Checkup blank{context.arguments(),
                      files,
                      machine_of(context.topology()),
                      machine_inventory(context.topology(), files),
                      {},
                      context.resources().caller == Caller::job};
  std::vector<std::future<std::vector<Figure>>> results;
  for (const HealthSubject& subject : subjects())
    results.push_back(std::async(std::launch::async, [checkup = blank, examine = subject.examine]() mutable {
      examine(checkup);
      return checkup.figures;
    }));
  std::vector<Figure> figures;
  for (auto& result : results) std::ranges::move(result.get(), std::back_inserter(figures));
  // A run has the inventory from the job's agent.
  if (context.resources().caller == Caller::user) figures.front().provenance = blank.inventory;
  context.record_all(figures);
}

void check(const Arguments& arguments, const Resources& /*resources*/) {
  for (const HealthSubject& subject : subjects())
    if (subject.check != nullptr) subject.check(arguments);
}

}  // namespace

Benchmark health_benchmark() {
  Benchmark benchmark{.name = "health",
                      .help = "the node's parts, links, errors, load, limits and lookups; only hard faults fail",
                      .parameters = {kStrict, kWatchSeconds},
                      .single_threaded = true,
                      .check = check,
                      .run = run};
  for (const HealthSubject& subject : subjects()) {
    std::ranges::copy(subject.parameters, std::back_inserter(benchmark.parameters));
    add_new(benchmark.metrics, subject.metrics);
  }
  return benchmark;
}

}  // namespace shakedown
