#include "acceptance/classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "store/inventory_facts.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// The values of the facts that name pieces of hardware, by kind of piece: "gpu", "board".
std::map<std::string, std::set<std::string>> identities(const Facts& inventory) {
  std::map<std::string, std::set<std::string>> pieces;
  for (const auto& [key, value] : inventory)
    if (tells_hardware(key)) pieces[key.substr(0, key.find('.')) + key.substr(key.rfind('.'))].insert(value);
  return pieces;
}

InventoryDifference difference_in(const std::string& key, const FleetClass& members,
                                  const std::vector<const Facts*>& facts, std::size_t most_variants) {
  InventoryDifference difference{members.name, key, {}};
  std::vector<InventoryDifference::Variant>& variants = difference.variants;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if (facts[i]->empty()) continue;
    const std::string value = fact_of(*facts[i], key);
    auto variant = std::ranges::find_if(variants, [&](const auto& one) { return same_fact(key, one.value, value); });
    if (variant == variants.end()) {
      if (variants.size() == most_variants) return {};
      variant = variants.insert(variant, {value, {}});
    }
    variant->nodes.push_back(members.nodes[i]);
  }
  std::ranges::sort(variants, [](const auto& a, const auto& b) {
    return a.nodes.size() != b.nodes.size() ? a.nodes.size() > b.nodes.size() : a.value < b.value;
  });
  return difference;
}

}  // namespace

const Facts& inventory_of(const std::map<std::string, Facts>& inventory, const std::string& node) {
  static const Facts none;
  const auto found = inventory.find(node);
  return found == inventory.end() ? none : found->second;
}

std::string class_name(const Facts& inventory) {
  if (const std::string planned = fact_of(inventory, kClassFact); !planned.empty()) return planned;
  std::vector<std::string> pieces;
  if (const std::string model = fact_of(inventory, "cpu.model"); !model.empty()) pieces.push_back(model);
  if (const std::string queue = fact_of(inventory, kQueueFact); !queue.empty()) pieces.push_back("queue " + queue);
  if (const std::string gpus = fact_of(inventory, kDeclaredGpusFact); !gpus.empty() && gpus != "0")
    pieces.push_back(fmt::format("{} GPU{}", gpus, gpus == "1" ? "" : "s"));
  return pieces.empty() ? "all" : joined(pieces, ", ");
}

std::vector<FleetClass> node_classes(const Run& run) {
  std::map<std::string, std::vector<std::string>> members;
  for (const std::string& node : run.nodes)
    if (node != kSchedulerNode && node != kClusterNode)
      members[class_name(inventory_of(run.inventory, node))].push_back(node);
  std::vector<FleetClass> classes;
  classes.reserve(members.size());
  for (auto& [name, nodes] : members) classes.push_back({name, std::move(nodes)});
  return classes;
}

bool tells_hardware(const std::string& key) {
  return key == "cpu.model" || key == "board.name" || kind_of_fact(key) == FactKind::identity;
}

bool hardware_replaced(const Facts& before, const Facts& after) {
  // It takes a piece that has gone and one that has come: only root reads serial numbers, and a dead GPU has none.
  const auto now = identities(after);
  return std::ranges::any_of(identities(before), [&](const auto& old) {
    const auto found = now.find(old.first);
    return found != now.end() && !std::ranges::includes(old.second, found->second) &&
           !std::ranges::includes(found->second, old.second);
  });
}

std::vector<InventoryDifference> inventory_differences(const Run& run, const std::vector<FleetClass>& classes) {
  // What has more values than this, as a counter has, tells nothing.
  constexpr std::size_t kMostVariants = 20;
  std::vector<InventoryDifference> differences;
  for (const FleetClass& members : classes) {
    std::vector<const Facts*> facts;
    std::set<std::string_view> keys;
    for (const std::string& node : members.nodes)
      for (const auto& entry : *facts.emplace_back(&inventory_of(run.inventory, node))) keys.insert(entry.first);
    for (const std::string_view key : keys) {
      if (kind_of_fact(key) != FactKind::hardware && kind_of_fact(key) != FactKind::setup) continue;
      InventoryDifference difference = difference_in(std::string(key), members, facts, kMostVariants);
      if (difference.variants.size() > 1) differences.push_back(std::move(difference));
    }
  }
  return differences;
}

}  // namespace shakedown
