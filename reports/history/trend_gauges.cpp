#include <cmath>
#include <map>
#include <set>

#include "acceptance/wording.hpp"
#include "reports/gauges.hpp"
#include "reports/history/trend.hpp"
#include "reports/history/trend_words.hpp"

namespace shakedown::history {
namespace {

void write_nodes(std::ostream& out, const Trend& trend) {
  // A figure may have fallen more than once.
  std::map<std::pair<std::string, const FigureKey*>, double> losses;
  for (const Change& change : trend.changes)
    for (const Effect& effect : change.effects)
      for (const Member& member : effect.members)
        if (effect.direction() == Direction::worse && member.state == State::standing)
          losses[{trend.history->nodes[member.node].name, effect.curve->key}] += member.move.size;
  const Gauges regressions(out, "trend_regression_ratio", "A standing regression, as the new level over the old.");
  for (const auto& [place, size] : losses) {
    const FigureKey& key = *place.second;
    regressions.add(
        {{"node", place.first}, {"metric", key.metric}, {"part", key.part}, {"parameters", describe(key.likeness)}},
        std::exp(size));
  }

  std::set<std::string> failed;
  for (const Lapse& lapse : trend.lapses)
    if (lapse.example.standing && lapse.example.fails) failed.insert(lapse.nodes.begin(), lapse.nodes.end());
  const Gauges failures(out, "trend_node_failed", "1 for a node that failed when it was last tested.");
  for (const std::string& node : failed) failures.add({{"node", node}}, 1);

  const Gauges untested(out, "trend_node_untested", "1 for a node that has gone long untested.");
  for (const Untested& group : trend.untested)
    for (const std::string& node : group.nodes) untested.add({{"node", node}}, 1);
}

}  // namespace

void write_trend_gauges(std::ostream& out, const Trend& trend) {
  Gauges(out, "trend_status", "The exit status of trend: 0 pass, 1 fail, 3 incomplete.")
      .add({}, exit_status(trend.verdict));
  Gauges(out, "trend_latest_run_timestamp_seconds", "When the latest run started.")
      .add({}, trend.history->runs.back().time);
  Gauges(out, "trend_unreadable_runs", "Runs that were skipped.").add({}, static_cast<double>(trend.skipped.size()));
  if (const RatingCurve* rating = current_rating(trend))
    Gauges(out, "trend_rating_flops", "The cluster's rating after the latest run.")
        .add({{"upper_bound", rating->upper_bound ? "true" : "false"}}, rating->points.back().value);
  const Gauges medians(out, "trend_fleet_median", "The median over the nodes in the latest run, in the base unit.");
  for (const Curve& curve : trend.curves)
    if (!curve.successor)
      medians.add({{"metric", curve.key->metric},
                   {"part", curve.key->part},
                   {"parameters", describe(curve.key->likeness)},
                   {"class", curve.node_class},
                   {"unit", curve.metric->unit}},
                  curve.fleet.back().median);
  write_nodes(out, trend);
}

}  // namespace shakedown::history
