#include <fmt/format.h>

#include <algorithm>

#include "acceptance/wording.hpp"
#include "reports/chart.hpp"
#include "reports/history/comparison.hpp"
#include "reports/history/comparison_words.hpp"
#include "reports/page.hpp"
#include "reports/summary.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

constexpr std::size_t kMostRows = 100;
constexpr std::size_t kRowsInChart = 24;
constexpr std::size_t kSystemsAbreast = 4;

ChartInterval interval_of(std::string label, const Ratio& ratio) {
  return {std::move(label), ratio.value, ratio.low, ratio.high, !ratio.is_clear(), ratio_words(ratio)};
}

void add_intervals(Element parent, const Comparison& comparison, const std::string& caption,
                   std::span<const ChartInterval> rows) {
  const std::string& reference = comparison.systems.front().name;
  while (!rows.empty()) {
    const std::span<const ChartInterval> some = rows.first(std::min(rows.size(), kRowsInChart));
    rows = rows.subspan(some.size());
    add_interval_chart(add_figure(parent, caption), {.x = {"Times as good as " + reference, "", Axis::Kind::from_zero},
                                                     .rows = {some.begin(), some.end()},
                                                     .references = {{1, reference}},
                                                     .solid = "a clear difference",
                                                     .hollow = "no clear difference"});
  }
}

void add_ratio(Element cell, const Ratio& ratio, Better better = Better::higher) {
  cell.add("small", ratio_words(ratio));
  cell.add("small", sense_of(ratio, better));
}

// Tables with a column for each system go on in a second one when there are many.
template <class Fill>
void add_abreast(Element parent, const Comparison& comparison, std::string_view first, std::string_view css_class,
                 Fill fill) {
  for (std::size_t begin = 0; begin < comparison.systems.size(); begin += kSystemsAbreast) {
    std::vector<Heading> headings{{first}};
    std::vector<std::size_t> indices;
    for (std::size_t index = begin; index < std::min(begin + kSystemsAbreast, comparison.systems.size()); ++index) {
      headings.push_back({comparison.systems[index].name, css_class});
      indices.push_back(index);
    }
    fill(add_table(parent, headings), indices);
  }
}

void add_systems(Element parent, const Comparison& comparison) {
  const Element table = add_table(parent, {{"System"},
                                           {"Measured"},
                                           {"Plan"},
                                           {"Watts a node", "number"},
                                           {"Price of a node", "number"},
                                           {"Score per node", "number"}});
  for (std::size_t index = 0; const System& system : comparison.systems) {
    const Element row = table.add("tr");
    const char* paired = comparison.paired[index] ? "the reference's machines" : "";
    row.add("td", system.name, "name").add("small", index == 0 ? "reference" : paired);
    row.add("td", size_of(system)).add("small", fact_of(system.configuration, "cpu.model"));
    row.add("td", system.plan).add("small", day_of(system.started));
    const auto& [price, watts, cores, gpus] = system.per_node;
    row.add("td", watts ? fmt::format("{:.0f}", *watts) : "not given", watts ? "number" : "number soft");
    row.add("td", price ? format_number(*price) + " " + comparison.currency : "not given",
            price ? "number" : "number soft");
    const Measures& per = comparison.scores[index++].per;
    const Element score = row.add("td", "", "number");
    if (per.empty())
      add_badge(score, Verdict::incomplete, "none");
    else
      score.text(ratio_words(per.at(Basis::node).ratio.value_or(Ratio{1, 1, 1})));
    if (!system.departures.empty()) score.add("small", counted(system.departures.size(), "departure"));
  }
}

void add_scores(Element body, const Comparison& comparison) {
  std::vector<ChartInterval> intervals;
  for (const Basis basis : bases_of(comparison))
    for (std::size_t index = 1; index < comparison.systems.size(); ++index)
      if (const Measures& per = comparison.scores[index].per; per.contains(basis))
        intervals.push_back(interval_of(comparison.systems[index].name + ", " +
                                            (basis == Basis::price ? "per price" : basis_words(comparison, basis)),
                                        per.at(basis).ratio.value_or(Ratio{})));
  if (intervals.empty()) return;
  std::vector<std::string> weights;
  for (const Row& row : comparison.rows)
    if (row.weight > 0) weights.push_back(describe_share(row.weight) + " " + label_of(comparison, row));
  const Element section = add_section(
      body, "Score", "The weighted geometric mean of the ratios, with its 95% interval: " + some_of(weights, 10) + ".");
  add_intervals(section, comparison, "", intervals);
  if (!has_core_hours(comparison)) return;
  section.add("h3", "What an hour is worth in core-hours of " + comparison.systems.front().name);
  std::vector<Heading> headings{{"System"}};
  std::vector<Basis> bases;
  for (const auto& [basis, heading] :
       {std::pair{Basis::node, "A node-hour"}, {Basis::core, "A core-hour"}, {Basis::gpu, "A GPU-hour"}}) {
    if (std::ranges::none_of(comparison.scores,
                             [&, wanted = basis](const Score& score) { return score.core_hours.contains(wanted); }))
      continue;
    headings.push_back({heading, "number"});
    bases.push_back(basis);
  }
  const Element table = add_table(section, headings);
  for (std::size_t index = 0; const Score& score : comparison.scores) {
    const Element row = table.add("tr");
    row.add("td", comparison.systems[index++].name, "name");
    for (const Basis basis : bases)
      row.add("td", score.core_hours.contains(basis) ? ratio_words(score.core_hours.at(basis)) : "", "number");
  }
}

void add_figure_row(Element table, const Row& row, Basis basis, std::span<const std::size_t> indices) {
  const Element line = table.add("tr");
  line.add("td", name_of(row.key)).add("small", describe(row.key.likeness));
  for (const std::size_t index : indices) {
    const Cell& cell = row.cells[index];
    const auto measure = cell.per.find(basis);
    const Element place = line.add("td", "", "number");
    if (measure == cell.per.end()) {
      place.add("span", "none", "soft");
    } else {
      place.text(format_quantity(measure->second.value * basis_scale(basis), row.metric.unit));
      if (const std::optional<Ratio>& ratio = measure->second.ratio) add_ratio(place, *ratio, row.metric.better);
    }
    if (cell.figure && basis == Basis::node) place.add("small", evidence_of(*cell.figure));
  }
}

void add_ratio_charts(Element section, const Comparison& comparison, std::span<const Row* const> rows) {
  for (std::size_t index = 1; index < comparison.systems.size(); ++index) {
    std::vector<ChartInterval> intervals;
    for (const Row* row : rows)
      if (const Measures& per = row->cells[index].per; !per.empty())
        if (const std::optional<Ratio>& ratio = per.at(Basis::node).ratio) {
          const bool inverted = row->metric.better == Better::lower;
          intervals.push_back(
              interval_of((inverted ? "1 / " : "") + label_of(comparison, *row), inverted ? ratio->inverse() : *ratio));
        }
    add_intervals(section, comparison, comparison.systems[index].name + ", per node", intervals);
  }
}

void add_figures(Element body, const Comparison& comparison) {
  std::vector<const Row*> all;
  for (const Row& row : comparison.rows)
    if (!row.inside_sweep) all.push_back(&row);
  if (all.empty()) return;
  const Element section = add_section(
      body, "Figures",
      "Means over the nodes that gave a value, and their ratios to the reference's. Each interval is 95% by itself, so "
      "about one in twenty equal figures will seem to differ.");
  const std::span<const Row* const> rows = first_of(all, kMostRows, section);
  add_ratio_charts(section, comparison, rows);
  for (const Basis basis : kBases) {
    std::vector<const Row*> known;
    for (const Row* row : rows)
      if (basis == Basis::node ||
          std::ranges::count_if(row->cells, [&](const Cell& cell) { return cell.per.contains(basis); }) > 1)
        known.push_back(row);
    if (known.empty()) continue;
    section.add("h3", "Figures " + basis_words(comparison, basis));
    add_abreast(section, comparison, "Figure", "number", [&](Element table, std::span<const std::size_t> indices) {
      for (const Row* row : known)
        if (std::ranges::any_of(indices, [&](std::size_t index) { return row->cells[index].figure != nullptr; }))
          add_figure_row(table, *row, basis, indices);
    });
  }
}

void add_configuration(Element body, const Comparison& comparison) {
  if (comparison.differing.empty()) return;
  const Element section = add_section(body, "Differences of build and configuration");
  const std::span<const std::string> keys = first_of(comparison.differing, kMostRows, section);
  add_abreast(section, comparison, "Fact", "", [&](Element table, std::span<const std::size_t> indices) {
    for (const std::string& key : keys) {
      const Element row = table.add("tr");
      row.add("td", key, "soft place");
      for (const std::size_t index : indices)
        row.add("td", clipped(fact_of(comparison.systems[index].configuration, key), 400));
    }
  });
}

}  // namespace

void write_comparison_page(std::ostream& out, const Comparison& comparison) {
  std::vector<std::string> others;
  for (const System& system : std::span(comparison.systems).subspan(1)) others.push_back(system.name);
  const std::string title = some_of(others) + " against " + comparison.systems.front().name;
  const Page page(title, title);
  const Element header = add_masthead(page.body(), "Comparison", title, {});
  const Element banner = add_banner(header, comparison.verdict,
                                    comparison.verdict == Verdict::pass ? "COMPLETE" : capitals(comparison.verdict),
                                    headline_of(comparison));
  if (comparison.verdict != Verdict::pass)
    banner.add("p", "Some results are wrong, missing or irregular: see the notices.");
  add_systems(header, comparison);
  header.add("small", assumption_of(comparison));
  add_scores(page.body(), comparison);
  add_notices(page.body(), "Notices", notices_of(comparison));
  add_figures(page.body(), comparison);
  add_configuration(page.body(), comparison);
  page.write(out);
}

}  // namespace shakedown::history
