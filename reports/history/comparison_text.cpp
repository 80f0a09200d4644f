#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "acceptance/wording.hpp"
#include "reports/history/comparison.hpp"
#include "reports/history/comparison_words.hpp"
#include "reports/summary.hpp"
#include "reports/terminal.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

constexpr std::size_t kMostRows = 30;

void write_table(std::ostream& out, const std::string& title, const Columns& table) {
  out << '\n' << shown(title) << '\n';
  table.write(out, "  ", false);
}

void write_systems(std::ostream& out, const Comparison& comparison) {
  Columns table;
  for (std::size_t index = 0; const System& system : comparison.systems) {
    const char* paired = comparison.paired[index] ? "the same machines" : "";
    table.add({system.name, size_of(system), system.plan, day_of(system.started), index++ == 0 ? "reference" : paired});
  }
  table.write(out, "", false);
}

// The other bases of the figures that are not scored are left to the page and to JSON.
void write_figure(Columns& table, const Comparison& comparison, const Row& row) {
  std::string label = label_of(comparison, row);
  for (const Basis basis : kBases) {
    const auto known = std::ranges::count_if(row.cells, [&](const Cell& cell) { return cell.per.contains(basis); });
    if (basis != Basis::node && (known < 2 || row.weight == 0)) continue;
    if (basis != Basis::node) label = "  " + basis_words(comparison, basis);
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const Cell& cell = row.cells[index];
      if (!cell.figure && row.weight == 0) continue;
      std::vector<std::string> cells{std::exchange(label, ""), comparison.systems[index].name, "none", "", "", ""};
      if (const auto measure = cell.per.find(basis); measure != cell.per.end()) {
        cells[2] = format_quantity(measure->second.value * basis_scale(basis), row.metric.unit);
        if (const std::optional<Ratio>& ratio = measure->second.ratio) {
          cells[3] = ratio_words(*ratio);
          cells[4] = sense_of(*ratio, row.metric.better);
        }
      }
      if (cell.figure && basis == Basis::node) cells[5] = evidence_of(*cell.figure);
      table.add(cells);
    }
  }
}

void write_figures(std::ostream& out, const Comparison& comparison) {
  Columns table;
  std::size_t count = 0;
  for (const Row& row : comparison.rows)
    if (!row.inside_sweep && count++ < kMostRows) write_figure(table, comparison, row);
  if (count == 0) return;
  write_table(out, "Figures per node, and ratios to " + comparison.systems.front().name + " with 95% intervals", table);
  write_left_out(out, kMostRows, count);
}

void write_scores(std::ostream& out, const Comparison& comparison) {
  if (bases_of(comparison).empty()) return;
  Columns scores;
  Columns hours;
  for (std::size_t index = 1; index < comparison.systems.size(); ++index) {
    const std::string& name = comparison.systems[index].name;
    for (const auto& [basis, measure] : comparison.scores[index].per)
      if (measure.ratio)
        scores.add({name, basis == Basis::price ? "per price" : basis_words(comparison, basis),
                    ratio_words(*measure.ratio), sense_of(*measure.ratio)});
    if (comparison.scores[index].per.empty()) scores.add({name, "none"});
    for (const auto& [basis, ratio] : comparison.scores[index].core_hours)
      hours.add({name, fmt::format("1 {}-hour", basis == Basis::gpu ? "GPU" : to_string(basis)), ratio_words(ratio)});
  }
  std::vector<std::string> weights;
  for (const Row& row : comparison.rows)
    if (row.weight > 0) weights.push_back(describe_share(row.weight) + " " + label_of(comparison, row));
  write_table(out, "Score: " + some_of(weights, 5), scores);
  if (has_core_hours(comparison)) write_table(out, "In core-hours of " + comparison.systems.front().name, hours);
}

void write_configuration(std::ostream& out, const Comparison& comparison) {
  if (comparison.differing.empty()) return;
  Columns table;
  std::vector<std::string> cells{""};
  for (const System& system : comparison.systems) cells.push_back(system.name);
  table.add(cells);
  for (const std::string& key :
       std::span(comparison.differing).first(std::min(kMostRows, comparison.differing.size()))) {
    cells = {key};
    for (const System& system : comparison.systems) cells.push_back(clipped(fact_of(system.configuration, key), 48));
    table.add(cells);
  }
  write_table(out, "Differences of build and configuration", table);
  write_left_out(out, kMostRows, comparison.differing.size());
}

}  // namespace

void write_comparison_text(std::ostream& out, const Comparison& comparison, bool colour) {
  write_systems(out, comparison);
  write_figures(out, comparison);
  write_configuration(out, comparison);
  write_scores(out, comparison);
  write_notices(out, notices_of(comparison), colour);
  out << '\n';
  if (const std::string assumption = assumption_of(comparison); !assumption.empty()) out << assumption << '\n';
  if (comparison.verdict != Verdict::pass)
    out << painted(capitals(comparison.verdict), comparison.verdict, colour) << ": ";
  out << shown(headline_of(comparison)) << '\n';
}

}  // namespace shakedown::history
