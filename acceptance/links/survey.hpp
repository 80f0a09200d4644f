#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "acceptance/links/link_set.hpp"

namespace shakedown {

// How each link of a set stands against the usual one, and whether a group of them is bad. What it is given must
// outlive it.
class Survey {
 public:
  using Group = std::vector<std::uint32_t>;  // indices into LinkSet::links

  Survey(const LinkSet& set, const Wiring& wiring);

 protected:
  static constexpr double kDamagedCost = 100;  // beyond any slowness

  struct State {
    double excess = 0;  // over `usual` and `shift`
    double usual = 0;
    double shift = 0;  // what a switch accounts for
    bool missed = false;
    bool taken = false;  // by an explanation
  };

  std::uint32_t switch_of(std::uint32_t node) const { return wiring_.switch_of[node]; }
  bool is_local(const MeasuredLink& link) const {
    return switch_of(link.from) != kNoIndex && switch_of(link.from) == switch_of(link.to);
  }

  template <class Test>
  Group all_that(Test test) const {
    Group group;
    for (std::uint32_t index = 0; index < links_.size(); ++index)
      if (!state_[index].taken && test(index)) group.push_back(index);
    return group;
  }

  // The median node's median, of the values that are not NaN. A plain median would fail in a cluster of four, where one
  // bad node spoils half of the links.
  std::optional<double> typical(const std::function<double(std::uint32_t)>& value_of) const;
  // Ways within a switch are shorter than the others, so each kind has its own usual latency. For bandwidth that may
  // only raise the standard: a bad node on a switch of its own must not set one.
  void find_usual();
  double excess_of(const Group& group, double share = 0.5) const;
  std::size_t pairs_in(const Group& group) const;
  // Whether the group as a whole is bad: its median stands out by five standard errors, and either matters by itself
  // or comes with many missed limits.
  bool is_bad(const Group& group) const;
  // A few bad nodes on a switch do not make it bad.
  bool is_bad_throughout(const Group& group) const;
  Group bad_among(Group group) const;
  Group remaining(Group group, bool clear_of_switches = false) const;

  const LinkSet& set_;
  const std::vector<MeasuredLink>& links_;
  const Wiring& wiring_;
  std::vector<Group> out_;  // by node
  std::vector<Group> in_;
  std::vector<State> state_;       // by link
  double noise_ = 0;               // the standard deviation of a healthy link's cost
  std::array<double, 2> usual_{};  // the cost between switches, and within one
};

}  // namespace shakedown
