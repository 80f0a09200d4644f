// Every lattice kernel on every instruction set, for tuning. Names read kernel/operator/precision/set/lattice, so:
//   build/bin/kernels_perf --benchmark_filter='cg/dwf16/single/avx512'
// Nothing is verified here; `shakedown bench` gives figures to quote.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "kernels/cost.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/seeded.hpp"
#include "kernels/solver.hpp"
#include "kernels/verification.hpp"
#include "platform/instruction_set.hpp"
#include "platform/threads.hpp"

namespace shakedown::qcd {
namespace {

struct Case {
  Action action;
  Precision precision;
  std::string instruction_set;
  Extents lattice;

  std::unique_ptr<Backend> backend() const {
    use_instruction_set(instruction_set);
    auto made = make_cpu_backend({action, precision, seeded_gauge_field(lattice, 1), Decomposition(lattice)});
    made->fill(Field::source, seeded_spinor_field(action, lattice, 1));
    return made;
  }

  void count(benchmark::State& state, Work work) const {
    const double flops = flops_of(work, action.op) * static_cast<double>(volume(lattice)) / 2 * action.slices();
    state.counters["flop"] = {flops, benchmark::Counter::kIsIterationInvariantRate};
  }
};

void hop(benchmark::State& state, const Case& c) {
  const auto backend = c.backend();
  backend->run(bare_hop(c.action));
  while (state.KeepRunning()) backend->run(bare_hop(c.action));
  c.count(state, Work::hop);
}

void cg(benchmark::State& state, const Case& c) {
  constexpr int kIterations = 10;
  const auto backend = c.backend();
  Solver(*backend).iterate(0, 1);
  while (state.KeepRunningBatch(kIterations)) {
    state.PauseTiming();
    Solver solver(*backend);
    state.ResumeTiming();
    solver.iterate(0, kIterations);
  }
  c.count(state, Work::iteration);
}

// Tables, links (fattened, for asqtad) and a source.
void set_up(benchmark::State& state, const Case& c) {
  while (state.KeepRunning()) c.backend()->run(bare_hop(c.action));
}

void add_kernels(const Case& c) {
  for (const auto& [name, kernel] : {std::pair{"hop", &hop}, {"cg", &cg}, {"set-up", &set_up}}) {
    const std::string full_name = fmt::format(
        "{}/{}{}/{}/{}/{}", name, name_of(c.action.op), c.action.op == Operator::dwf ? std::to_string(c.action.ls) : "",
        c.precision == Precision::single ? "single" : "double", c.instruction_set, format_extents(c.lattice));
    benchmark::RegisterBenchmark(full_name.c_str(), kernel, c)->UseRealTime()->Unit(benchmark::kMicrosecond);
  }
}

void add_all() {
  std::vector<Action> actions{{.op = Operator::wilson}, {.op = Operator::asqtad}};
  for (const int ls : {8, 12, 16, 24}) actions.push_back({.op = Operator::dwf, .ls = ls});
  std::vector<Extents> lattices{{6, 10, 14, 20}, {24, 12, 12, 48}};
  for (const int n : {4, 6, 8, 12, 14, 16, 24, 32, 48}) lattices.push_back({n, n, n, n});

  constexpr std::int64_t kMostSites = 6'000'000;  // of all slices: about 8 GB in double precision
  for (const Action& action : actions)
    for (const Precision precision : {Precision::single, Precision::double_})
      for (const std::string& set : instruction_sets())
        for (const Extents& lattice : lattices)
          if (volume(lattice) * action.slices() <= kMostSites) add_kernels({action, precision, set, lattice});
}

}  // namespace
}  // namespace shakedown::qcd

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  shakedown::pin_threads(shakedown::Topology::here(), shakedown::Topology::here().cores());
  shakedown::qcd::add_all();
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
}
