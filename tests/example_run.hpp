#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <string>
#include <utility>

#include "store/run.hpp"
#include "store/statistics.hpp"

namespace shakedown {

// A verified measurement whose three samples have the median `value`.
inline Measurement measured(std::string node, const std::string& metric, double value, Facts parameters = {},
                            std::string part = "") {
  return {.node = std::move(node),
          .part = std::move(part),
          .metric = metric,
          .parameters = std::move(parameters),
          .provenance = {{"command", "shakedown bench " + metric.substr(0, metric.find('.'))}, {"threads", "64"}},
          .samples = {{1.8e9, value * 1.01}, {1.8e9 + 1, value}, {1.8e9 + 2, value * 0.98}},
          .value = value,
          .outcome = Outcome::ok};
}

// Invented figures for healthy nodes n001, n002 and so on: 50 GFlop/s, 170 GB/s on each of two NUMA domains, and a
// latency of 1 us plus 10 GB/s over 23 sizes.
inline Run example_run(int nodes) {
  Run run{.name = "quick",
          .command = "shakedown run quick",
          .version = "0.1.0",
          .started = 1.8e9,
          .finished = 1.8e9 + 58,
          .plan = "name = \"quick\"\n\n[[benchmark]]\nname = \"cg\"\n",
          .metrics = {{"cg.dwf.rate", "flop/s", Better::higher, "cpu", 0.05, "Solver rate"},
                      {"memory.triad", "B/s", Better::higher, "memory", 0.05, "Triad bandwidth"},
                      {"network.latency", "s", Better::lower, "network", 0.1, "Half a round trip"}}};
  for (int i = 1; i <= nodes; ++i) {
    const std::string node = run.nodes.emplace_back(fmt::format("n{:03}", i));
    run.inventory[node] = {{"cpu.model", "Example 64"}, {"memory.bytes", "274877906944"}};
    run.events.push_back({run.finished, node, "finished", "all benchmarks ended"});
    run.measurements.add(measured(node, "cg.dwf.rate", 50e9, {{"lattice", "8x8x8x8"}, {"ls", "16"}}));
    for (const char* part : {"numa0", "numa1"}) run.measurements.add(measured(node, "memory.triad", 170e9, {}, part));
    for (int bytes = 1; bytes <= 4 << 20; bytes *= 2)
      run.measurements.add(measured(node, "network.latency", 1e-6 + bytes / 1e10, {{"bytes", std::to_string(bytes)}}));
  }
  return run;
}

// Nodes n00001 and so on with the metrics site.m000 and so on, at 100 GB/s with 1% noise and ten samples each. The
// first node of each 1 / failing_share is 10% to 40% slow in one metric.
inline Run example_fleet(int nodes, int metrics, double failing_share = 0, unsigned seed = 1) {
  Run run = example_run(0);
  run.metrics.clear();
  for (int i = 0; i < metrics; ++i)
    run.metrics.push_back({fmt::format("site.m{:03}", i), "B/s", Better::higher, "memory", 0.05, "An example"});
  std::mt19937 random(seed);
  std::normal_distribution noise(1.0, 0.01);
  std::uniform_real_distribution unit(0.0, 1.0);
  Measurement one = measured("", "site", 0);
  std::vector<double> values(10);
  for (int i = 0; i < nodes; ++i) {
    one.node = run.nodes.emplace_back(fmt::format("n{:05}", i + 1));
    run.inventory[one.node] = {{"cpu.model", "Example 64"}, {"memory.bytes", "274877906944"}};
    const bool failing = failing_share > 0 && i % std::max(1, static_cast<int>(1 / failing_share)) == 0;
    const int slow = failing ? static_cast<int>(random() % static_cast<unsigned>(metrics)) : -1;
    for (int metric = 0; metric < metrics; ++metric) {
      const double level = 100e9 * noise(random) * (metric == slow ? 0.9 - 0.3 * unit(random) : 1);
      one.metric = run.metrics[metric].name;
      one.samples.clear();
      for (double& value : values) {
        value = level * (0.998 + 0.004 * unit(random));
        one.samples.push_back({run.started + static_cast<double>(one.samples.size()), value});
      }
      one.value = median(values);
      run.measurements.add(one);
    }
  }
  return run;
}

}  // namespace shakedown
