#include "acceptance/history/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "acceptance/history/score.hpp"
#include "acceptance/history/solver_rates.hpp"
#include "platform/input_error.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

constexpr const char* kSweptParameter = "bytes";

void put_reference_first(std::vector<System>& systems, const std::string& name) {
  if (name.empty()) return;
  const auto reference = std::ranges::find(systems, name, &System::name);
  if (reference == systems.end()) {
    std::vector<std::string> names;
    names.reserve(systems.size());
    for (const System& system : systems) names.push_back(system.name);
    throw InputError("the reference \"{}\" is none of the systems that were read{}", name, did_you_mean(name, names));
  }
  std::rotate(systems.begin(), reference, std::next(reference));
}

Measures measures_of(const Comparison& comparison, const Row& row, std::size_t index) {
  const SystemFigure& figure = *row.cells[index].figure;
  const SystemFigure* reference = row.cells.front().figure;
  const bool inverted = row.metric.better == Better::lower;
  const double value = inverted ? 1 / figure.speeds.mean() : figure.speeds.mean();
  std::optional<Ratio> ratio;
  if (index > 0 && reference)
    ratio = ratio_of(figure.speeds, reference->speeds, comparison.paired[index] && figure.whole == reference->whole);
  if (ratio && inverted) ratio = ratio->inverse();

  Measures measures;
  for (const Basis basis : kBases) {
    const auto own = divisor_of(basis, comparison.systems[index], &figure);
    if (!own || (basis != Basis::node && (figure.whole || !is_rate(row.metric)))) continue;
    Measure& measure = measures[basis] = {value / *own};
    if (const auto base = divisor_of(basis, comparison.systems.front(), reference); ratio && base)
      measure.ratio = ratio->times(*base / *own);
  }
  return measures;
}

FigureKey without_size(FigureKey key) {
  key.likeness.erase(kSweptParameter);
  return key;
}

std::vector<Row> rows_of(const Comparison& comparison, std::span<const Metric> metrics) {
  std::set<FigureKey> keys;
  for (const System& system : comparison.systems)
    for (const auto& [key, figure] : system.figures) keys.insert(key);
  std::vector<Row> rows;
  for (const FigureKey& key : keys) {
    Row& row = rows.emplace_back(Row{key, *find_metric(metrics, key.metric)});
    for (std::size_t index = 0; index < comparison.systems.size(); ++index) {
      const auto& figures = comparison.systems[index].figures;
      const auto found = figures.find(key);
      row.cells.push_back({found == figures.end() ? nullptr : &found->second});
      if (found != figures.end() && found->second.measured > 0)
        row.cells.back().per = measures_of(comparison, row, index);
    }
  }
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(prominence(row.key.metric), !is_rate(row.metric), without_size(row.key),
                      parse_number(fact_of(row.key.likeness, kSweptParameter)));
  });
  return rows;
}

void mark_sweeps(std::vector<Row>& rows) {
  for (std::size_t i = 1; i + 1 < rows.size(); ++i)
    rows[i].inside_sweep = without_size(rows[i - 1].key) == without_size(rows[i + 1].key);
}

std::vector<Difference> differences_of(const FigureKey& first, const FigureKey& second) {
  std::vector<Difference> differences = differences_between(first.likeness, second.likeness);
  if (first.part != second.part) differences.push_back({"part", first.part, second.part});
  return differences;
}

// A figure that only the reference has is set against the nearest of that metric that only the system has.
void add_mismatches(Comparison& comparison, std::size_t index) {
  std::vector<const FigureKey*> theirs;
  for (const Row& row : comparison.rows)
    if (row.cells[index].figure && !row.cells.front().figure) theirs.push_back(&row.key);
  std::map<std::pair<Mismatch::Kind, std::vector<Difference>>, std::set<std::string>> found;
  std::set<const FigureKey*> explained;
  for (const Row& row : comparison.rows) {
    if (row.cells[index].figure || !row.cells.front().figure) continue;
    const FigureKey* nearest = nullptr;
    for (const FigureKey* key : theirs)
      if (key->metric == row.key.metric &&
          (nearest == nullptr || differences_of(row.key, *key).size() < differences_of(row.key, *nearest).size()))
        nearest = key;
    explained.insert(nearest);
    if (nearest)
      found[{Mismatch::Kind::unlike, differences_of(row.key, *nearest)}].insert(row.key.metric);
    else
      found[{Mismatch::Kind::only_reference, {}}].insert(row.key.metric);
  }
  for (const FigureKey* key : theirs)
    if (!explained.contains(key)) found[{Mismatch::Kind::only_system, {}}].insert(key->metric);
  for (const auto& [kind, metrics] : found)
    comparison.mismatches.push_back({index, kind.first, kind.second, {metrics.begin(), metrics.end()}});
}

// A system that does not say has not said anything different.
std::vector<std::string> differing_keys(const std::vector<System>& systems) {
  std::map<std::string, std::set<std::string>> values;
  for (const System& system : systems)
    for (const auto& [key, value] : system.configuration) values[key].insert(value);
  for (const System& system : systems)
    for (auto& [key, known] : values)
      if (system.configuration.contains("kernel") && !system.configuration.contains(key)) known.insert("");
  std::vector<std::string> keys;
  for (const auto& [key, known] : values)
    if (known.size() > 1) keys.push_back(key);
  return keys;
}

std::vector<std::string> unused_terms(const std::vector<System>& systems, const Scoring& scoring) {
  std::vector<std::string> notes;
  for (const auto& [name, terms] : scoring.systems) {
    const auto system = std::ranges::find(systems, name, &System::name);
    if (system == systems.end()) {
      notes.push_back(fmt::format("The scoring file describes \"{}\", which is none of these systems.", name));
      continue;
    }
    std::vector<std::string> unknown = terms.excluded;
    std::erase_if(unknown, [&](const std::string& node) { return std::ranges::binary_search(system->excluded, node); });
    if (!unknown.empty())
      notes.push_back(fmt::format("The scoring file excludes {}, which {} does not have.",
                                  clipped(fold_hosts(unknown), 200), name));
  }
  return notes;
}

Verdict verdict_of(const Comparison& comparison) {
  bool whole = comparison.skipped.empty() &&
               std::ranges::all_of(comparison.scores, [](const Score& score) { return score.remark.empty(); });
  for (const System& system : comparison.systems) {
    if (std::ranges::any_of(system.faults, &Fault::fails)) return Verdict::fail;
    whole = whole && system.faults.empty() && system.departures.empty();
  }
  return whole ? Verdict::pass : Verdict::incomplete;
}

}  // namespace

std::string_view to_string(Basis basis) {
  return std::array{"node", "core", "gpu", "watt", "gpu_watt", "price"}.at(static_cast<std::size_t>(basis));
}

std::optional<double> divisor_of(Basis basis, const System& system, const SystemFigure* figure) {
  switch (basis) {
    case Basis::node:
      return 1;
    case Basis::core:
      return figure && figure->on_gpu ? std::nullopt : system.per_node.cores;
    case Basis::gpu:
      return figure && !figure->on_gpu ? std::nullopt : system.per_node.gpus;
    case Basis::watt:
      return system.per_node.watts;
    case Basis::gpu_watt:
      return figure ? figure->gpu_watts : std::nullopt;
    case Basis::price:
      return system.per_node.price;
  }
  return std::nullopt;
}

Comparison compare_systems(std::vector<System> systems, std::span<const Metric> metrics, const Scoring& scoring,
                           std::vector<Skipped> skipped) {
  put_reference_first(systems, scoring.reference);
  Comparison comparison;
  comparison.systems = std::move(systems);
  comparison.skipped = std::move(skipped);
  comparison.currency = scoring.currency;
  for (const System& system : comparison.systems)
    comparison.paired.push_back(are_same_machines(comparison.systems.front(), system));
  comparison.rows = rows_of(comparison, metrics);
  score_systems(comparison, scoring.weights);
  for (std::size_t index = 1; index < comparison.systems.size(); ++index) add_mismatches(comparison, index);
  std::erase_if(comparison.rows, [](const Row& row) {
    return row.weight == 0 &&
           std::ranges::count_if(row.cells, [](const Cell& cell) { return cell.figure != nullptr; }) < 2;
  });
  mark_sweeps(comparison.rows);
  comparison.differing = differing_keys(comparison.systems);
  comparison.notes = unused_terms(comparison.systems, scoring);
  comparison.verdict = verdict_of(comparison);
  return comparison;
}

}  // namespace shakedown::history
