#pragma once

#include <functional>

#include "harness/scheduler.hpp"

namespace shakedown {

// The scheduler's list of nodes, asked for no more often than is needed. If it does not answer, the last list stands.
class Fleet {
 public:
  explicit Fleet(Scheduler& scheduler) : scheduler_(scheduler) {}

  // Asks again unless the last question was put after `time`.
  const NodeStates& as_of(double time);
  const NodeStates& states() const { return states_; }
  Words unusable(const Words& nodes) const {
    return select(nodes, [](const NodeState& state) { return !state.usable(); });
  }
  // Those that are not worth a job. Any other trouble may be gone by the time that it starts.
  Words hopeless(const Words& nodes) const;
  // When every node is down at once, it is the scheduler that has lost touch, and none counts as down.
  bool out_of_touch() const { return out_of_touch_; }
  Words down(const Words& nodes) const;
  // "n3 is idle+drain (bad DIMM)", for some of those above.
  std::string describe(const Words& nodes) const;

 private:
  Words select(Words nodes, const std::function<bool(const NodeState&)>& wanted) const;

  Scheduler& scheduler_;
  NodeStates states_;
  double asked_ = 0;
  bool out_of_touch_ = false;
};

}  // namespace shakedown
