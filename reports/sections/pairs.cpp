#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "acceptance/classes.hpp"
#include "acceptance/outliers.hpp"
#include "reports/drawing.hpp"
#include "reports/sections/sections.hpp"
#include "store/inventory_facts.hpp"
#include "store/link_figures.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostMatrices = 12;
constexpr std::size_t kMostCellsAcross = 50;
// How much worse than the median a cell of each shade is at least.
constexpr std::array kShortfalls{0.0, 0.1, 0.2, 0.4};
constexpr std::array kShadeMeanings{"within 10% of the median, or better", "10% to 20% worse", "20% to 40% worse",
                                    "over 40% worse"};

// The judge has given each retested cell the value of its retest.
bool is_matrix(const MeasurementTable& table, const FigureRow& row) {
  if (row.metric.kind != MetricKind::link || !row.swept.empty() || row.parameters.contains(kRetest)) return false;
  return std::ranges::any_of(row.points.front().figures, [&](const FigureVerdict* figure) {
    return table.peers[figure->row].size() == 1 && table.provenance[figure->row].contains(kRoundFact);
  });
}

// The nodes along either axis, by switch and then as selected, in blocks that share a cell.
struct Order {
  std::vector<std::string_view> names;
  std::vector<std::size_t> switch_starts;
  std::unordered_map<std::string_view, std::size_t> cell_of;
  std::size_t block = 1;
  std::size_t cells = 0;

  explicit Order(const Dossier& dossier) {
    std::map<std::string, std::vector<std::string_view>> by_switch;
    for (const NodeVerdict& node : dossier.judgement.nodes)
      if (is_host(node))
        by_switch[fact_of(inventory_of(dossier.run.inventory, node.name), kSwitchFact)].emplace_back(node.name);
    for (const auto& [name, nodes] : by_switch) {
      if (!names.empty()) switch_starts.push_back(names.size());
      names.insert(names.end(), nodes.begin(), nodes.end());
    }
    block = std::max<std::size_t>(1, (names.size() + kMostCellsAcross - 1) / kMostCellsAcross);
    cells = (names.size() + block - 1) / block;
    for (std::size_t i = 0; i < names.size(); ++i) cell_of.emplace(names[i], i / block);
  }
};

struct Cell {
  std::optional<std::size_t> shade;
  bool bad = false;
};

std::vector<Cell> cells_of(const Dossier& dossier, const FigureRow& row, const Order& order) {
  const MeasurementTable& table = dossier.run.measurements;
  std::vector<Cell> cells(order.cells * order.cells);
  for (const FigureVerdict* figure : row.points.front().figures) {
    if (table.peers[figure->row].size() != 1) continue;
    const auto from = order.cell_of.find(table.node[figure->row]);
    const auto to = order.cell_of.find(table.peers[figure->row].front());
    if (from == order.cell_of.end() || to == order.cell_of.end()) continue;
    Cell& cell = cells[from->second * order.cells + to->second];
    cell.bad = cell.bad || figure->slow || figure->verdict == Verdict::fail;
    if (std::isnan(figure->value)) continue;
    const double worse = shortfall(figure->value, row.points.front().median, row.metric.better);
    const auto shade =
        std::count_if(kShortfalls.begin() + 1, kShortfalls.end(), [&](double least) { return worse >= least; });
    cell.shade = std::max(cell.shade.value_or(0), static_cast<std::size_t>(shade));
  }
  return cells;
}

struct Grid {
  double edge;  // where the cells begin, on both axes
  double pitch;

  double operator()(double cell) const { return edge + pitch * cell; }
};

void add_cells(Element svg, const std::vector<Cell>& cells, std::size_t across, Grid at) {
  const double size = at.pitch - (at.pitch > 12 ? 1.5 : 0.5);
  std::array<std::string, kShortfalls.size()> boxes;
  std::array<std::string, 2> crosses;  // on light and on dark
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t from = i / across;
    const double x = at(static_cast<double>(i % across));
    const double y = at(static_cast<double>(from));
    const auto [shade, bad] = cells[i];
    if (shade) boxes.at(*shade) += box_outline(x, y, size, size);
    if (bad) crosses.at(shade.value_or(0) / 2) += cross_outline(x + size / 2, y + size / 2, std::min(0.28 * size, 7.0));
  }
  for (std::size_t shade = 0; shade < boxes.size(); ++shade)
    if (!boxes.at(shade).empty()) add_path(svg, fmt::format("shade{}", shade), boxes.at(shade));
  if (!crosses[0].empty()) add_path(svg, "sign", crosses[0]);
  if (!crosses[1].empty()) add_path(svg, "sign light", crosses[1]);
}

void add_matrix(Element figure, const std::vector<Cell>& cells, const Order& order) {
  double labels = 0;
  for (const std::string_view name : order.names) labels = std::clamp(label_width(name), labels, 100.0);
  const auto across = static_cast<double>(order.cells);
  const Grid at{labels + 6, std::min(44.0, (kHalfWidth - labels - 10) / across)};
  const Element svg = add_svg(figure, kHalfWidth, at(across) + 4, "Each pair of nodes");
  const auto every = static_cast<std::size_t>(at.pitch >= 14 ? 1 : 5);
  for (std::size_t cell = 0; cell < order.cells; cell += every) {
    const std::string name = fitted_label(order.names[cell * order.block], labels);
    const double middle = at(static_cast<double>(cell) + 0.5) + 3;
    add_label(svg, labels, middle, "end", name);
    add_label(svg, -labels, middle, "start", name).set("transform", "rotate(-90)");
  }
  add_cells(svg, cells, order.cells, at);
  if (order.switch_starts.size() > order.cells / 2) return;
  std::string borders;
  for (const std::size_t start : order.switch_starts) {
    const double line = at(static_cast<double>(start) / static_cast<double>(order.block)) - 0.25;
    borders += segment_outline(line, at(0), line, at(across)) + segment_outline(at(0), line, at(across), line);
  }
  if (!borders.empty()) add_path(svg, "axis", borders);
}

}  // namespace

void add_pairs(const Outline& outline, const Dossier& dossier) {
  const auto all =
      rows_where(dossier.figures, [&](const FigureRow& row) { return is_matrix(dossier.run.measurements, row); });
  const Order order(dossier);
  if (all.empty() || order.names.empty()) return;
  std::string note = "From the node of the row to the node of the column. A blank cell was not measured.";
  if (order.block > 1)
    note += fmt::format(" A cell shows the worst pair between two blocks of {} nodes, each named by its first.",
                        order.block);
  if (!order.switch_starts.empty()) note += " Nodes are in the order of their switches.";
  const Element section = outline.add("Pairs", note);
  const auto matrices = most_telling(all, kMostMatrices);
  note_fewer(section, matrices.size(), all.size());
  const Element legend = add_legend(section.add("div", "", "lead"));
  for (std::size_t shade = 0; shade < kShadeMeanings.size(); ++shade)
    add_path(add_key(legend, kShadeMeanings.at(shade)), fmt::format("shade{}", shade), box_outline(10, 0, 12, 12));
  add_path(add_key(legend, "found slow or broken"), "sign", cross_outline(16, 6));
  const Element gallery = add_gallery(section);
  for (const FigureRow* row : matrices) {
    const Element figure = add_figure(gallery, *row);
    add_matrix(figure, cells_of(dossier, *row, order), order);
    figure.add("small", fmt::format("The median of {} is {}.", counted(row->points.front().measured, "figure"),
                                    row->describe_median()));
  }
}

}  // namespace shakedown
