#include "acceptance/links/explain.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

namespace shakedown {
namespace {

using Group = std::vector<std::uint32_t>;  // indices into LinkSet::links

constexpr double kDamagedCost = 100;  // beyond any slowness
constexpr double kLeastNoise = 0.005;

// Rounds towards the better side, so that half of the values may be bad.
double quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

Group both(Group first, const Group& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Larger parts are tried first. The links of a node that is blamed are then taken out. Those of a switch stay, with its
// share of their cost removed, so that a further fault behind it can still be seen.
class Explainer {
 public:
  Explainer(const LinkSet& set, const Wiring& wiring)
      : set_(set),
        links_(set.links),
        wiring_(wiring),
        out_(wiring.nodes.size()),
        in_(wiring.nodes.size()),
        state_(links_.size()) {
    for (std::uint32_t index = 0; index < links_.size(); ++index) {
      out_[links_[index].from].push_back(index);
      in_[links_[index].to].push_back(index);
      state_[index].missed = links_[index].missed || links_[index].broken();
    }
  }

  std::vector<Explanation> run() && {
    find_usual();
    blame_fabric();
    blame_uplinks();
    blame_nodes(false);
    if (!found_.empty()) blame_nodes(true);
    blame_routes();
    blame_damaging_nodes();
    blame_pairs();
    return std::move(found_);
  }

 private:
  struct State {
    double excess = 0;  // over `usual` and `shift`
    double usual = 0;
    double shift = 0;  // what a switch accounts for
    bool missed = false;
    bool taken = false;
  };

  std::uint32_t switch_of(std::uint32_t node) const { return wiring_.switch_of[node]; }
  bool is_local(const MeasuredLink& link) const {
    return switch_of(link.from) != kNoIndex && switch_of(link.from) == switch_of(link.to);
  }

  // The median node's median, of the values that are not NaN. A plain median would fail in a cluster of four, where one
  // bad node spoils half of the links.
  template <class Value>
  std::optional<double> typical(Value value_of) const {
    std::vector<double> all(links_.size());
    for (std::uint32_t index = 0; index < all.size(); ++index) all[index] = value_of(index);
    std::vector<double> medians;
    std::vector<double> values;
    for (std::size_t node = 0; node < out_.size(); ++node) {
      values.clear();
      for (const Group* side : {&out_[node], &in_[node]})
        for (const std::uint32_t index : *side)
          if (!std::isnan(all[index])) values.push_back(all[index]);
      if (!values.empty()) medians.push_back(quantile(values, 0.5));
    }
    return medians.empty() ? std::nullopt : std::optional(quantile(medians, 0.5));
  }

  // Ways within a switch are shorter than the others, so each kind has its own usual latency. For bandwidth that may
  // only raise the standard: a bad node on a switch of its own must not set one.
  void find_usual() {
    const double overall = typical([&](std::uint32_t index) { return links_[index].cost; }).value_or(0);
    std::array usual{overall, overall};  // far and local
    if (!wiring_.switches.empty()) {
      for (const bool local : {false, true}) {
        const double own = typical([&](std::uint32_t index) {
                             return is_local(links_[index]) == local ? links_[index].cost : std::nan("");
                           }).value_or(overall);
        usual.at(local ? 1 : 0) = set_.metric->better == Better::higher ? std::min(own, overall) : own;
      }
    }
    for (std::size_t index = 0; index < links_.size(); ++index) {
      State& state = state_[index];
      state.usual = usual.at(is_local(links_[index]) ? 1 : 0);
      state.excess = links_[index].broken() ? kDamagedCost : links_[index].cost - state.usual;
    }
    const auto distance = [&](std::uint32_t index) { return std::abs(links_[index].cost - state_[index].usual); };
    noise_ = std::max(kLeastNoise, 1.4826 * typical(distance).value_or(0));
    if (set_.matrix && set_.metric->better == Better::higher && usual[0] - usual[1] > set_.gap) {
      add({.culprit = Culprit::crossing}, all_that([&](std::uint32_t index) { return !is_local(links_[index]); }));
      found_.back().usual = usual[1];
    }
  }

  template <class Test>
  Group all_that(Test test) const {
    Group group;
    for (std::uint32_t index = 0; index < links_.size(); ++index)
      if (!state_[index].taken && test(index)) group.push_back(index);
    return group;
  }

  double excess_of(const Group& group, double share = 0.5) const {
    std::vector<double> values(group.size());
    std::ranges::transform(group, values.begin(), [&](std::uint32_t index) { return state_[index].excess; });
    return quantile(values, share);
  }

  std::size_t pairs_in(const Group& group) const {
    std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (const std::uint32_t index : group) pairs.insert(std::minmax(links_[index].from, links_[index].to));
    return pairs.size();
  }

  // Whether the group as a whole is bad: its median stands out by five standard errors, and either matters by itself
  // or comes with many missed limits.
  bool is_bad(const Group& group) const {
    const double excess = excess_of(group);
    const auto missed = std::ranges::count_if(group, [&](std::uint32_t index) { return state_[index].missed; });
    if (excess <= set_.gap && (missed < 2 || 4 * missed < std::ssize(group))) return false;
    const std::size_t pairs = pairs_in(group);
    return pairs >= 2 && excess > 5 * 1.25 * noise_ / std::sqrt(static_cast<double>(pairs));
  }

  // A few bad nodes on a switch do not make it bad.
  bool is_bad_throughout(const Group& group) const {
    return excess_of(group, 0.25) > excess_of(group) / 2 && is_bad(group);
  }

  Group bad_among(Group group) const {
    const double half = excess_of(group) / 2;
    std::erase_if(group, [&](std::uint32_t index) { return !state_[index].missed && state_[index].excess <= half; });
    return group;
  }

  void add(Explanation explanation, Group bad) {
    std::ranges::sort(bad, {}, [&](std::uint32_t index) { return std::pair(state_[index].excess, index); });
    // The example shows the gravest thing that is wrong, and a retest if there was one.
    const auto weight = [&](std::uint32_t index) {
      return std::tuple(links_[index].broken(), state_[index].missed, links_[index].retested());
    };
    Group examples = bad;
    const auto heaviest = weight(std::ranges::max(bad, {}, weight));
    std::erase_if(examples, [&](std::uint32_t index) { return weight(index) != heaviest; });
    explanation.example = examples[examples.size() / 2];
    explanation.usual = state_[explanation.example].usual;

    std::ptrdiff_t recovered = 0;
    for (const std::uint32_t index : bad)
      if (const State& state = state_[index]; links_[index].retested())
        recovered += !state.missed && links_[index].alone - state.usual - state.shift < state.excess / 2 ? 1 : -1;
    explanation.only_under_load = recovered > 0 && !links_[explanation.example].broken();
    explanation.links = std::move(bad);
    found_.push_back(std::move(explanation));
  }

  void take(Explanation explanation, const Group& group) {
    explanation.measured = group.size();
    add(std::move(explanation), bad_among(group));
    for (const std::uint32_t index : group) state_[index].taken = true;
  }

  void discount(const Group& group) {
    const double level = excess_of(group);
    for (const std::uint32_t index : group) {
      State& state = state_[index];
      state.shift += level;
      state.excess -= level;
      state.missed = links_[index].broken() && level < kDamagedCost;
      state.taken = level >= kDamagedCost;
    }
  }

  void blame_fabric() {
    if (set_.pairs < 2 || std::ranges::none_of(state_, &State::missed)) return;
    if (typical([&](std::uint32_t index) { return state_[index].missed ? 1.0 : 0.0; }) != 1.0) return;
    const Group bad = all_that([&](std::uint32_t index) { return state_[index].missed; });
    add({.culprit = Culprit::fabric, .measured = links_.size()}, bad);
    for (const std::uint32_t index : bad) {
      state_[index].missed = false;
      state_[index].taken = links_[index].broken();
    }
  }

  struct Leaf {
    std::uint32_t number = 0;
    std::size_t nodes = 0;
    std::array<Group, 2> uplinks;  // out and in
    Group inside;
  };

  std::vector<Leaf> leaves() const {
    std::vector<Leaf> all(wiring_.switches.size());
    for (std::uint32_t node = 0; node < out_.size(); ++node) {
      if (switch_of(node) == kNoIndex || (out_[node].empty() && in_[node].empty())) continue;
      Leaf& leaf = all[switch_of(node)];
      leaf.number = switch_of(node);
      ++leaf.nodes;
      for (const std::uint32_t index : out_[node])
        (is_local(links_[index]) ? leaf.inside : leaf.uplinks[0]).push_back(index);
      for (const std::uint32_t index : in_[node])
        if (!is_local(links_[index])) leaf.uplinks[1].push_back(index);
    }
    std::ranges::sort(all, {}, [](const Leaf& leaf) { return std::pair(leaf.nodes, leaf.number); });
    return all;
  }

  // The smaller switches come first: of two, both have the same uplinks.
  void blame_uplinks() {
    if (!set_.matrix) return;
    const auto nodes = static_cast<std::size_t>(std::ranges::count_if(out_, std::not_fn(&Group::empty)));
    for (const Leaf& leaf : leaves()) {
      // With one node on either side, that node is the smaller explanation.
      if (leaf.nodes < 2 || leaf.nodes + 2 > nodes) continue;
      std::vector<Group> sides;
      for (const Group& side : leaf.uplinks)
        if (Group open = remaining(side); is_bad_throughout(open)) sides.push_back(std::move(open));
      if (sides.empty()) continue;
      const Group inside = remaining(leaf.inside);
      const bool whole = !inside.empty() && excess_of(inside, 0.25) > excess_of(sides.front()) / 2;
      if (whole) sides.push_back(inside);
      const Group all = std::accumulate(sides.begin(), sides.end(), Group(), both);
      add({.culprit = whole ? Culprit::whole_switch : Culprit::uplink, .first = leaf.number, .measured = all.size()},
          bad_among(all));
      for (const Group& side : sides) discount(side);
    }
  }

  Group remaining(Group group, bool clear_of_switches = false) const {
    std::erase_if(group, [&](std::uint32_t index) {
      return state_[index].taken || (clear_of_switches && state_[index].shift != 0);
    });
    return group;
  }

  std::optional<std::pair<Culprit, Group>> fault_of(std::uint32_t node, bool clear_of_switches) const {
    Group out = remaining(out_[node], clear_of_switches);
    Group in = remaining(in_[node], clear_of_switches);
    if (!set_.matrix) {
      out = both(std::move(out), in);
      return is_bad(out) ? std::optional(std::pair(Culprit::node, out)) : std::nullopt;
    }
    const bool sending = is_bad(out);
    const bool receiving = is_bad(in);
    if (!sending && !receiving) return std::nullopt;
    if ((sending && receiving) || excess_of(sending ? in : out) > excess_of(sending ? out : in) / 2)
      return std::pair(Culprit::node, both(std::move(out), in));
    return sending ? std::pair(Culprit::sending, out) : std::pair(Culprit::receiving, in);
  }

  // The node with the most bad links goes first, and takes them away from its partners. Behind a slow uplink, a slow
  // node may show only on the links that stay clear of it.
  void blame_nodes(bool clear_of_switches) {
    std::vector<std::pair<std::ptrdiff_t, std::uint32_t>> suspects;
    for (std::uint32_t node = 0; node < out_.size(); ++node)
      if (const auto fault = fault_of(node, clear_of_switches))
        suspects.emplace_back(-std::ssize(bad_among(fault->second)), node);
    std::ranges::sort(suspects);
    for (const auto& [rank, node] : suspects)
      if (const auto fault = fault_of(node, clear_of_switches))
        take({.culprit = fault->first, .first = node}, fault->second);
  }

  void blame_routes() {
    if (!set_.matrix || wiring_.switches.empty()) return;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Group> routes;
    for (std::uint32_t index = 0; index < links_.size(); ++index)
      if (const std::pair ends(switch_of(links_[index].from), switch_of(links_[index].to));
          ends.first != kNoIndex && ends.second != kNoIndex && !state_[index].taken && state_[index].shift == 0)
        routes[ends].push_back(index);
    const auto is_bad_route = [&](const Group& group) { return is_bad_throughout(group) && pairs_in(group) >= 3; };
    for (const auto& [ends, links] : routes) {
      Group group = remaining(links);
      if (!is_bad_route(group)) continue;
      if (const auto back = routes.find({ends.second, ends.first});
          ends.first != ends.second && back != routes.end() && is_bad_route(back->second))
        group = both(std::move(group), back->second);
      take({.culprit = Culprit::route, .first = ends.first, .second = ends.second}, group);
    }
  }

  // No healthy link damages data, so a node that does so with two partners need not do it with most.
  void blame_damaging_nodes() {
    const auto damaged_at = [&](std::uint32_t node) {
      Group group = remaining(both(out_[node], in_[node]));
      std::erase_if(group, [&](std::uint32_t index) { return !links_[index].broken(); });
      return group;
    };
    if (std::ranges::none_of(links_, &MeasuredLink::broken)) return;
    std::vector<std::pair<std::ptrdiff_t, std::uint32_t>> suspects;
    suspects.reserve(out_.size());
    for (std::uint32_t node = 0; node < out_.size(); ++node) suspects.emplace_back(-std::ssize(damaged_at(node)), node);
    std::ranges::sort(suspects);
    for (const auto& [rank, node] : suspects) {
      const Group group = damaged_at(node);
      if (pairs_in(group) < 2) continue;
      take({.culprit = Culprit::node, .first = node}, group);
      found_.back().measured = out_[node].size() + in_[node].size();
    }
  }

  // What each node adds to all of its links, though too little to be blamed for.
  std::vector<double> levels(const std::vector<Group>& sides) const {
    std::vector<double> all;
    all.reserve(sides.size());
    for (const Group& side : sides) {
      const Group open = remaining(side);
      all.push_back(open.size() < 3 ? 0 : std::max(0.0, excess_of(open)));
    }
    return all;
  }

  void blame_pairs() {
    const std::vector<double> sending = levels(out_);
    const std::vector<double> receiving = levels(in_);
    // One figure among a million must stand out further than the median of its retests.
    const double once = std::max(set_.gap, noise_ * (6.5 + 60 / static_cast<double>(set_.pairs)));
    const double retested = std::max(set_.gap, 3.5 * std::min(noise_, set_.repeatability));
    Group bad;
    Group unconfirmed;
    Group crowded;
    std::size_t confirmed = 0;
    for (std::uint32_t index = 0; index < links_.size(); ++index) {
      const MeasuredLink& link = links_[index];
      const State& state = state_[index];
      if (state.taken) continue;
      const double level = sending[link.from] + receiving[link.to];
      const bool stands_out = state.shift == 0 && state.excess - level > once;
      if (state.missed || (link.retested() && link.alone - state.usual - state.shift - level > retested)) {
        bad.push_back(index);
        confirmed += link.retested() ? 1 : 0;
      } else if (stands_out) {
        (link.retested() ? crowded : unconfirmed).push_back(index);
      }
    }
    // The worst were retested, so the rest are taken to be like most of those.
    Group& alike = crowded.size() > confirmed ? crowded : bad;
    alike.insert(alike.end(), unconfirmed.begin(), unconfirmed.end());

    std::map<std::pair<std::uint32_t, std::uint32_t>, Group> pairs;
    for (const std::uint32_t index : bad) pairs[std::minmax(links_[index].from, links_[index].to)].push_back(index);
    for (const auto& [ends, group] : pairs) {
      add({.culprit = Culprit::pair, .first = ends.first, .second = ends.second, .measured = 2}, group);
      found_.back().only_under_load = false;
    }
    if (!crowded.empty()) add({.culprit = Culprit::crowding, .measured = links_.size()}, crowded);
  }

  const LinkSet& set_;
  const std::vector<MeasuredLink>& links_;
  const Wiring& wiring_;
  std::vector<Group> out_;  // by node
  std::vector<Group> in_;
  std::vector<State> state_;  // by link
  double noise_ = 0;          // the standard deviation of a healthy link's cost
  std::vector<Explanation> found_;
};

}  // namespace

std::vector<Explanation> explain(const LinkSet& set, const Wiring& wiring) {
  return set.links.empty() ? std::vector<Explanation>() : Explainer(set, wiring).run();
}

bool lies_on(const Explanation& fault, const MeasuredLink& link, const Wiring& wiring) {
  const std::uint32_t from = wiring.switch_of[link.from];
  const std::uint32_t to = wiring.switch_of[link.to];
  switch (fault.culprit) {
    case Culprit::node:
    case Culprit::sending:
    case Culprit::receiving:
      return fault.first == link.from || fault.first == link.to;
    case Culprit::uplink:
      return (fault.first == from) != (fault.first == to);
    case Culprit::whole_switch:
      return fault.first == from || fault.first == to;
    case Culprit::route:
      return std::minmax(fault.first, fault.second) == std::minmax(from, to);
    case Culprit::pair:
      return std::minmax(fault.first, fault.second) == std::minmax(link.from, link.to);
    default:
      return false;
  }
}

}  // namespace shakedown
