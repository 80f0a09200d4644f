#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "acceptance/wording.hpp"
#include "reports/drawing.hpp"
#include "reports/sections/sections.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostRows = 400;
constexpr std::size_t kMostDots = 16;
constexpr std::size_t kMostLimits = 6;
constexpr double kWidth = 320;
constexpr double kLeft = 20;
constexpr double kRight = kWidth - 36;
constexpr double kBase = 25;  // the height of the bars' foot
constexpr double kTallest = 20;
constexpr double kBinWidth = 3;
constexpr std::size_t kBins = 107;
// No axis is narrower than this share on either side of the median, so that noise does not look like spread.
constexpr double kLeastReach = 0.05;

struct Limits {
  std::set<double> contract;
  std::set<double> fleet;
};

Limits limits_of(const Dossier& dossier, const Spread& spread) {
  Limits limits;
  const auto add = [](std::set<double>& set, std::optional<double> limit) {
    if (limit && std::isfinite(*limit) && set.size() < kMostLimits) set.insert(*limit);
  };
  for (const FigureVerdict* figure : spread.figures) {
    if (figure->group != kNoGroup) add(limits.fleet, dossier.judgement.groups[figure->group].limit);
    if (!figure->by_contract) continue;
    const auto [min, max] = contract_limits(dossier, *figure);
    add(limits.contract, min);
    add(limits.contract, max);
  }
  return limits;
}

void add_values(Element svg, const Scale& x, const Spread& spread) {
  std::array<double, kBins> counts{};
  std::array<bool, kBins> failed{};
  for (const FigureVerdict* figure : spread.figures) {
    if (std::isnan(figure->value)) continue;
    const double at = x(figure->value);
    const auto bin = static_cast<std::size_t>(at / kBinWidth);
    if (spread.measured > kMostDots) {
      ++counts.at(bin);
      failed.at(bin) = failed.at(bin) || figure->verdict == Verdict::fail;
    } else if (figure->verdict == Verdict::fail) {
      add_path(svg, "cross", cross_outline(at, kBase - 8));
    } else {
      add_dot(svg, "dot faint", at, kBase - 8, 3.2);
    }
  }
  if (spread.measured <= kMostDots) return;
  const double most = std::ranges::max(counts);
  std::string bars;
  std::string crosses;
  double taken = -HUGE_VAL;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const double left = kBinWidth * static_cast<double>(bin);
    const double height = std::max(1.5, kTallest * counts.at(bin) / most);
    if (counts.at(bin) > 0) bars += box_outline(left, kBase - height, kBinWidth - 0.5, height);
    if (!failed.at(bin) || left < taken) continue;
    crosses += cross_outline(left + kBinWidth / 2, std::max(3.0, kBase - height - 6), 2.5);
    taken = left + 2 * kBinWidth;
  }
  add_path(svg, "bars", bars);
  if (!crosses.empty()) add_path(svg, "cross", crosses);
}

void add_strip(Element cell, const FigureRow& row, const Limits& limits) {
  const Spread& spread = row.points.front();
  Extent extent;
  for (const double value :
       {spread.least, spread.greatest, spread.median * (1 - kLeastReach), spread.median * (1 + kLeastReach)})
    extent.add(value);
  for (const std::set<double>* set : {&limits.contract, &limits.fleet})
    for (const double limit : *set) extent.add(limit);
  Scale x({.unit = row.metric.unit, .kind = Axis::Kind::fitted}, extent, kLeft, kRight, 5);
  x.shorten_labels();
  const Element svg = add_svg(cell, kWidth, kBase + 18, "The spread of " + row.name());
  add_path(svg, "axis",
           segment_outline(kLeft, kBase, kRight, kBase) + add_tick_labels(svg, x, kWidth, kBase, kBase, "minor"));
  add_values(svg, x, spread);
  for (const double limit : limits.fleet) add_path(svg, "mark", segment_outline(x(limit), 0, x(limit), kBase));
  for (const double limit : limits.contract)
    add_path(svg, "limit", segment_outline(x(limit), 0, x(limit), kBase))
        .add("title", describe_value(limit, row.metric));
}

void add_result(Element cell, const FigureRow& row) {
  if (row.has_verdict())
    add_badge(cell, row.verdict());
  else
    add_tag(cell, row.status());
  if (const std::size_t failed = row.total(&Spread::failed); failed > 0) {
    std::size_t all = 0;
    for (const Spread& point : row.points) all += point.figures.size();
    if (all > 1) cell.add("small", fmt::format("{} of {}", grouped(failed), grouped(all)));
  } else {
    cell.add("small", row.describe_share_judged());
  }
  cell.add("small", row.describe_tolerated());
}

void add_row(Element table, const Dossier& dossier, const FigureRow& row, bool with_strips) {
  const Element line = table.add("tr");
  line.add("td", clipped(row.name(), 200), "name")
      .add("small", clipped(describe(row.metric.help, row.parameters), 400));
  const Spread& spread = row.points.front();
  const Element value = line.add("td", "", "number");
  if (row.swept.empty()) {
    value.add("b", clipped(row.describe_median(), 40));
    value.add("small", clipped(row.describe_range(), 80));
  } else {
    for (const Spread* end : {&spread, &row.points.back()}) value.add("div", clipped(row.describe_point(*end), 60));
  }
  if (with_strips) {
    const Element cell = line.add("td", "", "strip");
    if (row.swept.empty() && spread.measured > 0) {
      const Limits limits = limits_of(dossier, spread);
      if (spread.least != spread.greatest || !limits.contract.empty() || !limits.fleet.empty())
        add_strip(cell, row, limits);
      else if (spread.measured > 1)
        cell.add("small", fmt::format("all {} alike", grouped(spread.measured)));
    } else if (row.total(&Spread::measured) > 0) {
      cell.add("small", fmt::format("{} points: see ", row.points.size())).add("a", "Curves").set("href", "#curves");
    }
  }
  add_result(line.add("td", "", "number"), row);
}

void add_strip_legend(Element parent) {
  const Element legend = add_legend(parent);
  add_dot(add_key(legend, "one figure"), "dot faint", 16, 6, 3.2);
  add_path(add_key(legend, "many, by their number"), "bars",
           box_outline(10, 8, 3, 4) + box_outline(14, 0, 3, 12) + box_outline(18, 5, 3, 7));
  add_path(add_key(legend, "failed"), "cross", cross_outline(16, 6));
  add_path(add_key(legend, "limit of a clause"), "limit", "M18 0v12");
  add_path(add_key(legend, "limit drawn from like nodes"), "mark", "M18 0v12");
}

// By subsystem, in the order in which these first come, and in each the speeds before the readings.
void sort_by_subsystem(std::vector<const FigureRow*>& rows) {
  std::map<std::string_view, std::size_t> places{{"", 0}};
  for (const FigureRow* row : rows) places.emplace(row->metric.subsystem, places.size());
  std::ranges::sort(rows, {}, [&](const FigureRow* row) {
    return std::tuple(places.at(row->metric.subsystem), !is_speed(&row->metric), row);
  });
}

void add_figure_table(Element section, const Dossier& dossier, const std::vector<const FigureRow*>& rows) {
  const bool with_strips = std::ranges::any_of(rows, [](const FigureRow* row) {
    return row->swept.empty() && (row->points.front().measured > 1 || row->points.front().judged > 0);
  });
  const Element note = section.add("p", "Each figure is the median of its samples.", "soft lead");
  if (!std::ranges::all_of(rows, &FigureRow::has_verdict))
    note.text(" One that is \u201crecorded\u201d was held against no limit.");
  if (std::ranges::any_of(rows, [](const FigureRow* row) { return row->total(&Spread::excused) > 0; }))
    note.text(" One that is \u201ctolerated\u201d is outside a limit, but fails no node by itself.");
  std::vector<Heading> headings{{"Metric"},
                                {dossier.run.nodes.size() > 1 ? "Median and range" : "Measured", "number"},
                                {"Result", "number tight"}};
  if (with_strips) {
    note.text(" Each row has its own axis, which need not start at zero.");
    add_strip_legend(section.add("div", "", "lead"));
    headings.insert(headings.begin() + 2, {"Spread and limits", "strip"});
  }
  const Element table = add_table(section, headings).set("class", "figures");
  for (std::string_view subsystem; const FigureRow* row : rows) {
    if (row->metric.subsystem != subsystem)
      table.add("tr", "", "cause")
          .add("th", clipped(row->metric.subsystem, 100))
          .set("colspan", std::to_string(headings.size()));
    subsystem = row->metric.subsystem;
    add_row(table, dossier, *row, with_strips);
  }
}

}  // namespace

void add_spreads(const Outline& outline, const Dossier& dossier) {
  if (dossier.figures.empty()) return;
  const Element section = outline.add("Figures");
  const auto all = rows_where(dossier.figures, [](const FigureRow& row) { return row.applies(); });
  auto rows = most_telling(all, kMostRows);
  sort_by_subsystem(rows);
  note_fewer(section, rows.size(), all.size());
  if (!rows.empty()) add_figure_table(section, dossier, rows);
  std::vector<std::string> absent;
  for (const FigureRow& row : dossier.figures)
    if (!row.applies()) absent.push_back(describe(row.name(), row.parameters));
  if (!absent.empty())
    section.add("p", clipped("Not applicable here: " + joined(absent, ", ") + ".", kLongestText), "soft minor");
}

}  // namespace shakedown
