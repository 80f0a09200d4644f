#include "acceptance/history/inventory_log.hpp"

#include <algorithm>

#include "acceptance/classes.hpp"
#include "store/inventory_facts.hpp"

namespace shakedown::history {

bool may_explain(std::string_view key) {
  return kind_of_fact(key) != FactKind::incidental || key.starts_with("env.") || key == kSwitchFact ||
         key == kVersionFact;
}

std::uint32_t InventoryLog::intern(const std::string& text) {
  const auto [entry, is_new] = index_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(&entry->first);
  return entry->second;
}

void InventoryLog::add(int run, const InventoryTable& table, std::span<const std::uint32_t> nodes,
                       const std::string& version) {
  constexpr std::uint32_t kUnwanted = ~0U;
  std::vector<std::uint32_t> keys;
  for (const std::string& key : table.key.labels())
    keys.push_back(may_explain(key) || key == kClassFact || key.starts_with("scheduler.") ? intern(key) : kUnwanted);
  std::vector<std::uint32_t> values(table.value.labels().size(), kUnwanted);
  const std::pair program{intern(kVersionFact), intern(version)};

  Snapshot snapshot;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (const std::uint32_t key = keys[table.key.codes()[row]]; key != kUnwanted) {
      std::uint32_t& value = values[table.value.codes()[row]];
      if (value == kUnwanted) value = intern(table.value[row]);
      snapshot.emplace_back(key, value);
    }
    const std::uint32_t node = table.node.codes()[row];
    if (row + 1 < table.size() && table.node.codes()[row + 1] == node) continue;
    snapshot.push_back(program);
    keep(run, nodes[node], snapshot);
    snapshot.clear();
  }
}

void InventoryLog::keep(int run, std::uint32_t node, const Snapshot& snapshot) {
  if (node >= nodes_.size()) nodes_.resize(node + 1);
  std::vector<Snapshot>& known = nodes_[node].snapshots;
  const auto same = [&](const auto& a, const auto& b) {
    return a.first == b.first &&
           (a.second == b.second || same_fact(*texts_[a.first], *texts_[a.second], *texts_[b.second]));
  };
  auto index = static_cast<int>(known.size()) - 1;
  while (index >= 0 && !std::ranges::equal(known[index], snapshot, same)) --index;
  if (index < 0) {
    index = static_cast<int>(known.size());
    known.push_back(snapshot);
  }
  nodes_[node].seen.emplace_back(run, index);
}

NodePast InventoryLog::past_of(std::uint32_t node, std::span<const int> order) const {
  if (node >= nodes_.size()) return {.node_class = class_name({})};
  std::vector<std::pair<int, int>> seen = nodes_[node].seen;
  for (auto& entry : seen) entry.first = order[entry.first];
  std::ranges::sort(seen);

  NodePast past;
  Facts known;
  Facts latest;
  int measured = -1;  // the last run whose inventory came from the node, and not only from the plan or the scheduler
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const auto [run, snapshot] = seen[i];
    if (i == 0 || snapshot != seen[i - 1].second) {
      latest.clear();
      for (const auto& [key, value] : nodes_[node].snapshots[snapshot]) latest.emplace(*texts_[key], *texts_[value]);
      const bool replaced = hardware_replaced(known, latest);
      for (const auto& [key, value] : latest) {
        std::string& old = known.try_emplace(key, value).first->second;
        if (may_explain(key) && !same_fact(key, old, value))
          past.changes.push_back({measured < 0 ? run : measured + 1, run, key, old, value, replaced});
        old = value;
      }
    }
    if (latest.contains("kernel")) measured = run;
  }
  past.node_class = class_name(known);
  return past;
}

}  // namespace shakedown::history
