#include "tests/acceptance/links/simulated_fabric.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <random>

#include "benchmarks/benchmark.hpp"
#include "benchmarks/network/pairing.hpp"
#include "benchmarks/network/retests.hpp"
#include "store/link_figures.hpp"
#include "store/statistics.hpp"

namespace shakedown {

SimulatedFabric::Cost SimulatedFabric::measure(Run& run) const {
  add_new(run.metrics, find_benchmark("links").metrics);
  run.nodes.clear();
  for (int node = 0; node < nodes; ++node) {
    run.nodes.push_back(fmt::format("n{}", node));
    if (nodes_per_switch > 0)
      run.inventory[run.nodes.back()][kSwitchFact] = fmt::format("s{}", node / nodes_per_switch);
  }
  const Metric& definition = *find_metric(run.metrics, metric);
  const bool symmetric = definition.better == Better::lower;
  std::mt19937_64 random(seed);
  std::normal_distribution<double> scatter(1, noise);
  const auto read = [&](int from, int to, bool alone) {
    return kHealthyValue * factor(from, to, alone) * scatter(random);
  };

  Measurement measurement{.peers = {""}, .part = rail, .metric = metric};
  measurement.provenance = {{kRoundFact, "1"},
                            {"step", std::to_string(run.measurements.provenance.labels().size() + 1)},
                            {"command", "mpirun -n 8 shakedown bench links"}};
  const auto record = [&](int from, int to, std::span<const double> values, double value) {
    measurement.node = run.nodes[from];
    measurement.peers[0] = run.nodes[to];
    measurement.samples.clear();
    for (const double sample : values) measurement.samples.push_back({0, sample});
    measurement.value = value;
    measurement.outcome = std::isnan(value) ? Outcome::wrong_answer : Outcome::ok;
    run.measurements.add(measurement);
  };

  std::vector<int> members(nodes);
  std::iota(members.begin(), members.end(), 0);
  std::vector<Reading> readings;
  for (const Round& round : every_pair(members, rounds, seed))
    for (const auto [first, second] : round) {
      const double forward = read(first, second, false);
      readings.push_back({first, second, forward});
      readings.push_back({second, first, symmetric ? forward : read(second, first, false)});
    }
  for (const Reading& reading : readings) record(reading.from, reading.to, {&reading.value, 1}, reading.value);

  Cost cost{.pairs = readings.size() / 2};
  measurement.parameters[kRetest] = kAlone;
  for (const auto& [from, to, values] : retest_slow(readings, definition, symmetric, retest_allowance(cost.pairs), 3,
                                                    [&](int first, int second) { return read(first, second, true); })) {
    record(from, to, values, median(values));
    if (symmetric) record(to, from, values, median(values));
    ++cost.retested;
    cost.most_retests = std::max(cost.most_retests, values.size());
  }
  return cost;
}

}  // namespace shakedown
