#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "store/results_file.hpp"

namespace shakedown::history {

// The fact under which the version of this program is logged.
inline constexpr const char* kVersionFact = "shakedown";

// Whether a change of this fact could explain a change of speed.
bool may_explain(std::string_view key);

struct FactChange {
  int earliest = 0;  // it happened before one of the runs from `earliest` to `run`
  int run = 0;
  std::string key;
  std::string before;
  std::string after;
  bool replaced = false;  // the node's hardware was replaced at that time
};

struct NodePast {
  std::string node_class;  // its latest
  std::vector<FactChange> changes;
};

// The inventories of many runs. Each distinct one is kept once for its node.
class InventoryLog {
 public:
  // `nodes` gives the caller's number for each label of table.node.
  void add(int run, const InventoryTable& table, std::span<const std::uint32_t> nodes, const std::string& version);

  // `order` gives each added run's place in time. A fact that a run lacks has not changed.
  NodePast past_of(std::uint32_t node, std::span<const int> order) const;

 private:
  using Snapshot = std::vector<std::pair<std::uint32_t, std::uint32_t>>;  // keys and values, as indices into texts_
  struct Node {
    std::vector<Snapshot> snapshots;
    std::vector<std::pair<int, int>> seen;  // runs, and the snapshot of each
  };

  std::uint32_t intern(const std::string& text);
  void keep(int run, std::uint32_t node, const Snapshot& snapshot);

  std::vector<Node> nodes_;
  std::vector<const std::string*> texts_;
  std::unordered_map<std::string, std::uint32_t> index_;
};

}  // namespace shakedown::history
