#include "harness/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "platform/clock.hpp"
#include "store/host_list.hpp"

namespace shakedown {
namespace {

bool is_down(const NodeState& state) { return state.kind == NodeState::Kind::down; }

}  // namespace

const NodeStates& Fleet::as_of(double time) try {
  if (asked_ >= time) return states_;
  asked_ = calendar_time();
  states_ = scheduler_.nodes();
  out_of_touch_ = states_.size() > 1 && std::ranges::all_of(states_ | std::views::values, is_down);
  return states_;
} catch (const SchedulerError&) {
  return states_;
}

Words Fleet::hopeless(const Words& nodes) const {
  return select(nodes, [&](const NodeState& state) { return state.held || (is_down(state) && !out_of_touch_); });
}

Words Fleet::down(const Words& nodes) const { return out_of_touch_ ? Words{} : select(nodes, is_down); }

Words Fleet::select(Words nodes, const std::function<bool(const NodeState&)>& wanted) const {
  std::erase_if(nodes, [&](const std::string& node) { return !states_.contains(node) || !wanted(states_.at(node)); });
  return nodes;
}

std::string Fleet::describe(const Words& nodes) const {
  return fmt::format("{} is {}", fold_hosts(nodes), states_.at(nodes.front()).describe());
}

}  // namespace shakedown
