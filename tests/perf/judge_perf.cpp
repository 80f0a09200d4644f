// What `shakedown report --format html` does for a fleet of 100 metrics with 1% of its nodes failing, by the number of
// nodes. With SHAKEDOWN_KEEP=FOLDER the results files stay there, to time the command itself on them.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <sstream>

#include "acceptance/judge.hpp"
#include "reports/formats.hpp"
#include "store/results_file.hpp"
#include "tests/example_run.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

void report(benchmark::State& state) {
  const ScratchFolder scratch;
  const char* keep = std::getenv("SHAKEDOWN_KEEP");
  const std::filesystem::path file = (keep ? keep : scratch.path()) / fmt::format("fleet-{}.h5", state.range(0));
  write_results(file, example_fleet(static_cast<int>(state.range(0)), 100, 0.01));
  while (state.KeepRunning()) {
    const Run run = read_results(file, ReadExtent::to_judge);
    std::ostringstream page;
    write_report(page, "html", run, judge(run), {});
    state.counters["page_bytes"] = static_cast<double>(page.view().size());
  }
}

BENCHMARK(report)->Arg(10)->Arg(1000)->Arg(5000)->Arg(10000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shakedown

BENCHMARK_MAIN();
