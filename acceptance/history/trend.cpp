#include "acceptance/history/trend.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/history/solver_rates.hpp"
#include "store/inventory_facts.hpp"

namespace shakedown::history {
namespace {

using Names = std::vector<std::string>;

// Of the values of a healthy node, this many may be far too low.
constexpr double kStrayShare = 0.01;
// The charges for a shift allow for chance among this many lines.
constexpr double kUsualLines = 200;

Names names_of(const History& history, const std::set<NodeId>& nodes) {
  Names names;
  for (const NodeId node : nodes) names.push_back(history.nodes[node].name);
  std::ranges::sort(names);
  return names;
}

std::vector<bool> concerned_nodes(const History& history, const TrendRules& rules) {
  const std::set<std::string_view> asked(rules.nodes.begin(), rules.nodes.end());
  const std::set<std::string_view> excluded(rules.excluded.begin(), rules.excluded.end());
  std::vector<bool> concerned;
  concerned.reserve(history.nodes.size());
  for (const NodeHistory& node : history.nodes)
    concerned.push_back((asked.empty() || asked.contains(node.name)) && !excluded.contains(node.name));
  return concerned;
}

std::vector<Coincidence> coincidences(const History& history, const Change& change) {
  std::map<std::tuple<std::string, std::string, std::string>, std::set<NodeId>> found;
  for (const Effect& effect : change.effects)
    for (const Member& member : effect.members)
      for (const FactChange& fact : history.nodes[member.node].past.changes) {
        if (fact.run < member.move.earliest || fact.earliest > member.move.latest) continue;
        const bool each_its_own = change.nodes.size() > 1 && kind_of_fact(fact.key) == FactKind::identity;
        found[{fact.key, each_its_own ? "" : fact.before, each_its_own ? "" : fact.after}].insert(member.node);
      }
  std::vector<Coincidence> result;
  for (const auto& [fact, nodes] : found) {
    const auto& [key, before, after] = fact;
    // In a large fleet some node is always being repaired, which explains nothing about the others.
    if (10 * nodes.size() >= change.nodes.size())
      result.push_back({key, before, after, kind_of_fact(key) == FactKind::identity, names_of(history, nodes)});
  }
  std::ranges::sort(result, {}, [](const Coincidence& fact) {
    return std::tuple(-std::ssize(fact.nodes), fact.key, fact.before, fact.after);
  });
  return result;
}

// Effects on the same nodes, at the same time and in the same direction, are one change.
std::vector<Change> changes_of(const History& history, std::vector<Effect> effects) {
  std::ranges::sort(effects, {}, [](const Effect& effect) {
    return std::tuple(effect.direction() != Direction::worse || effect.state() != State::standing,
                      prominence(effect.curve->key->metric), -std::abs(effect.move.size), effect.curve,
                      effect.move.began, effect.members.front().node);
  });
  std::vector<Change> changes;
  std::map<std::pair<Direction, std::vector<NodeId>>, std::vector<std::size_t>> by_nodes;
  for (Effect& effect : effects) {
    std::vector<NodeId> nodes;
    if (effect.reach != Reach::fleet)
      for (const Member& member : effect.members) nodes.push_back(member.node);
    std::vector<std::size_t>& candidates = by_nodes[{effect.direction(), nodes}];
    const auto same = std::ranges::find_if(candidates, [&](std::size_t index) {
      const Effect& main = changes[index].main();
      return main.move.earliest <= effect.move.latest + 1 && effect.move.earliest <= main.move.latest + 1 &&
             std::ranges::count(changes[index].effects, effect.curve, &Effect::curve) == 0;
    });
    const std::size_t index = same == candidates.end() ? candidates.emplace_back(changes.size()) : *same;
    changes.resize(std::max(changes.size(), index + 1));
    changes[index].effects.push_back(std::move(effect));
  }

  for (Change& change : changes) {
    std::set<NodeId> nodes;
    std::set<NodeId> standing;
    for (const Effect& effect : change.effects)
      for (const Member& member : effect.members) {
        nodes.insert(member.node);
        if (member.state == State::standing) standing.insert(member.node);
      }
    change.nodes = names_of(history, nodes);
    change.standing = names_of(history, standing);
    change.inventory = coincidences(history, change);
  }
  std::ranges::sort(changes, {}, [](const Change& change) {
    const Effect& main = change.main();
    const bool regression = change.is_standing_regression();
    return std::tuple(!regression, regression ? -std::ssize(change.standing) : -main.move.began,
                      -std::abs(main.move.size), change.nodes.front(), main.curve);
  });
  return changes;
}

bool is_stale(const History& history, int run, const TrendRules& rules) {
  return history.runs.back().time - history.runs[run].time > rules.untested_after;
}

// A bound on the chance that stray runs drop so many of a curve's lines, each for so many runs in a row.
double chance_of_strays(const Curve& curve, int lines, int runs) {
  const double expected = static_cast<double>(curve.nodes.size()) * std::pow(kStrayShare, runs);
  double logarithm = 0;
  for (int line = 1; line <= lines; ++line) logarithm += std::log(expected / line);
  return std::exp(logarithm);
}

// A figure that is no longer measured could never clear one.
void add_suspicions(Trend& trend, const Curve& curve, const FleetCourse& course, const TrendRules& rules) {
  if (curve.successor || is_stale(*trend.history, curve.fleet.back().run, rules)) return;
  const auto worse = [&](const Lurch& lurch) { return direction_of(*curve.metric, lurch.size) == Direction::worse; };
  std::map<int, int> dropped;  // lines, by their low runs in a row
  for (const LineCourse& line : course.lines)
    if (line.lurch && worse(*line.lurch)) ++dropped[line.lurch->runs];
  // One more run settles the matter for a line with a past. A short one is given less benefit of the doubt.
  const auto decides = [&](const LineCourse& line, int runs) {
    const double chance = static_cast<double>(trend.curves.size()) * chance_of_strays(curve, dropped[runs], runs);
    return line.long_enough ? dropped[runs] > 1 && chance < 0.01 : chance < 0.5;
  };

  std::set<NodeId> all;
  std::map<int, Suspicion> by_onset;
  for (std::size_t i = 0; i < curve.nodes.size(); ++i) {
    if (!trend.concerned[curve.nodes[i]]) continue;
    if (course.lurch && curve.lines[i]->back().run >= course.lurch->began) all.insert(curve.nodes[i]);
    if (const std::optional<Lurch>& lurch = course.lines[i].lurch; lurch && worse(*lurch)) {
      Suspicion& group = by_onset.try_emplace(lurch->began, Suspicion{&curve}).first->second;
      if (std::abs(lurch->size) > std::abs(group.lurch.size)) group.lurch = *lurch;
      group.nodes.push_back(trend.history->nodes[curve.nodes[i]].name);
      group.decides = group.decides || decides(course.lines[i], lurch->runs);
    }
  }
  if (course.lurch && worse(*course.lurch) && !all.empty())
    trend.suspicions.push_back({&curve, *course.lurch, true, names_of(*trend.history, all), true});
  for (auto& [began, group] : by_onset) {
    std::ranges::sort(group.nodes);
    trend.suspicions.push_back(std::move(group));
  }
}

// The more lines there are, the further the unluckiest of them wanders. So a loss of one node alone must explain more.
void demote_doubtful_regressions(Trend& trend) {
  double lines = 0;
  for (const Curve& curve : trend.curves) lines += static_cast<double>(curve.nodes.size());
  const double enough = 2 * std::log(std::max(1.0, lines / kUsualLines));
  const auto doubtful = [&](const Effect& effect) {
    const Move& move = effect.members.front().move;
    return effect.reach == Reach::node && move.together < 0 && move.surplus < enough;
  };
  std::erase_if(trend.changes, [&](const Change& change) {
    if (!change.is_standing_regression() || !std::ranges::all_of(change.effects, doubtful)) return false;
    const Effect& main = change.main();
    trend.suspicions.push_back({main.curve, {main.move.began, main.move.size}, false, change.nodes});
    return true;
  });
}

std::vector<Lapse> lapses_of(const Trend& trend) {
  using Kind = std::tuple<bool, bool, int, Outcome>;  // in the order of the report
  std::map<std::pair<Kind, NodeId>, Lapse> by_node;
  for (const Mishap& mishap : trend.history->mishaps)
    if (trend.concerned[mishap.node] && (mishap.standing || mishap.outcome == Outcome::wrong_answer))
      by_node.try_emplace({{!mishap.standing, !mishap.fails, -mishap.run, mishap.outcome}, mishap.node}, Lapse{mishap})
          .first->second.metrics.push_back(mishap.metric);
  std::map<std::pair<Kind, Names>, Lapse> by_metrics;
  for (const auto& [key, lapse] : by_node)
    by_metrics.try_emplace({key.first, lapse.metrics}, lapse)
        .first->second.nodes.push_back(trend.history->nodes[key.second].name);
  std::vector<Lapse> lapses;
  lapses.reserve(by_metrics.size());
  for (auto& [key, lapse] : by_metrics) lapses.push_back(std::move(lapse));
  return lapses;
}

std::vector<Untested> untested_of(const Trend& trend, const TrendRules& rules) {
  const History& history = *trend.history;
  std::vector<std::optional<int>> last(history.nodes.size());
  for (const Curve& curve : trend.curves)
    for (std::size_t i = 0; i < curve.nodes.size(); ++i)
      last[curve.nodes[i]] = std::max<std::optional<int>>(last[curve.nodes[i]], curve.lines[i]->back().run);
  std::set<std::string> never(rules.nodes.begin(), rules.nodes.end());
  std::map<std::optional<int>, Names> by_run;
  for (NodeId node = 0; node < last.size(); ++node) {
    const std::string& name = history.nodes[node].name;
    never.erase(name);
    const std::optional<int> run = last[node];
    if (trend.concerned[node] && name != kClusterNode && name != kSchedulerNode &&
        (!run || is_stale(history, *run, rules)))
      by_run[run].push_back(name);
  }
  for (const std::string& name : rules.excluded) never.erase(name);
  for (const std::string& name : never) by_run[std::nullopt].push_back(name);
  std::vector<Untested> untested;
  untested.reserve(by_run.size());
  for (auto& [run, nodes] : by_run) untested.push_back({run, std::move(nodes)});
  return untested;
}

Verdict verdict_of(const Trend& trend) {
  const bool whole =
      trend.lines > 0 && trend.skipped.empty() && std::ranges::none_of(trend.suspicions, &Suspicion::decides);
  Verdict verdict = whole ? Verdict::pass : Verdict::incomplete;
  for (const Lapse& lapse : trend.lapses)
    if (lapse.example.standing) verdict = std::max(verdict, lapse.example.fails ? Verdict::fail : Verdict::incomplete);
  return std::ranges::any_of(trend.changes, &Change::is_standing_regression) ? Verdict::fail : verdict;
}

}  // namespace

Trend find_trend(const History& history, const TrendRules& rules, std::vector<Skipped> skipped) {
  Trend trend;
  trend.history = &history;
  trend.concerned = concerned_nodes(history, rules);
  trend.narrowed = !rules.nodes.empty();
  trend.curves = curves_of(history);
  trend.ratings = ratings_of(history, rules.untested_after);
  trend.breaks = breaks_of(trend.curves);
  trend.skipped = std::move(skipped);

  const auto least_of = [&](const Curve& curve) {
    return std::log1p(rules.least_change.value_or(std::max(0.01, curve.metric->least_gap / 2)));
  };
  std::vector<FleetCourse> courses;
  courses.reserve(trend.curves.size());
  for (const Curve& curve : trend.curves) courses.push_back(fit_fleet(curve.lines, least_of(curve)));

  std::vector<Effect> effects;
  for (std::size_t index = 0; index < courses.size(); ++index) {
    const Curve& curve = trend.curves[index];
    const FleetCourse& course = courses[index];
    for (Effect& effect : effects_of(history, trend.curves, courses, index, least_of(curve))) {
      std::erase_if(effect.members, [&](const Member& member) { return !trend.concerned[member.node]; });
      if (!effect.members.empty()) effects.push_back(std::move(effect));
    }
    add_suspicions(trend, curve, course, rules);
    for (std::size_t i = 0; i < curve.nodes.size(); ++i) {
      if (!trend.concerned[curve.nodes[i]]) continue;
      ++trend.lines;
      if (!course.lines[i].long_enough) ++trend.short_lines;
    }
  }
  trend.changes = changes_of(history, std::move(effects));
  demote_doubtful_regressions(trend);
  trend.lapses = lapses_of(trend);
  trend.untested = untested_of(trend, rules);
  trend.verdict = verdict_of(trend);
  return trend;
}

}  // namespace shakedown::history
