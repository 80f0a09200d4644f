// What a GPU's own sensors and counters say while it runs domain-wall hops.
#include "benchmarks/gpu/team.hpp"
#include "benchmarks/gpu/watch.hpp"
#include "benchmarks/lattice/workload.hpp"
#include "benchmarks/list.hpp"
#include "kernels/seeded.hpp"
#include "kernels/verification.hpp"

namespace shakedown {
namespace {

using namespace qcd;
using Clock = std::chrono::steady_clock;

const DurationParameter kLoadSeconds(
    {.name = kSeconds.name, .help = "of load", .default_value = "10", .min = kSeconds.min, .max = kSeconds.max});

const Metric kLoad{.name = "gpu.load_time",
                   .unit = "s",
                   .subsystem = "gpu",
                   .least_gap = 1,
                   .help = "how long it was watched under a verified load"};

Workload load_of(const Arguments& arguments) {
  return gpu_workload({.op = Operator::dwf, .ls = 8}, sites_per_gpu(arguments));
}

// A reading is taken while a batch of hops is still queued.
Figure load(Gpu& gpu, HealthWatch& watch, const Context& context) {
  constexpr int kBatch = 16;
  const auto backend = make_backend(load_of(context.arguments()), Work::hop, {}, &gpu);
  const Problem& problem = backend->problem();
  const SpinorField source = seeded_spinor_field(problem.action, problem.gauge.lattice, 1);
  backend->fill(Field::source, source);

  const Seconds limit = context.get(kLoadSeconds);
  const Seconds interval = std::max(limit / kMostSamples, std::min(limit / 10, Seconds(0.1)));
  const Clock::time_point start = Clock::now();
  Seconds elapsed{};
  for (Seconds next_reading{}; elapsed < limit; elapsed = Clock::now() - start) {
    for (int hop = 0; hop < kBatch; ++hop) backend->run(bare_hop(problem.action));
    if (elapsed >= next_reading) {
      watch.sample();
      next_reading = elapsed + interval;
    }
    gpu.wait();
  }
  const auto fault = find_wrong_hop(*backend, source, 1024);
  return {.metric = kLoad.name,
          .samples = single_sample(elapsed.count()),
          .verification = fault ? Verification::wrong_answer(*fault) : Verification::passed()};
}

// The counters say most when the load has failed.
std::vector<Figure> examine(Gpu& gpu, const Context& context) {
  context.progress("watching the GPUs under load");
  HealthWatch watch(gpu.info().pci);
  Figure loaded{.metric = kLoad.name};
  if (const Verification ending = attempt([&] { loaded = load(gpu, watch, context); }); !ending.ok())
    loaded.verification = ending;
  std::vector<Figure> figures = watch.conclude();
  figures.push_back(loaded);
  return figures;
}

void run(Context& context) {
  const GpuTeam team(context);
  const double count = context.ranks().same_node().sum(static_cast<double>(team.own().size()));
  std::vector<Figure> counted;
  if (count > 0)
    counted.push_back({.metric = kGpuCount.name,
                       .samples = single_sample(count),
                       .verification = Verification::passed(),
                       .peers = std::vector<std::string>()});
  context.record_all(counted);
  std::vector<Figure> blanks{{.metric = kLoad.name}};
  for (const Metric& metric : HealthWatch::metrics()) blanks.push_back({.metric = metric.name});
  team.each_alone(blanks, [&](Gpu& gpu) { return examine(gpu, context); });
}

}  // namespace

Benchmark gpu_health_benchmark() {
  std::vector<Metric> metrics = HealthWatch::metrics();
  metrics.insert(metrics.begin(), {kGpuCount, kLoad});
  return {.name = "gpu-health",
          .help = "each GPU's errors, throttling, links, temperature and power under load",
          .parameters = {kLoadSeconds, kSitesPerGpu, kIfPresent},
          .metrics = metrics,
          .placement = rank_per_gpu,
          .check = [](const auto& arguments, const auto& resources) { check_workload(load_of(arguments), resources); },
          .memory = [](const auto& arguments,
                       const auto& resources) { return memory_for(load_of(arguments), Work::hop, resources); },
          .run = run};
}

}  // namespace shakedown
