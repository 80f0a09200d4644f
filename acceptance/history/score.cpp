#include "acceptance/history/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "acceptance/history/solver_rates.hpp"
#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/pattern.hpp"

namespace shakedown::history {
namespace {

// As with criteria, a stand-in such as a GPU's figure counts only where it is named.
bool matches(const Weight& weight, const Row& row) {
  const Facts& stand_in = row.metric.stand_in;
  return matches_pattern(weight.metric, row.key.metric) && std::ranges::includes(row.key.likeness, weight.parameters) &&
         (stand_in.empty() || !std::ranges::includes(row.key.likeness, stand_in) ||
          std::ranges::includes(weight.parameters, stand_in));
}

// Of each metric, the reference's own figures are the workload, so that one system's oddity spoils nobody else's score.
// But where the reference may have lost some, those of all systems are owed.
bool share_out(Comparison& comparison, double weight, const std::function<bool(const Row&)>& wanted) {
  std::set<std::string> settled;
  for (const Row& row : comparison.rows)
    if (row.cells.front().figure && wanted(row)) settled.insert(row.key.metric);
  for (const Fault& fault : comparison.systems.front().faults)
    for (const std::string& metric : fault.metrics) settled.erase(metric);
  const auto scored = [&](const Row& row) {
    return wanted(row) && (row.cells.front().figure || !settled.contains(row.key.metric));
  };
  const auto count = std::ranges::count_if(comparison.rows, scored);
  for (Row& row : comparison.rows)
    if (scored(row)) row.weight += weight / static_cast<double>(count);
  return count > 0;
}

// MFlops per node if any system has them, or else everything.
void weigh_by_default(Comparison& comparison) {
  for (const SolverRates& rates : kSolverRates) {
    bool found = false;
    for (const std::string_view metric : {rates.dwf, rates.asqtad})
      found |= share_out(comparison, 1, [&](const Row& row) {
        return matches({std::string(metric)}, row) && fact_of(row.key.likeness, "precision") != "double";
      });
    if (found) return;
  }
  std::set<std::string> metrics;
  for (const Row& row : comparison.rows) metrics.insert(row.key.metric);
  for (const std::string& metric : metrics)
    share_out(comparison, 1, [&](const Row& row) { return row.key.metric == metric; });
}

// Gives the reason if nobody can have a score.
std::string weigh(Comparison& comparison, const std::vector<Weight>& weights) {
  std::vector<Row>& rows = comparison.rows;
  if (weights.empty()) weigh_by_default(comparison);
  std::string obstacle;
  for (const Weight& weight : weights)
    if (!share_out(comparison, weight.weight, [&](const Row& row) { return matches(weight, row); }))
      obstacle =
          fmt::format("no system has {}, which {} weighs", describe(weight.metric, weight.parameters), weight.place);
  double total = 0;
  for (const Row& row : rows) total += row.weight;
  if (total == 0) return obstacle.empty() ? "no system has a figure to score" : obstacle;
  for (Row& row : rows) row.weight /= total;
  return obstacle;
}

struct Tally {
  // Their mean is the system's geometric mean, and their spread is that of the nodes' shares in it.
  NodeValues nodes;
  std::set<std::string> zeros;  // nodes that lack a scored figure
  std::string obstacle;
};

// One figure in the wrong unit, or with a digit too many, would lift the mean of any number of nodes.
std::string implausible(const System& system, const Row& row, const SystemFigure& figure) {
  constexpr int kMostTimes = 5;
  std::vector<std::pair<double, std::size_t>> nodes;
  for (std::size_t node = 0; node < figure.speeds.values.size(); ++node)
    if (!std::isnan(figure.speeds.values[node])) nodes.emplace_back(figure.speeds.values[node], node);
  std::ranges::sort(nodes);
  if (!is_rate(row.metric) || nodes.back().first <= kMostTimes * nodes[(nodes.size() - 1) / 2].first) return "";
  return fmt::format("{} has over {} times the {} of its median node; correct the figure, or exclude unlike nodes",
                     system.nodes[nodes.back().second], kMostTimes, row.key.metric);
}

Tally tally_of(const Comparison& comparison, std::size_t index) {
  const System& system = comparison.systems[index];
  Tally tally{.nodes = {.values = std::vector<double>(std::max<std::size_t>(system.nodes.size(), 1))}};
  if (const auto wrong = std::ranges::find(system.faults, Outcome::wrong_answer, &Fault::outcome);
      wrong != system.faults.end())
    return {.obstacle = fold_hosts(wrong->nodes) + " gave a wrong answer"};
  double logarithm = 0;
  for (const Row& row : comparison.rows) {
    if (row.weight == 0) continue;
    const SystemFigure* figure = row.cells[index].figure;
    if (!figure || figure->measured == 0) return {.obstacle = "it lacks " + describe(row.key.metric, row.key.likeness)};
    if (const std::string doubt = implausible(system, row, *figure); !doubt.empty()) return {.obstacle = doubt};
    NodeValues speeds = figure->speeds;
    for (std::size_t node = 0; node < speeds.values.size(); ++node) {
      if (!std::isnan(speeds.values[node])) continue;
      speeds.values[node] = 0;
      tally.zeros.insert(system.nodes[node]);
    }
    const double mean = speeds.mean();
    logarithm += row.weight * std::log(mean);
    for (std::size_t node = 0; node < tally.nodes.values.size(); ++node)
      tally.nodes.values[node] += row.weight * speeds.values[figure->whole ? 0 : node] / mean;
    tally.nodes.job_nodes =
        std::max(tally.nodes.job_nodes, figure->whole ? static_cast<int>(system.nodes.size()) : speeds.job_nodes);
    tally.nodes.assumed_spread += row.weight * speeds.assumed_spread;
  }
  for (double& value : tally.nodes.values) value *= std::exp(logarithm);
  return tally;
}

std::string names_of(const std::set<std::string>& nodes) { return fold_hosts(std::vector(nodes.begin(), nodes.end())); }

Score score_of(const Comparison& comparison, std::size_t index, const Ratio& ratio) {
  Score score;
  const std::optional<double> reference_cores = comparison.systems.front().per_node.cores;
  for (const Basis basis : kBases) {
    const auto own = divisor_of(basis, comparison.systems[index]);
    if (!own) continue;
    if (const auto base = divisor_of(basis, comparison.systems.front())) {
      const Ratio scaled = ratio.times(*base / *own);
      score.per[basis] = {scaled.value, index == 0 ? std::nullopt : std::optional(scaled)};
    }
    if (reference_cores && basis <= Basis::gpu) score.core_hours[basis] = ratio.times(*reference_cores / *own);
  }
  return score;
}

// A score from the CPUs says nothing about a GPU, nor one from the GPUs about a core.
void drop_idle_bases(Score& score, const Comparison& comparison, std::size_t index) {
  for (const Basis basis : {Basis::core, Basis::gpu}) {
    const bool used = std::ranges::any_of(comparison.rows, [&](const Row& row) {
      return row.weight > 0 && row.cells[index].figure->on_gpu == (basis == Basis::gpu);
    });
    if (used) continue;
    score.per.erase(basis);
    score.core_hours.erase(basis);
  }
}

}  // namespace

void score_systems(Comparison& comparison, const std::vector<Weight>& weights) {
  const std::string unweighable = weigh(comparison, weights);
  const Tally reference = tally_of(comparison, 0);
  std::string unsound = reference.obstacle;
  if (unsound.empty() && !reference.zeros.empty())
    unsound = fmt::format("a scored figure is missing on {}; exclude such nodes, or choose another reference",
                          names_of(reference.zeros));

  for (std::size_t index = 0; index < comparison.systems.size(); ++index) {
    const Tally tally = tally_of(comparison, index);
    std::string obstacle = unweighable.empty() ? tally.obstacle : unweighable;
    if (obstacle.empty() && !unsound.empty()) obstacle = index == 0 ? unsound : "the reference has none";
    const std::optional<Ratio> ratio =
        index == 0 ? Ratio{1, 1, 1} : ratio_of(tally.nodes, reference.nodes, comparison.paired[index]);
    Score& score = comparison.scores.emplace_back();
    if (!obstacle.empty() || !ratio) {
      score.remark = "no score: " + (obstacle.empty() ? "its figures are out of range" : obstacle);
      continue;
    }
    score = score_of(comparison, index, *ratio);
    drop_idle_bases(score, comparison, index);
    if (!tally.zeros.empty())
      score.remark = fmt::format("the missing figures of {} count as zero", names_of(tally.zeros));
  }
}

}  // namespace shakedown::history
