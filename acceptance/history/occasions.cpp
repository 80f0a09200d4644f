#include "acceptance/history/occasions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "store/likeness.hpp"

namespace shakedown::history {

bool is_imported(const Run& run) {
  const MeasurementTable& table = run.measurements;
  return table.size() > 0 && table.provenance[0].contains(kImported);
}

InventoryTable inventory_table(const std::map<std::string, Facts>& inventory) {
  InventoryTable table;
  for (const auto& [node, facts] : inventory)
    for (const auto& [key, value] : facts) {
      table.node.push_back(node);
      table.key.push_back(key);
      table.value.push_back(value);
    }
  return table;
}

void for_each_occasion(const Run& imported, const std::function<void(const RunOutline&)>& visit) {
  constexpr double kLongest = 6 * 3600;
  const MeasurementTable& table = imported.measurements;
  std::vector<std::tuple<double, std::uint32_t, double>> samples;  // time, row and value
  for (std::uint32_t row = 0; row < table.size(); ++row) {
    const std::vector<Sample> own = table.at(row).samples;
    // No later value can be shown to have cleared a failure that has no date.
    if (own.empty()) samples.emplace_back(std::fmax(imported.started, imported.finished), row, table.value[row]);
    for (const Sample& sample : own)
      samples.emplace_back(std::isfinite(sample.time) ? sample.time : imported.started, row, sample.value);
  }
  std::ranges::sort(samples, {},
                    [](const auto& sample) { return std::pair(std::get<0>(sample), std::get<1>(sample)); });

  const InventoryTable inventory = inventory_table(imported.inventory);
  for (auto sample = samples.begin(); sample != samples.end();) {
    RunOutline occasion{{.name = imported.name, .started = std::get<0>(*sample), .metrics = imported.metrics},
                        inventory};
    std::map<std::array<std::uint32_t, 4>, double> times;
    for (; sample != samples.end(); ++sample) {
      const auto [time, row, value] = *sample;
      const std::array figure{table.node.codes()[row], table.metric.codes()[row], table.parameters.codes()[row],
                              table.part.codes()[row]};
      if (time > occasion.run.started + kLongest || times.try_emplace(figure, time).first->second != time) break;
      occasion.run.measurements.add({.node = table.node[row],
                                     .peers = table.peers[row],
                                     .part = table.part[row],
                                     .metric = table.metric[row],
                                     .parameters = table.parameters[row],
                                     .provenance = table.provenance[row],
                                     .value = value,
                                     .outcome = table.outcome[row],
                                     .detail = table.detail[row]});
    }
    visit(occasion);
  }
}

}  // namespace shakedown::history
