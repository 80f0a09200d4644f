// example_history FOLDER NIGHTS NODES writes invented nightly runs of 20 metrics, on which to time `shakedown trend`.
// As in measured runs, each figure has a provenance of its own, and each node some 80 facts. The fleet loses 5% in its
// solvers halfway, and one node in a hundred loses 10% at a time of its own.
#include <filesystem>

#include "tests/acceptance/history/simulation.hpp"

namespace shakedown::history {
namespace {

constexpr int kMetrics = 20;

Facts inventory_of_node(const std::string& name, bool upgraded) {
  Facts facts{{"cpu.model", "Example 9654 96-Core Processor"},
              {"kernel", "5.14.0-427.13.1.el9_4.x86_64"},
              {"hostname", name},
              {"bios.version", upgraded ? "2.1" : "1.4"},
              {"board.serial", "SN-" + name}};
  for (int dimm = 0; dimm < 37; ++dimm) {
    facts[fmt::format("dimm.mc0/dimm{}.bytes", dimm)] = "34359738368";
    facts[fmt::format("dimm.mc0/dimm{}.label", dimm)] = fmt::format("CPU_SrcID#0_MC#0_Chan#{}_DIMM#0", dimm);
  }
  return facts;
}

void write_history(const std::filesystem::path& folder, int nights, int nodes) {
  std::vector<Metric> metrics{kDwf, kAsqtad};
  while (metrics.size() < kMetrics) metrics.emplace_back(kTriad).name = fmt::format("example.rate{}", metrics.size());
  NoisyFleet fleet(nodes * kMetrics, 1);
  for (int number = 0; number < nights; ++number) {
    Run run{.name = "nightly", .version = "0.1.0", .started = kFirstNight + number * kDay, .metrics = metrics};
    for (int node = 0; node < nodes; ++node) {
      const std::string& name = run.nodes.emplace_back(node_name(node));
      run.inventory[name] = inventory_of_node(name, number >= nights / 2);
      for (int metric = 0; metric < kMetrics; ++metric) {
        const double value = 500e9 * fleet.next(node * kMetrics + metric) *
                             step(number, nights / 2, metric < 2 ? 0.95 : 1) *
                             step(number, node * nights / nodes, node % 100 == 50 ? 0.9 : 1);
        Measurement measurement = measured(name, metrics[metric].name, value, {{"precision", "single"}});
        measurement.provenance.insert({{"kernel_revision", "1"},
                                       {"step", std::to_string(metric + 1)},
                                       {"read_bandwidth", fmt::format("{:.0f}", value)}});
        measurement.samples.resize(10, measurement.samples[1]);
        run.measurements.add(measurement);
      }
    }
    const std::filesystem::path directory = folder / fmt::format("night-{:04}", number);
    std::filesystem::create_directories(directory);
    write_results(directory / "results.h5", run);
  }
}

}  // namespace
}  // namespace shakedown::history

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: example_history FOLDER NIGHTS NODES");
  shakedown::history::write_history(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());  // NOLINT(modernize-use-std-print)
  return 2;
}
