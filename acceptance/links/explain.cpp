#include "acceptance/links/explain.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "acceptance/links/survey.hpp"

namespace shakedown {
namespace {

using Group = Survey::Group;

Group both(Group first, const Group& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Larger parts are tried first. The links of a node that is blamed are then taken out. Those of a switch stay, with its
// share of their cost removed, so that a further fault behind it can still be seen.
class Explainer : Survey {
 public:
  using Survey::Survey;

  std::vector<Explanation> run() && {
    note_crossing();
    blame_fabric();
    blame_uplinks();
    blame_islands();
    blame_nodes(false);
    if (!found_.empty()) blame_nodes(true);
    blame_routes();
    blame_damaging_nodes();
    blame_pairs();
    return std::move(found_);
  }

 private:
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
    explanation.beyond_gap = explanation.culprit != Culprit::fabric && state_[explanation.example].excess > set_.gap;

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

  void discount(Explanation explanation, const std::vector<Group>& groups) {
    const Group all = std::accumulate(groups.begin(), groups.end(), Group(), both);
    explanation.measured = all.size();
    add(std::move(explanation), bad_among(all));
    for (const Group& group : groups) {
      const double level = excess_of(group);
      for (const std::uint32_t index : group) {
        State& state = state_[index];
        state.shift += level;
        state.excess -= level;
        state.missed = links_[index].broken() && level < kDamagedCost;
        state.taken = level >= kDamagedCost;
      }
    }
  }

  void note_crossing() {
    if (!set_.matrix || set_.metric->better != Better::higher || usual_[0] - usual_[1] <= set_.gap) return;
    add({.culprit = Culprit::crossing}, all_that([&](std::uint32_t index) { return !is_local(links_[index]); }));
    found_.back().usual = usual_[1];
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
      discount({.culprit = whole ? Culprit::whole_switch : Culprit::uplink, .first = leaf.number}, sides);
    }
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

  // Two slow nodes would be slow with each other too. Those that are not share something else.
  void blame_islands() {
    if (!set_.matrix) return;
    std::vector<double> level(out_.size());  // 0 unless the node looks slow
    for (std::uint32_t node = 0; node < out_.size(); ++node)
      if (const auto fault = switch_of(node) == kNoIndex ? fault_of(node, false) : std::nullopt;
          fault && fault->first == Culprit::node)
        level[node] = excess_of(fault->second);
    std::vector<bool> seen(out_.size());
    for (std::uint32_t node = 0; node < out_.size(); ++node) {
      if (level[node] == 0 || seen[node]) continue;
      std::vector members{node};
      seen[node] = true;
      for (std::size_t next = 0; next < members.size(); ++next)
        for (const std::uint32_t index : out_[members[next]])
          if (const std::uint32_t to = links_[index].to;
              level[to] > 0 && !seen[to] && state_[index].excess < std::min(level[members[next]], level[to]) / 3) {
            seen[to] = true;
            members.push_back(to);
          }
      if (members.size() < 2) continue;
      std::ranges::sort(members);
      const Group ways = all_that([&](std::uint32_t index) {
        return std::ranges::binary_search(members, links_[index].from) !=
               std::ranges::binary_search(members, links_[index].to);
      });
      if (is_bad(ways)) discount({.culprit = Culprit::island, .members = members}, {ways});
    }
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
    case Culprit::island:
      return std::ranges::binary_search(fault.members, link.from) != std::ranges::binary_search(fault.members, link.to);
    case Culprit::route:
      return std::minmax(fault.first, fault.second) == std::minmax(from, to);
    case Culprit::pair:
      return std::minmax(fault.first, fault.second) == std::minmax(link.from, link.to);
    default:
      return false;
  }
}

}  // namespace shakedown
