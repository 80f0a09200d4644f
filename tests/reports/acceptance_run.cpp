#include "tests/reports/acceptance_run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "store/link_figures.hpp"
#include "tests/example_run.hpp"

namespace shakedown {
namespace {

constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;

class Builder {
 public:
  Builder(int nodes, bool failing)
      : nodes_(nodes), failing_(failing), run_(example_fleet(nodes, 2, failing && nodes > 100 ? 0.01 : 0)) {
    run_.name = "acceptance";
    run_.command = "shakedown run acceptance --criteria contract.toml";
    run_.finished = run_.started + 8.5 * kDay;
  }

  Run build() && {
    define();
    for (int node = 0; node < nodes_; ++node) {
      add_inventory(node);
      if (failing_ && nodes_ > 5 && node == nodes_ - 1) continue;
      add_figures(node);
      // Enough for the charts, and far quicker to make.
      if (node >= 64) continue;
      add_sweeps(node);
      add_series(node);
    }
    add_matrix();
    add_stability();
    add_contract();
    return std::move(run_);
  }

 private:
  bool is(int node, int faulty) const { return failing_ && node == faulty; }
  const std::string& name(int node) const { return run_.nodes.at(static_cast<std::size_t>(node)); }
  double noisy(double value) { return value * noise_(random_); }

  void define() {
    using enum Better;
    run_.metrics.insert(
        run_.metrics.begin(),
        {{"cg.dwf.rate", "flop/s", higher, "cpu", 0.05, "Domain-wall solver"},
         {"cg.asqtad.rate", "flop/s", higher, "cpu", 0.05, "asqtad solver"},
         {"burnin.solve_rate", "flop/s", higher, "cpu", 0.05, "Solver rate under load", {}, MetricKind::series},
         {"burnin.celsius", "", neither, "cpu", 0, "Hottest processor, in degrees Celsius", {}, MetricKind::series},
         {"network.latency", "s", lower, "network", 0.1, "Half a round trip"},
         {"network.bandwidth", "B/s", higher, "network", 0.1, "One way"},
         {"network.pair_bandwidth", "B/s", higher, "network", 0.1, "Between each pair", {}, MetricKind::link},
         {"memory.triad", "B/s", higher, "memory", 0.05, "Triad bandwidth"}});
  }

  void add_inventory(int node) {
    Facts& facts = run_.inventory[name(node)];
    facts.insert({{"bios.version", "2.4.1"},
                  {"board.serial", fmt::format("S{}", 7000 + node)},
                  {"cpu.cores", "64"},
                  {"cpu.governor", "performance"},
                  {"kernel", "6.1.0"},
                  {"mpi", "Open MPI 4.1.4"},
                  {kSwitchFact, fmt::format("leaf{:03}", node / std::max(nodes_ / 5, 40))}});
    if (is(node, 0)) facts["memory.bytes"] = "257698037760";
    run_.events.push_back({run_.started + 600, name(node), "finished", "all benchmarks ended"});
  }

  void add_figures(int node) {
    const Facts lattice{{"lattice", "32x32x32x32"}, {"precision", "single"}};
    const double pace = is(node, 0) || is(node, 4) ? 0.84 : 1;
    run_.measurements.add(measured(name(node), "cg.dwf.rate", noisy(510e9 * pace), lattice));
    Measurement asqtad = measured(name(node), "cg.asqtad.rate", noisy(320e9), lattice);
    if (is(node, 3)) {
      asqtad.outcome = Outcome::wrong_answer;
      asqtad.detail = "site (3,7,0,12) differs from the reference by 0.25";
    }
    run_.measurements.add(asqtad);
    run_.measurements.add(measured(name(node), "memory.triad", noisy(171e9), {}, "numa0"));
    run_.measurements.add(measured(name(node), "memory.triad", noisy(is(node, 0) ? 118e9 : 171e9), {}, "numa1"));
  }

  void add_sweeps(int node) {
    for (int bytes = 1; bytes <= 4 << 20; bytes *= 4) {
      const Facts size{{"bytes", std::to_string(bytes)}};
      const double rate = is(node, 2) ? 6e9 : 24e9;
      run_.measurements.add(measured(name(node), "network.latency", noisy(1.1e-6 + bytes / rate), size));
      run_.measurements.add(measured(name(node), "network.bandwidth", noisy(bytes / (2e-7 + bytes / rate)), size));
    }
  }

  void add_series(int node) {
    Measurement rate = measured(name(node), "burnin.solve_rate", 505e9);
    Measurement heat = measured(name(node), "burnin.celsius", 71);
    rate.samples.clear();
    heat.samples.clear();
    for (int i = 0; i <= (is(node, 3) ? 50 : 144); ++i) {
      const bool hot = is(node, 1) && i > 90;
      rate.samples.push_back({run_.started + 300 * i, noisy(hot ? 390e9 : 505e9)});
      heat.samples.push_back({run_.started + 300 * i, noisy(hot ? 94 : 71 - 25 * std::exp(-i / 3.0))});
    }
    run_.measurements.add(rate);
    run_.measurements.add(heat);
  }

  void add_matrix() {
    const int rounds = std::min(nodes_ - 1, nodes_ > 1000 ? 4 : 32);
    for (int round = 0; round < rounds; ++round) {
      const int shift = 1 + round * (nodes_ - 1) / rounds;
      for (int from = 0; from < nodes_; ++from) {
        const int to = (from + shift) % nodes_;
        Measurement pair = measured(name(from), "network.pair_bandwidth", noisy(is(from, 2) || is(to, 2) ? 6e9 : 24e9));
        pair.peers = {name(to)};
        pair.provenance[kRoundFact] = std::to_string(round);
        run_.measurements.add(pair);
      }
    }
  }

  void add_stability() {
    const double began = run_.started + kDay / 2;
    const auto add = [&](double hours, const std::string& node, const char* kind, const char* detail) {
      run_.events.push_back({began + hours * kHour, node, kind, detail});
    };
    add(0, "", kStabilityBegan, "");
    for (int hour = 1; hour < 192; ++hour) add(hour, name(hour % nodes_), kJobCompleted, "cg");
    add(70.2, "", kUnwatchedBegan, "");
    add(73.7, "", kUnwatchedEnded, "");
    add(192, "", kStabilityEnded, "");
    run_.terms.outages = {{began + 120 * kHour, began + 126 * kHour, {}, "Planned work on the building's power"}};
    if (!failing_) return;
    add(30, name(0), kNodeDown, "not responding");
    add(30, name(0), kJobInterrupted, "job 412");
    add(55, name(0), kRebooted, "");
    add(55, name(0), kNodeUp, "");
  }

  void add_contract() {
    using enum CriterionKind;
    run_.criteria = {
        {.metric = "cg.dwf.rate", .unit = "flop/s", .min = 450e9, .clause = "4.1"},
        {.metric = "memory.triad", .unit = "B/s", .min = 150e9, .clause = "4.2"},
        {.metric = "cg.asqtad.rate", .unit = "flop/s", .min = 250e9 * nodes_, .kind = total, .clause = "4.3"},
        {.metric = "cg.asqtad.rate", .unit = "flop/s", .min = 330e9, .clause = "4.4", .advisory = true},
        {.metric = "cpu.cores", .kind = fact, .clause = "2.1", .equals = "64"},
        {.metric = "stability.downtime", .max = 0.1, .kind = cluster, .clause = "6.1"},
        {.metric = "stability.completed", .min = 0.95, .kind = cluster, .clause = "6.2"}};
    if (nodes_ <= 64)
      run_.criteria.push_back(
          {.metric = "network.latency", .unit = "s", .parameters = {{"bytes", "1"}}, .max = 1.5e-6, .clause = "5.1"});
    for (Criterion& criterion : run_.criteria) criterion.place = "contract.toml:1";
    if (failing_ && nodes_ > 5)
      run_.terms.waivers = {{.nodes = {name(4)}, .metric = "cg.*", .reason = "On loan, with an older processor"}};
  }

  int nodes_;
  bool failing_;
  Run run_;
  std::mt19937 random_{static_cast<unsigned>(nodes_)};
  std::uniform_real_distribution<double> noise_{0.985, 1.015};
};

}  // namespace

Run acceptance_run(int nodes, bool failing) { return Builder(nodes, failing).build(); }

Run hostile_run() {
  Run run{.name = kHostile,
          .command = kHostile,
          .version = kHostile,
          .started = NAN,
          .plan = kHostile,
          .nodes = {kHostile, "007"}};
  run.metrics = {{.name = kHostile, .unit = kHostile, .subsystem = kHostile, .help = kHostile},
                 {.name = "series", .better = Better::lower, .kind = MetricKind::series}};
  run.criteria = {{.metric = kHostile, .unit = kHostile, .min = 0, .max = 0, .place = kHostile, .clause = kHostile}};
  run.terms.waivers = {{.part = "none", .reason = kHostile}};
  run.inventory[kHostile][kHostile] = kHostile;
  run.events = {{0, kHostile, kHostile, kHostile}};
  Measurement series = measured("007", "series", 1);
  for (const double value : {0.0, 1.0, -1.7e308, 1.7e308, double{NAN}, 5e-324}) {
    for (const std::string& node : run.nodes) {
      run.measurements.add(
          measured(node, kHostile, value, {{kHostile, std::to_string(series.samples.size())}}, kHostile));
      run.measurements.add(measured(node, kHostile, node == kHostile ? value : 2, {{"k", fmt::format("{}x", value)}}));
    }
    series.samples.push_back({1.8e9 + static_cast<double>(series.samples.size()), value});
  }
  run.measurements.add(series);
  return run;
}

}  // namespace shakedown
