// Even-odd conjugate gradients: the sustained speed that sites quote as MFlops per node.
#include <fmt/format.h>

#include "benchmarks/lattice/devices.hpp"
#include "benchmarks/list.hpp"

namespace shakedown {
namespace {

using namespace qcd;

Metric rate_of(std::string_view op) {
  return rate_metric(fmt::format("cg.{}.rate", op), fmt::format("the {} solver, for each node or GPU", op));
}

Metric time_of(std::string_view op) {
  return {.name = fmt::format("cg.{}.iteration_time", op),
          .unit = "s",
          .better = Better::lower,
          .subsystem = "cpu",
          .least_gap = 0.05,
          .help = fmt::format("one iteration of the {} solver", op),
          .stand_in = kOnGpu};
}

Workload workload(const Arguments& arguments, const Resources& resources) {
  return workload_of(operator_named(arguments.get(kOperator)), arguments, resources);
}

void run(Context& context) {
  const std::string op = context.get(kOperator);
  const auto figures = [&](const Timing& timing) {
    return std::vector{timing.rate(rate_of(op)), timing.as(time_of(op), timing.seconds)};
  };
  on_device(context, [&](const GpuTeam* team) {
    record_workload(workload(context.arguments(), context.resources()), Work::iteration, context, team, figures);
  });
}

}  // namespace

Benchmark cg_benchmark() {
  return {.name = "cg",
          .help = "the even-odd conjugate-gradient solver of a lattice Dirac operator",
          .parameters = {kOperator, kLattice, kVolume, kLs, kPrecision, kDevice, kSitesPerGpu, kDirectHalos, kIfPresent,
                         kGauge, kGrid, kInstructionSet, kIterations, kSamplingSeconds, kThreads},
          .metrics = {rate_of("wilson"), time_of("wilson"), rate_of("dwf"), time_of("dwf"), rate_of("asqtad"),
                      time_of("asqtad"), kGpuCount},
          .placement = lattice_placement,
          .check = [](const auto& arguments,
                      const auto& resources) { check_workload(workload(arguments, resources), resources); },
          .memory =
              [](const auto& arguments, const auto& resources) {
                return memory_for(workload(arguments, resources), Work::iteration, resources);
              },
          .owes =
              [](const Arguments& arguments) {
                return std::vector{rate_of(arguments.get(kOperator)).name, time_of(arguments.get(kOperator)).name};
              },
          .run = run};
}

}  // namespace shakedown
