#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <random>

#include "acceptance/history/history.hpp"
#include "acceptance/history/occasions.hpp"
#include "tests/example_run.hpp"

// Invented histories and systems.
namespace shakedown::history {

inline constexpr double kDay = 86400;
inline constexpr double kFirstNight = 1767232800;  // 2026-01-01 02:00 UTC
inline const Metric kDwf{"cg.dwf.rate", "flop/s", Better::higher, "cpu", 0.05, "Solver rate", {{"device", "gpu"}}};
inline const Metric kAsqtad{"cg.asqtad.rate", "flop/s",           Better::higher, "cpu", 0.05,
                            "Solver rate",    {{"device", "gpu"}}};
inline const Metric kTriad{"memory.triad", "B/s", Better::higher, "memory", 0.05, "Triad bandwidth"};
inline const Metric kLatency{"network.latency", "s", Better::lower, "network", 0.15, "Half a round trip"};

inline std::string node_name(int node) { return fmt::format("n{:03}", node); }

// What a node's value is multiplied by in a run, or 0 if it is not measured.
using Planted = std::function<double(int node, int run)>;
inline double healthy(int /*node*/, int /*run*/) { return 1; }
inline double step(int run, int first, double factor) { return run >= first ? factor : 1; }
inline double drift(int run, int first, int runs, double each) {
  return 1 + each * std::clamp(run - first + 1, 0, runs);
}

// Nodes 2% apart, with noise of 1% that is correlated 0.5 between runs, and one value in a hundred 20% low.
class NoisyFleet {
 public:
  NoisyFleet(int nodes, unsigned seed) : random_(seed) {
    for (int node = 0; node < nodes; ++node) {
      const double level = 1 + 0.02 * normal_(random_);
      nodes_.emplace_back(level, normal_(random_));
    }
  }

  double next(int node) {
    auto& [level, error] = nodes_[node];
    error = 0.5 * error + std::sqrt(0.75) * normal_(random_);
    return level * (1 + 0.01 * error) * (random_() % 100 == 0 ? 0.8 : 1);
  }

 private:
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  std::vector<std::pair<double, double>> nodes_;
};

// One metric, a run each night.
inline History simulated(int nodes, int runs, unsigned seed, const Planted& planted = healthy) {
  History history{.metrics = {kDwf}};
  NoisyFleet fleet(nodes, seed);
  auto& lines = history.figures[{kDwf.name, {}, ""}];
  for (int run = 0; run < runs; ++run) history.runs.push_back({kFirstNight + run * kDay, "nightly", ""});
  for (int node = 0; node < nodes; ++node) {
    history.nodes.push_back({.name = node_name(node)});
    for (int run = 0; run < runs; ++run)
      if (const double value = 50e9 * fleet.next(node) * planted(node, run); value > 0)
        lines[node].push_back({run, static_cast<float>(value)});
  }
  return history;
}

// A run of both solvers and two NUMA domains, in which `speed` scales each node's figures, or leaves it out if 0.
inline Run night(int number, int nodes, const std::function<double(int node, const Metric&)>& speed) {
  Run run{.name = "nightly",
          .version = "0.1.0",
          .started = kFirstNight + number * kDay,
          .metrics = {kDwf, kAsqtad, kTriad}};
  for (int node = 0; node < nodes; ++node) {
    const double dwf = speed(node, kDwf);
    if (dwf == 0) continue;
    const std::string& name = run.nodes.emplace_back(node_name(node));
    run.inventory[name] = {{"cpu.model", "Example 64"},
                           {"cpu.cores", "64"},
                           {"kernel", "6.1.0"},
                           {"bios.version", "1.4"},
                           {"board.serial", "B" + name}};
    const auto add = [&](const Metric& metric, double value, const Facts& parameters, const char* part) {
      Measurement measurement = measured(name, metric.name, value, parameters, part);
      if (metric.unit == "flop/s") measurement.provenance["kernel_revision"] = "1";
      run.measurements.add(measurement);
    };
    add(kDwf, 500e9 * dwf, {{"ls", "16"}, {"precision", "single"}}, "");
    add(kAsqtad, 300e9 * speed(node, kAsqtad), {{"precision", "single"}}, "");
    for (const char* part : {"numa0", "numa1"}) add(kTriad, 170e9 * speed(node, kTriad), {}, part);
  }
  return run;
}

// Changes each measurement in place. One whose metric is cleared is dropped.
inline void edit(Run& run, const std::function<void(Measurement&)>& change) {
  MeasurementTable table;
  for (std::size_t row = 0; row < run.measurements.size(); ++row) {
    Measurement measurement = run.measurements.at(row);
    change(measurement);
    if (!measurement.metric.empty()) table.add(measurement);
  }
  run.measurements = table;
}

// The statistical tests repeat this many times more, on other seeds, for the figures in the docs.
inline int trial_scale() {
  const char* scale = std::getenv("SHAKEDOWN_TRIAL_SCALE");
  return scale ? static_cast<int>(std::strtol(scale, nullptr, 10)) : 1;
}
inline unsigned first_seed() { return 1000 * trial_scale(); }

}  // namespace shakedown::history
