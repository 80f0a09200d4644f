#include "harness/catalogue.hpp"

#include "harness/scheduler_checks/benchmark.hpp"

namespace shakedown {

std::span<const Benchmark> catalogue() {
  static const std::vector<Benchmark> benchmarks = [] {
    std::vector<Benchmark> all(all_benchmarks().begin(), all_benchmarks().end());
    all.push_back(scheduler_benchmark());
    return all;
  }();
  return benchmarks;
}

const Benchmark& from_catalogue(std::string_view name) { return find_benchmark(name, catalogue()); }

}  // namespace shakedown
