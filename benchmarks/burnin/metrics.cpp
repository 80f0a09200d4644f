#include "benchmarks/burnin/metrics.hpp"

#include <array>

#include "benchmarks/lattice/measure.hpp"

namespace shakedown::burnin {
namespace {

Metric rate(const std::string& name, std::string unit, std::string subsystem, double least_gap, std::string help) {
  Metric metric = series(name, std::move(subsystem), std::move(help));
  metric.unit = std::move(unit);
  metric.better = Better::higher;
  metric.least_gap = least_gap;
  metric.stand_in = qcd::kOnGpu;
  return metric;
}

}  // namespace

const Metric& rate_of(Phase phase) {
  static const std::array rates{
      rate("hop_rate", "flop/s", "cpu", 0.05, "domain-wall hops in cache, on all cores or on a GPU"),
      rate("product_rate", "flop/s", "gpu", 0.1, "half-precision matrix products on a GPU's tensor cores"),
      rate("solve_rate", "flop/s", "cpu", 0.1, "double-precision Wilson solves out of cache"),
      rate("memory_rate", "B/s", "memory", 0.1, "the memory test, counting a read and a write of each word")};
  return rates[static_cast<int>(phase)];
}

}  // namespace shakedown::burnin
