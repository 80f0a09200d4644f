#include "acceptance/history/curves.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/history/solver_rates.hpp"
#include "acceptance/rating.hpp"
#include "store/inventory_facts.hpp"
#include "store/statistics.hpp"

namespace shakedown::history {
namespace {

using Lines = std::unordered_map<NodeId, Line>;

std::vector<FleetPoint> fleet_of(std::span<const Line* const> lines) {
  std::vector<std::vector<double>> by_run;
  for (const Line* line : lines) {
    by_run.resize(std::max<std::size_t>(by_run.size(), line->back().run + 1));
    for (const Point& point : *line) by_run[point.run].push_back(point.value);
  }
  std::vector<FleetPoint> fleet;
  for (int run = 0; run < std::ssize(by_run); ++run) {
    std::vector<double>& values = by_run[run];
    if (values.empty()) continue;
    const auto ranked = [&](std::size_t rank) {
      std::ranges::nth_element(values, values.begin() + static_cast<int>(rank));
      return values[rank];
    };
    const std::size_t tenth = values.size() / 10;
    fleet.push_back(
        {run, static_cast<int>(values.size()), median(values), ranked(tenth), ranked(values.size() - 1 - tenth)});
  }
  return fleet;
}

// Only the same plan can take over: an odd run of another among the nightly ones ends nothing.
void link_successors(std::span<Curve> curves, std::span<const RunStamp> runs) {
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<std::size_t>> families;
  for (std::size_t i = 0; i < curves.size(); ++i)
    families[{curves[i].key->metric, curves[i].key->part, curves[i].node_class}].push_back(i);
  for (const auto& [name, family] : families)
    for (const std::size_t i : family) {
      Curve& curve = curves[i];
      const int last = curve.fleet.back().run;
      std::pair<int, std::size_t> nearest;
      for (const std::size_t other : family) {
        const int first = curves[other].fleet.front().run;
        if (first <= last || runs[first].plan != runs[last].plan) continue;
        const std::pair distance{first, differences_between(curve.key->likeness, curves[other].key->likeness).size()};
        if (curve.successor && distance >= nearest) continue;
        curve.successor = other;
        nearest = distance;
      }
    }
}

std::set<int> runs_of(const Lines& lines) {
  std::vector<char> present;
  for (const auto& [node, line] : lines) {
    present.resize(std::max<std::size_t>(present.size(), line.back().run + 1));
    for (const Point& point : line) present[point.run] = 1;
  }
  std::set<int> runs;
  for (int run = 0; run < std::ssize(present); ++run)
    if (present[run] != 0) runs.insert(run);
  return runs;
}

bool can_be_rated(const FigureKey& key, std::string_view metric) {
  return key.metric == metric && fact_of(key.likeness, "precision") != "double";
}

// The asqtad figure that was most often measured beside this domain-wall one, in the same way.
const Lines* partner_of(const History& history, const FigureKey& dwf, const std::set<int>& runs,
                        std::string_view metric) {
  const Lines* best = nullptr;
  std::ptrdiff_t most = 0;
  for (const auto& [key, lines] : history.figures) {
    const auto same = [&likeness = key.likeness, &dwf](const char* name) {
      return fact_of(likeness, name) == fact_of(dwf.likeness, name);
    };
    if (!can_be_rated(key, metric) || key.part != dwf.part ||
        !std::ranges::all_of(std::array{"device", "gpus", "nodes", "phase"}, same))
      continue;
    if (const auto shared = std::ranges::count_if(runs_of(lines), [&](int run) { return runs.contains(run); });
        shared > most) {
      best = &lines;
      most = shared;
    }
  }
  return best;
}

// The last at or before `run`, or null.
const Point* latest(const Line& line, int run) {
  const auto after = std::ranges::upper_bound(line, run, {}, &Point::run);
  return after == line.begin() ? nullptr : &*std::prev(after);
}

RatingPoint rating_after(const History& history, const Lines& dwf, const Lines& asqtad, int run, double oldest) {
  RatingPoint rating{.run = run};
  for (const auto& [node, line] : dwf) {
    const auto other = asqtad.find(node);
    const Point* first = latest(line, run);
    const Point* second = other == asqtad.end() ? nullptr : latest(other->second, run);
    if (!first || !second) continue;
    const int measured = std::min(first->run, second->run);
    const std::vector<int>& failed = history.nodes[node].failed;
    const auto failure = std::ranges::lower_bound(failed, measured);
    if (history.runs[run].time - history.runs[measured].time > oldest || (failure != failed.end() && *failure <= run))
      continue;
    ++rating.nodes;
    rating.value += usqcd_rating(1, first->value, second->value);
  }
  return rating;
}

}  // namespace

const Line* Curve::line_of(NodeId node) const {
  const auto found = std::ranges::lower_bound(nodes, node);
  return found != nodes.end() && *found == node ? lines[found - nodes.begin()] : nullptr;
}

std::vector<Curve> curves_of(const History& history) {
  std::vector<Curve> curves;
  for (const auto& [key, lines] : history.figures) {
    std::map<std::string, std::vector<NodeId>> classes;
    for (const auto& [node, line] : lines) classes[history.nodes[node].past.node_class].push_back(node);
    for (auto& [name, nodes] : classes) {
      std::ranges::sort(nodes);
      Curve& curve = curves.emplace_back(Curve{&key, find_metric(history.metrics, key.metric), name, std::move(nodes)});
      for (const NodeId node : curve.nodes) curve.lines.push_back(&lines.at(node));
      curve.fleet = fleet_of(curve.lines);
    }
  }
  std::ranges::sort(curves, {}, [](const Curve& curve) {
    return std::tuple<int, const FigureKey&, const std::string&>(prominence(curve.key->metric), *curve.key,
                                                                 curve.node_class);
  });
  link_successors(curves, history.runs);
  return curves;
}

std::vector<Break> breaks_of(const std::vector<Curve>& curves) {
  std::map<std::pair<int, std::vector<Difference>>, std::set<std::string>> grouped;
  for (const Curve& curve : curves) {
    if (!curve.successor) continue;
    const Curve& next = curves[*curve.successor];
    grouped[{next.fleet.front().run, differences_between(curve.key->likeness, next.key->likeness)}].insert(
        curve.key->metric);
  }
  std::vector<Break> breaks;
  breaks.reserve(grouped.size());
  for (const auto& [when, metrics] : grouped)
    breaks.push_back({when.first, when.second, {metrics.begin(), metrics.end()}});
  return breaks;
}

std::vector<RatingCurve> ratings_of(const History& history, double oldest) {
  std::vector<RatingCurve> ratings;
  for (const SolverRates& rates : kSolverRates)
    for (const auto& [key, dwf] : history.figures) {
      if (!can_be_rated(key, rates.dwf) || !key.part.empty()) continue;
      const std::set<int> runs = runs_of(dwf);
      const Lines* asqtad = partner_of(history, key, runs, rates.asqtad);
      if (!asqtad) continue;
      // The rating of a job is that of its own nodes.
      const bool in_job = key.likeness.contains("nodes") || key.likeness.contains(kJobNodes);
      // As in a verdict, an imported rating.dwf is taken to be from a job of several nodes.
      const bool alone = !in_job && !(history.runs[*runs.begin()].imported && key.metric.starts_with("rating."));
      RatingCurve& rating = ratings.emplace_back(RatingCurve{&key, alone});
      for (const int run : runs) rating.points.push_back(rating_after(history, dwf, *asqtad, run, in_job ? 0 : oldest));
    }
  return ratings;
}

}  // namespace shakedown::history
