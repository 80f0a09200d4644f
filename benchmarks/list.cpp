// Every benchmark, in the order that `shakedown list` shows them.

#include "benchmarks/list.hpp"

#include <algorithm>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {

std::span<const Benchmark> all_benchmarks() {
  static const std::vector<Benchmark> benchmarks = [] {
    std::vector<Benchmark> all{dslash_benchmark(),     cg_benchmark(),           rating_benchmark(),
                               scaling_benchmark(),    physics_benchmark(),      memory_benchmark(),
                               filesystem_benchmark(), gpu_transfer_benchmark(), gpu_health_benchmark()};
    for (const std::vector<Benchmark>& subject : {network_benchmarks(), burnin_benchmarks(), health_benchmarks()})
      all.insert(all.end(), subject.begin(), subject.end());
    return all;
  }();
  return benchmarks;
}

const Benchmark& find_benchmark(std::string_view name, std::span<const Benchmark> among) {
  std::vector<std::string> names;
  for (const Benchmark& benchmark : among) {
    if (benchmark.name == name) return benchmark;
    names.push_back(benchmark.name);
  }
  throw InputError("unknown benchmark \"{}\"{}", printable(name), did_you_mean(name, names));
}

bool is_single_threaded(std::string_view name) {
  const auto found = std::ranges::find(all_benchmarks(), name, &Benchmark::name);
  return found != all_benchmarks().end() && found->single_threaded;
}

}  // namespace shakedown
