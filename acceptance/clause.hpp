#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "acceptance/docket.hpp"

namespace shakedown {

// The tally of one criterion while it is being kept: how each node stands, and who is charged for what.
class Clause {
 public:
  // In rising order of gravity. A node has the gravest that it was given.
  enum class State : std::uint8_t { unseen, met, waived, unknown, missed };

  Clause(Docket& docket, const Criterion& criterion);

  // Whether the node is selected and the criterion is about it.
  bool is_owed_by(std::size_t node) const;
  void mark(std::size_t node, State state) { states_[node] = std::max(states_[node], state); }

  // Keeps the value if it has the least margin so far.
  void consider(double value, const std::function<std::string()>& place, std::optional<std::size_t> figure = {});

  void count_met(std::size_t node);
  // Counts a miss, or a waiver for it. Returns whether it stands.
  bool count_missed(std::size_t node, const Charge& charge);
  // The node lacks what the criterion is about.
  void count_unmeasured(std::size_t node, const Finding& finding);

  // Once all is counted: whether too few nodes have met it, whatever becomes of those that are unknown.
  bool is_lost() const;
  // Adds the finding for a miss: one that fails if the criterion is required and `lost`, or else a remark.
  const Waiver* charge(std::size_t node, const Charge& charge, bool lost, const std::function<Finding()>& word);
  // Holds a value of the whole cluster to the limits. `about` has its name for a message.
  void hold_whole(double value, const Finding& about);

  CriterionVerdict conclude() &&;

  CriterionVerdict tally;

 private:
  std::size_t count(State state) const;
  std::size_t needed() const;

  Docket& docket_;
  const Criterion& criterion_;
  std::vector<State> states_;  // by node
  std::function<std::string()> place_;
};

}  // namespace shakedown
