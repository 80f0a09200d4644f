#include "acceptance/classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "store/text.hpp"

namespace shakedown {
namespace {

const std::string& fact(const Facts& facts, const std::string& key) {
  static const std::string none;
  const auto found = facts.find(key);
  return found == facts.end() ? none : found->second;
}

}  // namespace

const Facts& inventory_of(const std::map<std::string, Facts>& inventory, const std::string& node) {
  static const Facts none;
  const auto found = inventory.find(node);
  return found == inventory.end() ? none : found->second;
}

std::string class_name(const Facts& inventory) {
  if (const std::string& planned = fact(inventory, kClassFact); !planned.empty()) return planned;
  std::vector<std::string> pieces;
  if (const std::string& model = fact(inventory, "cpu.model"); !model.empty()) pieces.push_back(model);
  if (const std::string& queue = fact(inventory, kQueueFact); !queue.empty()) pieces.push_back("queue " + queue);
  if (const std::string& gpus = fact(inventory, kDeclaredGpusFact); !gpus.empty() && gpus != "0")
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

bool is_serial(const std::string& key) {
  return key.ends_with("serial") || key.ends_with("uuid") || key.ends_with("guid");
}

bool hardware_replaced(const Facts& before, const Facts& after) {
  // A fact that one of them lacks proves nothing: only root reads serial numbers, and a dead GPU has none.
  return std::ranges::any_of(before, [&](const auto& old) {
    const std::string& key = old.first;
    return (is_serial(key) || key == "cpu.model" || key == "board.name") && !fact(after, key).empty() &&
           fact(after, key) != old.second;
  });
}

std::vector<InventoryDifference> inventory_differences(const Run& run, const std::vector<FleetClass>& classes) {
  std::vector<InventoryDifference> differences;
  for (const FleetClass& members : classes) {
    std::vector<std::pair<const std::string*, const Facts*>> known;
    std::set<std::string_view> keys;
    for (const std::string& node : members.nodes) {
      const Facts& facts = inventory_of(run.inventory, node);
      if (!facts.empty()) known.emplace_back(&node, &facts);
      for (const auto& entry : facts) keys.insert(entry.first);
    }
    for (const std::string_view name : keys) {
      const std::string key(name);
      if (is_serial(key) || key == "hostname" || key == kSwitchFact) continue;
      std::map<std::string_view, std::vector<const std::string*>> holders;
      for (const auto& [node, facts] : known) holders[fact(*facts, key)].push_back(node);
      // What differs on most nodes, as free memory does, tells nothing.
      if (holders.size() < 2 || holders.size() > std::max<std::size_t>(3, known.size() / 2)) continue;
      InventoryDifference& difference = differences.emplace_back(InventoryDifference{members.name, key, {}});
      for (const auto& [value, nodes] : holders) {
        difference.variants.push_back({std::string(value), {}});
        for (const std::string* node : nodes) difference.variants.back().nodes.push_back(*node);
      }
      std::ranges::sort(difference.variants, [](const auto& a, const auto& b) {
        return a.nodes.size() != b.nodes.size() ? a.nodes.size() > b.nodes.size() : a.value < b.value;
      });
    }
  }
  return differences;
}

}  // namespace shakedown
