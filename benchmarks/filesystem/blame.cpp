#include "benchmarks/filesystem/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown::storage {
namespace {

// One for each node, and a wrong answer before all else.
std::map<std::string, Fault> by_node(std::span<const Fault> faults) {
  std::map<std::string, Fault> found;
  for (const Fault& fault : faults)
    if (const auto [entry, is_new] = found.try_emplace(fault.node, fault);
        entry->second.outcome != Outcome::wrong_answer && fault.outcome == Outcome::wrong_answer)
      entry->second = fault;
  return found;
}

std::vector<std::string> nodes_with(const std::map<std::string, Fault>& faults, const std::string& cause) {
  std::vector<std::string> nodes;
  for (const auto& [node, fault] : faults)
    if (fault.cause == cause && fault.culprit != Culprit::node) nodes.push_back(node);
  return nodes;
}

}  // namespace

bool Blame::weigh(std::span<const Fault> faults, std::size_t nodes, bool shared) {
  const std::map<std::string, Fault> found = by_node(faults);
  const std::map<std::string, Fault> earlier = of_nodes_;
  std::size_t left_out = 0;
  for (const auto& [node, fault] : found) {
    std::vector<std::string> alike = nodes_with(found, fault.cause);
    const std::vector<std::string> before = nodes_with(earlier, fault.cause);
    const bool widespread = (alike.size() > 1 && 2 * alike.size() > nodes) || !before.empty();
    const bool another_writer = fault.culprit == Culprit::writer && suspect_ && suspect_->node != node;
    if (shared && fault.culprit != Culprit::node &&
        (fault.culprit == Culprit::filesystem || widespread || another_writer)) {
      for (const std::string& cleared : before) of_nodes_.erase(cleared);
      alike.insert(alike.end(), before.begin(), before.end());
      if (of_filesystem_ && fault.outcome != Outcome::wrong_answer) continue;
      of_filesystem_ = fault;
      of_filesystem_->detail += fmt::format("; seen on {}", clipped(fold_hosts(alike), 100));
    } else if (shared && fault.culprit == Culprit::writer && !suspect_) {
      suspect_ = fault;
    } else {
      if (suspect_ && suspect_->node == node && fault.outcome == Outcome::wrong_answer) suspect_.reset();
      of_nodes_.emplace(node, fault);
      ++left_out;
    }
  }
  // Bad data is never displaced by a lesser fault.
  if (of_filesystem_ && suspect_ && of_filesystem_->outcome != Outcome::wrong_answer) of_filesystem_ = suspect_;
  return !found.empty() && !of_filesystem_ && left_out < nodes;
}

}  // namespace shakedown::storage
