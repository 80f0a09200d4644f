#include "reports/history/trend_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/history/course.hpp"
#include "acceptance/wording.hpp"
#include "reports/summary.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

std::string day_of_run(const Trend& trend, int run) { return day_of(trend.history->runs[run].time); }

std::string status_of(const Effect& effect) {
  if (effect.direction() != Direction::worse) return effect.direction() == Direction::better ? "improvement" : "change";
  return std::array{"regression", "recovered", "replaced", "superseded"}.at(static_cast<std::size_t>(effect.state()));
}

std::string who_of(const Trend& trend, const Change& change) {
  const bool fleet = change.main().reach == Reach::fleet;
  std::string who = some_hosts(change.nodes);
  if (fleet && change.nodes.front() != kClusterNode)
    who = trend.narrowed ? who + ", with the whole fleet"
                         : fmt::format("whole fleet ({})", counted(change.nodes.size(), "node"));
  if (change.is_standing_regression() && change.standing.size() < change.nodes.size())
    who += ", still on " + some_hosts(change.standing);
  return who;
}

std::string describe(const Coincidence& fact, const Change& change) {
  std::string text = fact.key;
  if (!fact.after.empty())
    text += fmt::format(" {} to {}", describe_fact(fact.key, fact.before), describe_fact(fact.key, fact.after));
  if (fact.replaced) text += " (replaced)";
  return fact.nodes.size() == change.nodes.size() ? text : text + " on " + some_hosts(fact.nodes);
}

Notice notice_of(const Trend& trend, const Lapse& lapse) {
  const Mishap& mishap = lapse.example;
  Notice notice{Verdict::pass, "earlier", some_hosts(lapse.nodes),
                fmt::format("{} in {} on {}{}", outcome_words(mishap.outcome), some_of(lapse.metrics),
                            day_of_run(trend, mishap.run), mishap.detail.empty() ? "" : ": " + mishap.detail)};
  if (!mishap.standing) return notice;
  notice.tone = mishap.fails ? Verdict::fail : Verdict::incomplete;
  notice.word = mishap.fails ? "failed" : "unmeasured";
  return notice;
}

// The same nodes often drop in many figures at once.
void add_suspicions(std::vector<Notice>& notices, const Trend& trend, bool deciding) {
  std::set<std::pair<int, std::vector<std::string>>> told;
  for (const Suspicion& suspicion : trend.suspicions)
    if (suspicion.decides == deciding && told.emplace(suspicion.lurch.began, suspicion.nodes).second)
      notices.push_back(
          {deciding ? Verdict::incomplete : Verdict::pass, "unconfirmed",
           suspicion.fleet ? "whole fleet" : some_hosts(suspicion.nodes),
           fmt::format("{} {} since {}; too few runs to tell if it lasts", label_of(trend, *suspicion.curve),
                       signed_share(suspicion.lurch.size), day_of_run(trend, suspicion.lurch.began))});
}

// A repair that came with the new line cannot be seen, so the reader needs a way out.
void add_carried(std::vector<Notice>& notices, const Trend& trend) {
  for (const Change& change : trend.changes)
    if (const Curve& curve = *change.main().curve; change.is_standing_regression() && curve.successor)
      notices.push_back(
          {Verdict::pass, "carried", who_of(trend, change),
           fmt::format("nothing shows that the loss of {} ended with its line; if it did, give --since {}",
                       curve.key->metric, day_of_run(trend, trend.curves[*curve.successor].fleet.front().run))});
}

std::size_t lapsed_nodes(const Trend& trend, bool failed) {
  std::set<std::string_view> nodes;
  for (const Lapse& lapse : trend.lapses)
    if (lapse.example.standing && lapse.example.fails == failed) nodes.insert(lapse.nodes.begin(), lapse.nodes.end());
  return nodes.size();
}

}  // namespace

std::string signed_share(double size) {
  const double share = std::expm1(size);
  return std::abs(share) < 5e-4 ? "0.0%" : fmt::format("{:+.1f}%", 100 * share);
}

std::string verdict_word(const Trend& trend) {
  return std::ranges::any_of(trend.changes, &Change::is_standing_regression) ? "REGRESSION" : capitals(trend.verdict);
}

std::string headline_of(const Trend& trend) {
  std::set<std::string_view> nodes;
  std::size_t regressions = 0;
  for (const Change& change : trend.changes) {
    if (!change.is_standing_regression()) continue;
    ++regressions;
    nodes.insert(change.standing.begin(), change.standing.end());
  }
  nodes.erase(kClusterNode);
  std::vector<std::string> clauses{trend.lines == 0 ? "Nothing was measured" : "No regression stands"};
  if (trend.lines > 0 && trend.short_lines == trend.lines) clauses[0] = "Too few runs to find a regression";
  if (regressions > 0)
    clauses[0] = fmt::format("{} stand{}{}", counted(regressions, "regression"), regressions == 1 ? "s" : "",
                             nodes.empty() ? "" : ", on " + counted(nodes.size(), "node"));
  if (const std::size_t failed = lapsed_nodes(trend, true))
    clauses.push_back(counted(failed, "node") + " failed when last tested");
  if (const std::size_t unmeasured = lapsed_nodes(trend, false))
    clauses.push_back(counted(unmeasured, "node") + " could not be measured");
  if (!trend.suspicions.empty()) clauses.emplace_back("a drop is not yet confirmed");
  if (!trend.skipped.empty()) clauses.push_back(counted(trend.skipped.size(), "run") + " could not be read");
  return joined(clauses, "; ") + ".";
}

std::string caveat_of(const Trend& trend) {
  if (trend.short_lines == 0) return "";
  return fmt::format("{} fewer than the {} runs that it takes to establish a change.",
                     trend.short_lines == trend.lines
                         ? "Every line has"
                         : fmt::format("{} of {} lines {}", grouped(trend.short_lines), grouped(trend.lines),
                                       trend.short_lines == 1 ? "has" : "have"),
                     2 * kLeastLevel);
}

std::string span_of(const Trend& trend) {
  const std::string first = day_of(trend.history->runs.front().time);
  const std::string last = day_of(trend.history->runs.back().time);
  return fmt::format("{}, {}", counted(trend.history->runs.size(), "run"),
                     first == last ? first : first + " to " + last);
}

std::vector<std::string> nodes_of(const Trend& trend) {
  std::vector<std::string> names;
  for (NodeId node = 0; node < trend.concerned.size(); ++node)
    if (const std::string& name = trend.history->nodes[node].name;
        trend.concerned[node] && name != kClusterNode && name != kSchedulerNode)
      names.push_back(name);
  return names;
}

std::string label_of(const Trend& trend, const Curve& curve) {
  std::vector<const FigureKey*> others;
  bool classes = false;
  for (const Curve& other : trend.curves) {
    const bool overlap =
        other.fleet.front().run <= curve.fleet.back().run && curve.fleet.front().run <= other.fleet.back().run;
    if (overlap || (!other.successor && !curve.successor)) others.push_back(other.key);
    classes = classes || (other.key == curve.key && &other != &curve);
  }
  return name_among(*curve.key, others) + (classes ? ", class " + curve.node_class : "");
}

std::vector<const Curve*> current_curves(const Trend& trend) {
  constexpr int kMostAlike = 4;
  std::map<std::pair<std::string_view, std::string_view>, int> shown;
  std::vector<const Curve*> curves;
  for (const Curve& curve : trend.curves)
    if (!curve.successor && std::ranges::any_of(curve.nodes, [&](NodeId node) { return trend.concerned[node]; }))
      curves.push_back(&curve);
  // Of many parts, sizes or old plans, the freshest are kept.
  std::vector<const Curve*> freshest = curves;
  std::ranges::sort(freshest, {}, [](const Curve* curve) { return std::pair(-curve->fleet.back().run, curve); });
  for (const Curve* curve : freshest)
    if (++shown[{curve->key->metric, curve->node_class}] > kMostAlike) std::erase(curves, curve);
  return curves;
}

const RatingCurve* current_rating(const Trend& trend) {
  const auto latest = std::ranges::max_element(trend.ratings, {}, [](const RatingCurve& rating) {
    return std::pair(rating.points.back().run, !rating.dwf->likeness.contains("device"));
  });
  return latest == trend.ratings.end() ? nullptr : &*latest;
}

ChangeWords words_of(const Trend& trend, const Change& change) {
  const Effect& main = change.main();
  const Move& move = main.move;
  const std::string& unit = main.curve->metric->unit;
  ChangeWords words{
      .status = status_of(main),
      .who = who_of(trend, change),
      .figure = label_of(trend, *main.curve),
      .size = signed_share(move.size),
      .levels = format_quantity(move.before, unit) + " to " + format_quantity(move.before * std::exp(move.size), unit),
      .when = "step on " + day_of_run(trend, move.began)};
  if (move.is_drift())
    words.when = fmt::format("drift from {} to {}", day_of_run(trend, move.began), day_of_run(trend, move.reached));
  std::vector<std::string> others;
  for (const Effect& effect : std::span(change.effects).subspan(1))
    others.push_back(label_of(trend, *effect.curve) + " " + signed_share(effect.move.size));
  if (!others.empty()) words.also = "also " + some_of(others);
  for (const Coincidence& fact : change.inventory) words.inventory.push_back(describe(fact, change));
  return words;
}

std::vector<Notice> notices_of(const Trend& trend) {
  std::vector<Notice> notices;
  add_skipped(notices, trend.skipped);
  for (const Lapse& lapse : trend.lapses)
    if (lapse.example.standing) notices.push_back(notice_of(trend, lapse));
  add_suspicions(notices, trend, true);
  add_carried(notices, trend);
  add_suspicions(notices, trend, false);
  for (const Untested& untested : trend.untested)
    notices.push_back({Verdict::pass, "untested", some_hosts(untested.nodes),
                       untested.run ? "last measured on " + day_of_run(trend, *untested.run) : "never measured"});
  for (const Break& broken : trend.breaks)
    notices.push_back({Verdict::pass, "new line", some_of(broken.metrics),
                       fmt::format("from {} the work is different, and is not compared: {}",
                                   day_of_run(trend, broken.run), describe_differences(broken.differences, "to"))});
  for (const Lapse& lapse : trend.lapses)
    if (!lapse.example.standing) notices.push_back(notice_of(trend, lapse));
  return notices;
}

}  // namespace shakedown::history
