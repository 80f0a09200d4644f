#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

#include "store/run.hpp"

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

}  // namespace shakedown
