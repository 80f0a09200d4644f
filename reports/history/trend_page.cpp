#include <fmt/format.h>

#include <algorithm>

#include "acceptance/wording.hpp"
#include "reports/chart.hpp"
#include "reports/history/trend.hpp"
#include "reports/history/trend_words.hpp"
#include "reports/page.hpp"
#include "reports/summary.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

constexpr std::size_t kMostChanges = 60;
constexpr std::size_t kMostChangeCharts = 12;
constexpr std::size_t kMostCurves = 40;
constexpr std::size_t kMostOwnLines = 5;
constexpr std::size_t kMostMarks = 8;

double time_of(const Trend& trend, int run) { return trend.history->runs[run].time; }

LineChart chart_over_time(const std::string& title, const std::string& unit) {
  return {.x = {"Date", "", Axis::Kind::date}, .y = {title, unit, Axis::Kind::fitted}};
}

// The curves that this one took over from, then itself.
std::vector<const Curve*> lineage_of(const Trend& trend, const Curve& last) {
  std::vector<const Curve*> lineage{&last};
  for (bool found = true; found;) {
    const auto earlier = std::ranges::find(
        trend.curves, std::optional<std::size_t>(lineage.front() - trend.curves.data()), &Curve::successor);
    found = earlier != trend.curves.end();
    if (found) lineage.insert(lineage.begin(), &*earlier);
  }
  return lineage;
}

// The fleet and some of its nodes, with a gap and a mark wherever the work changed.
LineChart chart_of(const Trend& trend, const Curve& last, std::span<const NodeId> nodes) {
  LineChart chart =
      chart_over_time(last.key->part.empty() ? "For each node" : "For " + last.key->part, last.metric->unit);
  const bool alone = last.nodes.size() == 1;
  chart.lines.push_back(
      {alone ? trend.history->nodes[last.nodes.front()].name : "fleet's median", {}, "10% to 90% of nodes"});
  if (alone) nodes = {};
  for (const NodeId node : nodes) chart.lines.push_back({trend.history->nodes[node].name});
  const Curve* previous = nullptr;
  for (const Curve* curve : lineage_of(trend, last)) {
    if (previous) {
      const double time = time_of(trend, curve->fleet.front().run);
      for (ChartLine& line : chart.lines) line.points.push_back({.x = time});
      chart.marks.push_back(
          {time, "new line: " +
                     describe_differences(differences_between(previous->key->likeness, curve->key->likeness), "to")});
    }
    for (const FleetPoint& point : curve->fleet)
      chart.lines[0].points.push_back({time_of(trend, point.run), point.median, point.low, point.high});
    for (std::size_t i = 0; i < nodes.size(); ++i)
      if (const Line* line = curve->line_of(nodes[i]))
        for (const Point& point : *line) chart.lines[i + 1].points.push_back({time_of(trend, point.run), point.value});
    previous = curve;
  }
  return chart;
}

ChartRule mark_of(const Trend& trend, const Effect& effect) {
  const double time = time_of(trend, effect.move.began);
  return {time, fmt::format("{} {} {}", signed_share(effect.move.size),
                            effect.move.is_drift() ? "drift from" : "step on", day_of(time))};
}

void add_summary(Element header, const Trend& trend, const std::vector<const Curve*>& curves) {
  const Element banner = add_banner(header, trend.verdict, verdict_word(trend), headline_of(trend));
  if (const std::string caveat = caveat_of(trend); !caveat.empty()) banner.add("p", caveat);
  std::vector<Labelled> tiles;
  for (const Curve* curve : std::span(curves).first(std::min<std::size_t>(curves.size(), 3))) {
    const FleetPoint& last = curve->fleet.back();
    tiles.push_back({name_of(*curve->key), format_quantity(last.median, curve->metric->unit),
                     fmt::format("{}median of {} on {}", curve->key->likeness.contains("device") ? "GPUs; " : "",
                                 counted(last.nodes, "node"), day_of(time_of(trend, last.run)))});
  }
  if (const RatingCurve* rating = current_rating(trend))
    tiles.push_back(
        {"Cluster rating", format_quantity(rating->points.back().value, "flop/s"),
         (rating->upper_bound ? "upper bound, from " : "from ") + counted(rating->points.back().nodes, "node")});
  add_tiles(header, tiles);
}

void add_changes(Element body, const Trend& trend) {
  if (trend.changes.empty()) return;
  const Element section =
      add_section(body, "Changes", "What changed in the inventory at the same time is a lead, not a proof.");
  const Element table = add_table(
      section,
      {{"Status", "tight"}, {"Nodes", "place"}, {"Figure"}, {"Size", "number"}, {"Began", "tight"}, {"At that time"}});
  for (const Change& change : first_of(trend.changes, kMostChanges, section)) {
    const ChangeWords words = words_of(trend, change);
    const Element row = table.add("tr");
    add_status(row.add("td"), change.is_standing_regression() ? Verdict::fail : Verdict::pass, words.status);
    row.add("td", words.who, "name");
    row.add("td", words.figure).add("small", words.also);
    const Move& move = change.main().move;
    row.add("td", words.size + (move.is_drift() ? " drift" : " step"), "number").add("small", words.levels);
    const Element began = row.add("td", day_of(time_of(trend, move.began)), "tight");
    const auto add_day = [&](const char* word, int run) { began.add("small", word + day_of(time_of(trend, run))); };
    if (move.earliest < move.began) add_day("earliest ", move.earliest);
    if (move.latest > move.began) add_day("latest ", move.latest);
    if (move.is_drift()) add_day("ran until ", move.reached);
    row.add("td", words.inventory.empty() ? "nothing recorded" : some_of(words.inventory, 6),
            words.inventory.empty() ? "soft" : "");
  }
}

void add_own_lines(Element body, const Trend& trend) {
  std::vector<const Change*> own;
  for (const Change& change : trend.changes)
    if (change.main().reach != Reach::fleet && change.main().direction() != Direction::better &&
        change.main().curve->nodes.size() > 1)
      own.push_back(&change);
  if (own.empty() || trend.narrowed) return;
  const Element section = add_section(body, "Nodes that left the fleet's line");
  const Element gallery = add_gallery(section);
  for (const Change* change : first_of(own, kMostChangeCharts, section)) {
    const Effect& main = change->main();
    std::vector<NodeId> nodes;
    for (const Member& member : std::span(main.members).first(std::min<std::size_t>(main.members.size(), 2)))
      nodes.push_back(member.node);
    const Curve* last = main.curve;
    while (last->successor && lineage_of(trend, trend.curves[*last->successor]).end()[-2] == last)
      last = &trend.curves[*last->successor];
    LineChart chart = chart_of(trend, *last, nodes);
    chart.marks.push_back(mark_of(trend, main));
    const ChangeWords words = words_of(trend, *change);
    add_line_chart(add_figure(gallery, words.who, words.figure), chart);
  }
}

void add_curve(Element parent, const Trend& trend, const Curve& curve, bool wide) {
  std::vector<NodeId> nodes;
  for (const NodeId node : curve.nodes)
    if (trend.narrowed && trend.concerned[node] && nodes.size() < kMostOwnLines) nodes.push_back(node);
  LineChart chart = chart_of(trend, curve, nodes);
  chart.wide = wide;
  const std::vector<const Curve*> lineage = lineage_of(trend, curve);
  for (const Change& change : trend.changes)
    for (const Effect& effect : change.effects)
      if ((effect.reach == Reach::fleet || trend.narrowed || curve.nodes.size() == 1) &&
          chart.marks.size() < kMostMarks && std::ranges::count(lineage, effect.curve) > 0)
        chart.marks.push_back(mark_of(trend, effect));
  add_line_chart(add_figure(parent, label_of(trend, curve), describe(curve.metric->help, curve.key->likeness)), chart);
}

void add_rating(Element body, const Trend& trend) {
  if (trend.ratings.empty()) return;
  const Element section = add_section(
      body, "Cluster rating",
      "The sum over the nodes of the mean of their latest domain-wall and asqtad rates. Nodes that failed or went long "
      "untested are left out. From nodes that each worked alone, it is an upper bound.");
  LineChart chart = chart_over_time("Rating", "flop/s");
  chart.wide = true;
  std::vector<const FigureKey*> keys;
  keys.reserve(trend.ratings.size());
  for (const RatingCurve& rating : trend.ratings) keys.push_back(rating.dwf);
  for (const RatingCurve& rating : first_of(trend.ratings, kMostOwnLines + 1, section)) {
    ChartLine& line = chart.lines.emplace_back(
        ChartLine{(rating.upper_bound ? "upper bound, with " : "with ") + name_among(*rating.dwf, keys)});
    for (const RatingPoint& point : rating.points)
      line.points.push_back({.x = time_of(trend, point.run), .y = point.value, .tip = counted(point.nodes, "node")});
  }
  add_line_chart(add_figure(section, ""), chart);
}

}  // namespace

void write_trend_page(std::ostream& out, const Trend& trend) {
  const std::vector<std::string> nodes = nodes_of(trend);
  const std::string title = nodes.empty() ? "No node" : some_hosts(nodes);
  const Page page("Trend of " + title, "Trend of " + title + ", " + span_of(trend));
  const Element header = add_masthead(page.body(), "Trend report", title,
                                      {{"Runs", grouped(trend.history->runs.size())},
                                       {"First", format_time(trend.history->runs.front().time)},
                                       {"Latest", format_time(trend.history->runs.back().time)},
                                       {"Nodes", grouped(nodes.size())}});
  const std::vector<const Curve*> curves = current_curves(trend);
  add_summary(header, trend, curves);
  if (!curves.empty()) add_curve(header, trend, *curves.front(), true);
  add_changes(page.body(), trend);
  add_notices(page.body(), "Notices", notices_of(trend));
  add_own_lines(page.body(), trend);
  if (curves.size() > 1) {
    const Element section = add_section(page.body(), "Other figures");
    const Element gallery = add_gallery(section);
    for (const Curve* curve : first_of(curves, kMostCurves, section).subspan(1))
      add_curve(gallery, trend, *curve, false);
  }
  add_rating(page.body(), trend);
  page.write(out);
}

}  // namespace shakedown::history
