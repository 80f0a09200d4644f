#include "acceptance/history/history.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "acceptance/attempts.hpp"
#include "acceptance/history/occasions.hpp"
#include "store/likeness.hpp"
#include "store/link_figures.hpp"
#include "store/pattern.hpp"
#include "store/statistics.hpp"

namespace shakedown::history {
namespace {

// A node has several values in one run if it has several links, or if the plan repeats a step.
void pool_last_run(Line& line) {
  const int run = line.back().run;
  std::vector<double> values;
  for (; !line.empty() && line.back().run == run; line.pop_back()) values.push_back(line.back().value);
  line.push_back({run, static_cast<float>(median(values))});
}

}  // namespace

NodeId HistoryBuilder::node_named(const std::string& name) {
  const auto [entry, is_new] = node_ids_.try_emplace(name, history_.nodes.size());
  if (is_new) history_.nodes.push_back({.name = name});
  return entry->second;
}

std::vector<NodeId> HistoryBuilder::nodes_named(const std::vector<std::string>& names) {
  std::vector<NodeId> nodes;
  nodes.reserve(names.size());
  for (const std::string& name : names) nodes.push_back(node_named(name));
  return nodes;
}

std::vector<HistoryBuilder::Subject> HistoryBuilder::subjects_of(const Run& run) {
  std::vector<Subject> subjects;
  for (const std::string& name : run.measurements.metric.labels()) {
    Subject& subject = subjects.emplace_back();
    const Metric* metric = find_metric(run.metrics, name);
    const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, name); };
    if (!metric || (!patterns_.empty() && std::ranges::none_of(patterns_, matches))) continue;
    if (metric->kind == MetricKind::shared) node_named(kClusterNode);
    if (auto& known = definitions_.try_emplace(name, run.started, *metric).first->second; known.first < run.started)
      known = {run.started, *metric};
    subject = {metric, &last_good_[name]};
    subject.last_good->resize(history_.nodes.size(), -HUGE_VAL);
  }
  return subjects;
}

void HistoryBuilder::add_mishap(NodeId node, const MeasurementTable& table, const FigureVerdict& figure) {
  const int run = static_cast<int>(history_.runs.size()) - 1;
  const Mishap mishap{node, table.metric[figure.row], figure.outcome,
                      run,  table.detail[figure.row], figure.verdict == Verdict::fail};
  Mishap& known = mishaps_.try_emplace({node, mishap.metric, mishap.outcome}, mishap).first->second;
  if (history_.runs[known.run].time < history_.runs[run].time) known = mishap;
  if (std::vector<int>& failed = history_.nodes[node].failed; mishap.fails && (failed.empty() || failed.back() != run))
    failed.push_back(run);
}

void HistoryBuilder::add(const std::string& source, const RunOutline& outline) {
  const Run& run = outline.run;
  const MeasurementTable& table = run.measurements;
  const int number = static_cast<int>(history_.runs.size());
  history_.runs.push_back({run.started, run.name, source, is_imported(run)});
  nodes_named(run.nodes);
  inventory_.add(number, outline.inventory, nodes_named(outline.inventory.node.labels()), run.version);
  const std::vector<NodeId> nodes = nodes_named(table.node.labels());
  const std::vector<Subject> subjects = subjects_of(run);

  std::map<std::array<std::size_t, 5>, std::unordered_map<NodeId, Line>*> lines_by_codes;
  std::set<Line*> crowded;
  for (const FigureVerdict& figure : figures_of(table)) {
    const std::uint32_t row = figure.row;
    const Subject& subject = subjects[table.metric.codes()[row]];
    if (!subject.metric || figure.outcome == Outcome::not_applicable) continue;
    const NodeId node =
        subject.metric->kind == MetricKind::shared ? node_named(kClusterNode) : nodes[table.node.codes()[row]];
    if (figure.outcome != Outcome::ok || !std::isfinite(static_cast<float>(figure.value))) {
      add_mishap(node, table, figure);
      continue;
    }
    double& last_good = (*subject.last_good)[node];
    last_good = std::max(last_good, run.started);
    if (patterns_.empty() && subject.metric->better == Better::neither) continue;

    auto*& lines = lines_by_codes[{table.metric.codes()[row], table.parameters.codes()[row], table.part.codes()[row],
                                   table.provenance.codes()[row], table.peers[row].size()}];
    if (lines == nullptr && table.parameters[row].contains(kRetest)) continue;  // only suspect links have one
    if (!lines) lines = &history_.figures[{table.metric[row], likeness(table, row), table.part[row]}];
    Line& line = (*lines)[node];
    if (!line.empty() && line.back().run == number) crowded.insert(&line);
    line.push_back({number, static_cast<float>(figure.value)});
  }
  for (Line* line : crowded) pool_last_run(*line);
}

History HistoryBuilder::finish() && {
  std::vector<RunStamp>& runs = history_.runs;
  for (auto& [key, mishap] : mishaps_) {
    mishap.standing = last_good_.at(mishap.metric)[mishap.node] <= runs[mishap.run].time;
    history_.mishaps.push_back(std::move(mishap));
  }
  for (auto& [name, definition] : definitions_) history_.metrics.push_back(std::move(definition.second));

  std::vector<int> by_time(runs.size());
  std::iota(by_time.begin(), by_time.end(), 0);
  std::ranges::sort(by_time, {}, [&](int run) { return std::tuple(runs[run].time, runs[run].source, run); });
  std::vector<int> order(runs.size());
  std::vector<RunStamp> sorted;
  for (const int run : by_time) {
    order[run] = static_cast<int>(sorted.size());
    sorted.push_back(std::move(runs[run]));
  }
  runs = std::move(sorted);

  for (Mishap& mishap : history_.mishaps) mishap.run = order[mishap.run];
  for (NodeId id = 0; NodeHistory& node : history_.nodes) {
    node.past = inventory_.past_of(id++, order);
    for (int& run : node.failed) run = order[run];
    std::ranges::sort(node.failed);
  }
  for (auto& [key, lines] : history_.figures)
    for (auto& [node, line] : lines) {
      for (Point& point : line) point.run = order[point.run];
      if (!std::ranges::is_sorted(line, {}, &Point::run)) std::ranges::sort(line, {}, &Point::run);
    }
  return std::move(history_);
}

}  // namespace shakedown::history
