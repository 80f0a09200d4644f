#include "acceptance/history/effects.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "store/statistics.hpp"

namespace shakedown::history {
namespace {

constexpr std::size_t kLeastGroup = 3;
constexpr std::size_t kLagRuns = 5;
constexpr double kFleetShare = 0.8;

// How far the node's last few values before run `end` lie from its class's, in the worse direction. Empty if it had too
// few peers to tell.
std::optional<double> lag_of(const Curve& curve, NodeId node, int end = std::numeric_limits<int>::max()) {
  const Line& line = *curve.line_of(node);
  std::vector<double> ratios;
  for (auto point = std::ranges::lower_bound(line, end, {}, &Point::run);
       point != line.begin() && ratios.size() < kLagRuns;) {
    --point;
    // A node that was tested by itself is held against the last run of its class before that.
    const auto fleet = std::find_if(
        std::make_reverse_iterator(std::ranges::upper_bound(curve.fleet, point->run, {}, &FleetPoint::run)),
        curve.fleet.rend(), [](const FleetPoint& run) { return run.nodes >= int{kLeastGroup}; });
    if (fleet == curve.fleet.rend()) break;
    ratios.push_back(point->value / fleet->median);
  }
  if (ratios.empty()) return std::nullopt;
  return std::log(median(ratios)) * (curve.metric->better == Better::lower ? 1 : -1);
}

State state_of(const History& history, std::span<const Curve> curves, std::span<const FleetCourse> courses,
               std::size_t index, const Member& member, double least) {
  const Move& move = member.move;
  if (move.undone) return State::undone;
  const bool own = move.together < 0;
  const Curve& curve = curves[index];
  const Curve* latest = &curve;
  std::vector<Move> since{move};  // on this line and on those that took over from it
  for (std::optional<std::size_t> next = index; next; next = curves[*next].successor) {
    const std::vector<NodeId>& nodes = curves[*next].nodes;
    const auto node = std::ranges::lower_bound(nodes, member.node);
    if (node == nodes.end() || *node != member.node) continue;
    latest = &curves[*next];
    for (const Move& later : courses[*next].lines[node - nodes.begin()].moves)
      if (later.began > move.began) since.push_back(later);
  }
  const std::optional<double> lag = lag_of(*latest, member.node);

  // New hardware answers to its peers. Without any, only the very move that the replacement made is put down to it.
  const bool replaced = std::ranges::any_of(history.nodes[member.node].past.changes, [&](const FactChange& change) {
    return change.replaced && change.run >= move.earliest && (change.earliest <= move.latest || (lag && own));
  });
  if (replaced && lag.value_or(0) < 2 * least) return State::replaced;
  // The nodes that went on to the new line answer for what the fleet did.
  if (latest == &curve) return curve.successor && !own ? State::superseded : State::standing;
  if (is_undone(since, least)) return State::undone;
  // Across a break, what can still be compared is the node's place among its peers. That clears only a loss of it.
  const std::optional<double> earlier = lag_of(curve, member.node, move.earliest);
  const std::optional<double> later = lag_of(curve, member.node);
  if (!own || !lag || !earlier || !later) return State::standing;
  const bool lost_place = std::abs(*later - *earlier) >= std::abs(move.size) / 2;
  return lost_place && *lag - *earlier < least ? State::superseded : State::standing;
}

Move typical_of(const std::vector<Member>& members) {
  const auto middle = [&](auto Move::* field) {
    std::vector<double> values;
    values.reserve(members.size());
    for (const Member& member : members) values.push_back(member.move.*field);
    return median(values);
  };
  const auto run = [&](int Move::* field) { return static_cast<int>(middle(field)); };
  return {run(&Move::began),  run(&Move::reached),   run(&Move::earliest),
          run(&Move::latest), middle(&Move::before), middle(&Move::size)};
}

bool fits(const Move& move, const Move& group, double least) {
  return move.is_drift() == group.is_drift() && move.earliest <= group.began && group.began <= move.latest &&
         move.size * group.size > 0 && std::abs(move.size - group.size) <= std::max(least, std::abs(group.size) / 3);
}

void absorb(Effect& effect, std::vector<Member>& loose, double least) {
  std::erase_if(loose, [&](const Member& member) {
    if (!fits(member.move, effect.move, least)) return false;
    effect.members.push_back(member);
    return true;
  });
}

// Moves that began together form a group, the largest first.
void gather(std::vector<Effect>& effects, std::vector<Member> loose, std::size_t least_group, double least) {
  for (Effect& effect : effects) absorb(effect, loose, least);
  std::map<std::tuple<int, bool, bool>, std::vector<Member>> by_onset;
  for (const Member& member : loose)
    by_onset[{member.move.began, member.move.is_drift(), member.move.size > 0}].push_back(member);
  std::multimap<std::size_t, Move, std::greater<>> seeds;
  for (const auto& [onset, members] : by_onset) seeds.emplace(members.size(), typical_of(members));
  for (const auto& [count, seed] : seeds) {
    const auto fitting = std::ranges::count_if(
        loose, [&, &move = seed](const Member& member) { return fits(member.move, move, least); });
    if (std::cmp_greater_equal(fitting, least_group)) absorb(effects.emplace_back(Effect{.move = seed}), loose, least);
  }
  for (const Member& member : loose) effects.push_back({.move = member.move, .members = {member}});
}

Reach reach_of(const History& history, const Curve& curve, const Effect& effect) {
  if (effect.members.size() == 1)
    return history.nodes[effect.members.front().node].name == kClusterNode ? Reach::fleet : Reach::node;
  const auto witnesses = std::ranges::count_if(curve.lines, [&](const Line* line) {
    return line->front().run < effect.move.began && line->back().run >= effect.move.reached;
  });
  return static_cast<double>(effect.members.size()) >= kFleetShare * static_cast<double>(witnesses) ? Reach::fleet
                                                                                                    : Reach::group;
}

}  // namespace

std::string_view to_string(Reach reach) {
  return std::array{"node", "group", "fleet"}.at(static_cast<std::size_t>(reach));
}

std::string_view to_string(Direction direction) {
  return std::array{"worse", "better", "neither"}.at(static_cast<std::size_t>(direction));
}

std::string_view to_string(State state) {
  return std::array{"standing", "undone", "replaced", "superseded"}.at(static_cast<std::size_t>(state));
}

Direction direction_of(const Metric& metric, double size) {
  if (metric.better == Better::neither) return Direction::neither;
  return (size > 0) == (metric.better == Better::higher) ? Direction::better : Direction::worse;
}

State Effect::state() const {
  const auto count = [&](State state) { return std::ranges::count(members, state, &Member::state); };
  if (count(State::standing) > 0) return State::standing;
  return std::ranges::max({State::undone, State::replaced, State::superseded}, {}, count);
}

std::vector<Effect> effects_of(const History& history, std::span<const Curve> curves,
                               std::span<const FleetCourse> courses, std::size_t index, double least) {
  const Curve& curve = curves[index];
  std::map<int, std::vector<Member>> together;
  for (std::size_t i = 0; i < curve.nodes.size(); ++i)
    for (const Move& move : courses[index].lines[i].moves) {
      Member& member = together[move.together].emplace_back(Member{curve.nodes[i], move});
      member.state = state_of(history, curves, courses, index, member, least);
    }
  std::vector<Effect> effects;
  for (const auto& [number, members] : together)
    if (number >= 0) effects.push_back({.move = typical_of(members), .members = members});
  gather(effects, together[-1], std::clamp<std::size_t>(curve.nodes.size(), 2, kLeastGroup), least);
  for (Effect& effect : effects) {
    effect.curve = &curve;
    effect.reach = reach_of(history, curve, effect);
    const Move typical = typical_of(effect.members);
    effect.move.before = typical.before;
    effect.move.size = typical.size;
    std::ranges::sort(effect.members, {}, &Member::node);
  }
  return effects;
}

}  // namespace shakedown::history
