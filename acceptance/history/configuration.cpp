#include "acceptance/history/configuration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "acceptance/classes.hpp"
#include "acceptance/history/inventory_log.hpp"
#include "acceptance/history/ratio.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

constexpr std::size_t kMostValues = 4;

// "gpu.0000:17:00.0.model" is "gpu.model".
std::string without_address(const std::string& key) {
  if (key.find_first_of(":/") == std::string::npos || key.find('.') == std::string::npos) return key;
  return key.substr(0, key.find('.')) + key.substr(key.rfind('.'));
}

bool tells_systems_apart(const std::string& key) {
  return may_explain(key) && kind_of_fact(key) != FactKind::identity && key != kSwitchFact &&
         !key.starts_with("memory.numa") && !key.ends_with(".label") && !key.ends_with(".numa") &&
         !key.ends_with(".socket");
}

double count_in(const Facts& facts, const std::string& key) { return parse_number(fact_of(facts, key)).value_or(0); }

std::optional<double> mean_if_any(const NodeValues& counts) {
  return counts.mean() > 0 ? std::optional(counts.mean()) : std::nullopt;
}

}  // namespace

Facts configuration_of(const Run& run, std::span<const std::string> nodes) {
  std::map<std::string, std::vector<std::string>> values;
  const auto add = [&](const std::string& key, const std::string& value) {
    std::vector<std::string>& known = values[key];
    if (known.size() <= kMostValues &&
        std::ranges::none_of(known, [&](const std::string& other) { return same_fact(key, other, value); }))
      known.push_back(value);
  };
  if (!run.plan.empty()) add(kVersionFact, run.version);
  for (const std::string& node : nodes)
    for (const auto& [key, value] : inventory_of(run.inventory, node))
      if (tells_systems_apart(key)) add(without_address(key), value);
  for (const Facts& provenance : run.measurements.provenance.labels())
    for (const char* key : {"instruction_set", "transport", "page_cache"})
      if (provenance.contains(key)) add(key, provenance.at(key));

  Facts configuration;
  for (auto& [key, known] : values) {
    for (std::string& value : known) value = describe_fact(key, value);
    std::ranges::sort(known);
    if (known.size() > kMostValues) known.back() = "others";
    configuration[key] = joined(known, " / ");
  }
  return configuration;
}

std::optional<double> cores_per_node(const Run& run, std::span<const std::string> nodes) {
  const MeasurementTable& table = run.measurements;
  std::vector<double> present;
  for (const Facts& provenance : table.provenance.labels()) present.push_back(count_in(provenance, "cores_present"));
  std::map<std::string_view, double> seen;
  for (std::size_t row = 0; row < table.size(); ++row)
    if (const double cores = present[table.provenance.codes()[row]]; cores > 0) seen[table.node[row]] = cores;

  NodeValues counts;
  for (const std::string& node : nodes) {
    const Facts& facts = inventory_of(run.inventory, node);
    if (const double cores = std::max({count_in(facts, "cpu.cores"), count_in(facts, "cpu.cores_online"), seen[node]});
        cores > 0)
      counts.values.push_back(cores);
  }
  return mean_if_any(counts);
}

std::optional<double> gpus_per_node(const Run& run, std::span<const std::string> nodes) {
  NodeValues counts;
  for (const std::string& node : nodes) {
    const Facts& facts = inventory_of(run.inventory, node);
    const auto working = std::ranges::count_if(
        facts, [](const auto& fact) { return fact.first.starts_with("gpu.") && fact.first.ends_with(".uuid"); });
    if (const double gpus =
            std::max({count_in(facts, "gpu.count"), count_in(facts, "gpu.on_bus"), static_cast<double>(working)});
        gpus > 0)
      counts.values.push_back(gpus);
  }
  return mean_if_any(counts);
}

}  // namespace shakedown::history
