#include <benchmark/benchmark.h>

#include <cstdlib>
#include <sstream>

#include "acceptance/judge.hpp"
#include "acceptance/outliers.hpp"
#include "reports/digest.hpp"
#include "reports/formats.hpp"
#include "store/results_file.hpp"
#include "tests/example_run.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

// What `shakedown report --format html` does for a fleet of 100 metrics with 1% of its nodes failing, by the number of
// nodes. With SHAKEDOWN_KEEP=FOLDER the results files stay there, to time the command itself on them.
void report(benchmark::State& state) {
  const ScratchFolder scratch;
  const char* keep = std::getenv("SHAKEDOWN_KEEP");
  const std::filesystem::path file = (keep ? keep : scratch.path()) / fmt::format("fleet-{}.h5", state.range(0));
  write_results(file, example_fleet(static_cast<int>(state.range(0)), 100, 0.01));
  while (state.KeepRunning()) {
    const Run run = read_results(file, ReadExtent::to_judge);
    std::ostringstream page;
    write_report(page, "html", run, judge(run), {.digest = sha256_of(file)});
    state.counters["page_bytes"] = static_cast<double>(page.view().size());
  }
}

// The percentage of the `slow` nodes that are named or, if there are none, of the fleets in which any node is.
double percent_named(std::size_t nodes, auto noise, std::size_t slow, double factor) {
  std::mt19937 random(nodes);
  const std::size_t fleets = std::min<std::size_t>(10'000, 200'000 / nodes);
  std::vector<double> values(nodes);
  double named = 0;
  for (std::size_t fleet = 0; fleet < fleets; ++fleet) {
    for (std::size_t node = 0; node < nodes; ++node) values[node] = noise(random) * (node < slow ? factor : 1);
    const Norm norm = norm_of_sound(values, Better::higher, 0.05);
    const auto is_named = [&](double value) {
      return shortfall(value, norm.median, Better::higher) >= allowed_gap(norm, 0.05);
    };
    if (slow > 0)
      named += static_cast<double>(std::ranges::count_if(std::span(values).first(slow), is_named)) /
               static_cast<double>(slow);
    else if (std::ranges::any_of(values, is_named))
      ++named;
  }
  return 100 * named / static_cast<double>(fleets);
}

// What the fleet judge finds, by the number of nodes.
void outliers(benchmark::State& state) {
  const auto nodes = static_cast<std::size_t>(state.range(0));
  while (state.KeepRunning()) {
    state.counters["one_slow"] = percent_named(nodes, std::normal_distribution(1.0, 0.01), 1, 0.9);
    state.counters["many_slow"] = percent_named(nodes, std::normal_distribution(1.0, 0.02), nodes * 3 / 10, 0.8);
    state.counters["false_alarms"] = percent_named(nodes, std::uniform_real_distribution(0.925, 1.075), 0, 1);
  }
}

}  // namespace
}  // namespace shakedown

int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("outliers", shakedown::outliers)
      ->Arg(4)
      ->Arg(8)
      ->Arg(16)
      ->Arg(32)
      ->Arg(1000)
      ->Iterations(1);
  benchmark::RegisterBenchmark("report", shakedown::report)
      ->Arg(10)
      ->Arg(1000)
      ->Arg(5000)
      ->Arg(10000)
      ->Unit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
