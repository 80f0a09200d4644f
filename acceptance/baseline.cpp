#include "acceptance/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "acceptance/attempts.hpp"
#include "acceptance/classes.hpp"
#include "acceptance/matching.hpp"
#include "acceptance/outliers.hpp"
#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

// Enough to know a figure's noise, and a long enough past that a slow decline shows.
constexpr std::size_t kMostRuns = 30;

bool is_kept(const std::string& key) {
  return tells_hardware(key) || key == kClassFact || key == kQueueFact || key == kDeclaredGpusFact || key == "compiler";
}

std::map<std::string, Facts> kept_facts(const RunOutline& outline) {
  const InventoryTable& table = outline.inventory;
  std::vector<bool> kept;
  for (const std::string& key : table.key.labels()) kept.push_back(is_kept(key));
  std::map<std::string, Facts> inventory;
  for (std::size_t row = 0; row < table.size(); ++row)
    if (kept[table.key.codes()[row]]) inventory[table.node[row]][table.key[row]] = table.value[row];
  return inventory;
}

template <class Label>
std::uint32_t number_of(std::map<Label, std::uint32_t>& numbers, const Label& label) {
  return numbers.try_emplace(label, static_cast<std::uint32_t>(numbers.size())).first->second;
}

template <class Label>
std::vector<const Label*> by_number(const std::map<Label, std::uint32_t>& numbers) {
  std::vector<const Label*> labels(numbers.size());
  for (const auto& [label, number] : numbers) labels[number] = &label;
  return labels;
}

}  // namespace

BaselineBuilder::Life& BaselineBuilder::life_of(const std::string& node, Facts inventory, double time) {
  std::vector<Life>& lives = lives_[node];
  auto life =
      std::ranges::find_if(lives, [&](const Life& one) { return !hardware_replaced(one.inventory, inventory); });
  if (life == lives.end()) life = lives.insert(life, {.latest = time});
  // The later run's facts stand, and the earlier one's fill in what it could not read.
  if (time >= life->latest) std::swap(life->inventory, inventory);
  life->inventory.merge(inventory);
  life->latest = std::max(life->latest, time);
  return *life;
}

void BaselineBuilder::add(const RunOutline& outline) {
  const Run& run = outline.run;
  const MeasurementTable& table = run.measurements;
  std::map<std::string, Facts> inventory = kept_facts(outline);
  runs_.push_back(
      {run.started, run.name, run.version + (inventory.empty() ? "" : fact_of(inventory.begin()->second, "compiler"))});
  for (Metric metric : run.metrics) {
    Metric& kept = metrics_[number_of(names_, metric.name)];
    metric.least_gap = std::max(least_gap(run, metric), kept.least_gap);
    kept = std::move(metric);
  }
  Life& cluster = life_of(kClusterNode, {{kVersionFact, run.version}}, run.started);
  std::vector<Life*> lives;  // by the code of the node
  for (const std::string& node : table.node.labels()) {
    inventory[node][kVersionFact] = run.version;
    lives.push_back(node == kClusterNode ? &cluster : &life_of(node, std::move(inventory[node]), run.started));
  }

  const Matcher matcher(run);
  Likenesses likenesses(table);
  std::vector<std::uint32_t> likeness_numbers;
  std::map<std::pair<Life*, Key>, std::vector<double>> values;
  for (const FigureVerdict& figure : figures_of(table)) {
    const Metric* metric = matcher.metric(figure.row);
    if (std::isnan(figure.value) || !is_comparable(table, figure.row, metric)) continue;
    // What failed then is no standard now.
    if (matcher.missed(figure.row, figure.value)) continue;
    const std::uint32_t alike = likenesses.number(figure.row);
    while (likeness_numbers.size() <= alike)
      likeness_numbers.push_back(number_of(likenesses_, likenesses.facts(likeness_numbers.size())));
    const Key key{number_of(names_, metric->name), likeness_numbers[alike], number_of(names_, table.part[figure.row])};
    values[{metric->kind == MetricKind::shared ? &cluster : lives[table.node.codes()[figure.row]], key}].push_back(
        figure.value);
  }
  for (auto& [where, found] : values)
    where.first->figures[where.second].push_back(
        {static_cast<std::uint32_t>(runs_.size() - 1), static_cast<float>(median(std::move(found)))});
}

// Or a bad node would be cleared by testing it often enough.
std::vector<double> BaselineBuilder::sound_values(std::vector<Point> points, const Metric& metric) const {
  std::ranges::sort(points, {}, [&](Point one) { return std::pair(runs_[one.run].started, one.value); });
  // Most changes from one run to the next are noise, also where there is a step among them.
  std::vector<double> changes;
  for (std::size_t i = 1; i < points.size(); ++i)
    changes.push_back(std::abs(shortfall(points[i].value, points[i - 1].value, metric.better)));
  const double noise = changes.size() < kFewestPeers ? 0 : median(changes);
  const double gap = std::clamp(kDeviations * noise, metric.least_gap,
                                std::max(metric.least_gap, std::min(3 * metric.least_gap, 0.6)));
  std::vector<double> sound;
  std::string_view build;
  for (const Point point : points) {
    if (!sound.empty() && shortfall(point.value, median(sound), metric.better) >= gap) {
      if (runs_[point.run].build == build) continue;
      sound.clear();
    }
    build = runs_[point.run].build;
    if (sound.size() == kMostRuns) sound.erase(sound.begin());
    sound.push_back(point.value);
  }
  return sound;
}

Baseline BaselineBuilder::finish() const {
  const auto names = by_number(names_);
  const auto likenesses = by_number(likenesses_);
  Baseline baseline;
  std::multimap<double, std::string> in_order;
  for (const Earlier& run : runs_) in_order.emplace(run.started, run.name + ", " + format_time(run.started));
  for (const auto& [time, description] : in_order) baseline.runs.push_back(description);
  for (const auto& [node, lives] : lives_) {
    const Life& life = *std::ranges::max_element(lives, {}, &Life::latest);
    baseline.inventory[node] = life.inventory;
    for (const auto& [key, points] : life.figures) {
      const Norm norm = norm_of(sound_values(points, metrics_.at(key.metric)));
      baseline.node.push_back(node);
      baseline.part.push_back(*names[key.part]);
      baseline.metric.push_back(*names[key.metric]);
      baseline.likeness.push_back(*likenesses[key.likeness]);
      baseline.value.push_back(norm.median);
      baseline.spread.push_back(norm.spread);
      baseline.count.push_back(static_cast<std::int32_t>(norm.count));
    }
  }
  return baseline;
}

}  // namespace shakedown
