// The hop of a Dirac operator from the even sites to the odd: the kernel in which lattice QCD spends its time.
#include <fmt/format.h>

#include "benchmarks/lattice/devices.hpp"
#include "benchmarks/list.hpp"

namespace shakedown {
namespace {

using namespace qcd;

Metric rate_of(std::string_view op) {
  return rate_metric(fmt::format("dslash.{}.rate", op), fmt::format("the {} hop, for each node or GPU", op));
}

Workload workload(const Arguments& arguments, const Resources& resources) {
  return workload_of(operator_named(arguments.get(kOperator)), arguments, resources);
}

void run(Context& context) {
  const auto figures = [&](const Timing& timing) { return std::vector{timing.rate(rate_of(context.get(kOperator)))}; };
  on_device(context, [&](const GpuTeam* team) {
    record_workload(workload(context.arguments(), context.resources()), Work::hop, context, team, figures);
  });
}

}  // namespace

Benchmark dslash_benchmark() {
  return {
      .name = "dslash",
      .help = "the even-odd hop of a lattice Dirac operator",
      .parameters = {kOperator, kLattice, kVolume, kLs, kPrecision, kDevice, kSitesPerGpu, kDirectHalos, kIfPresent,
                     kGauge, kGrid, kInstructionSet, kSamplingSeconds, kThreads},
      .metrics = {rate_of("wilson"), rate_of("dwf"), rate_of("asqtad"), kGpuCount},
      .placement = lattice_placement,
      .check = [](const auto& arguments,
                  const auto& resources) { check_workload(workload(arguments, resources), resources); },
      .memory = [](const auto& arguments,
                   const auto& resources) { return memory_for(workload(arguments, resources), Work::hop, resources); },
      .owes = [](const Arguments& arguments) { return std::vector{rate_of(arguments.get(kOperator)).name}; },
      .run = run};
}

}  // namespace shakedown
