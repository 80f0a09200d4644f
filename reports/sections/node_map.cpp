#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "reports/drawing.hpp"
#include "reports/sections/sections.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostNamed = 48;
constexpr std::size_t kMostClasses = 12;
constexpr std::size_t kRowsOnASheet = 100;
constexpr std::size_t kMostTips = 500;  // in one drawing

using Nodes = std::span<const NodeVerdict* const>;

enum State : std::size_t { passed, waived, incomplete, failed, states };
constexpr std::array<const char*, states> kClasses{"cell", "cell waived", "cell open", "cell bad"};
constexpr std::array<const char*, states> kMeanings{"passed", "passed by a waiver", "not fully measured", "failed"};

State state_of(const NodeVerdict& node) {
  if (node.verdict != Verdict::pass) return node.verdict == Verdict::fail ? failed : incomplete;
  return std::ranges::all_of(node.findings, &std::string::empty, &Finding::waiver) ? passed : waived;
}

// Squares, each with the sign of its state.
class Cells {
 public:
  void add(State state, double x, double y, double size) {
    boxes_.at(state) += box_outline(x, y, size, size);
    const double near = 0.25 * size;
    const double far = 0.75 * size;
    if (state == failed) signs_.at(state) += cross_outline(x + size / 2, y + size / 2, near);
    if (state == incomplete) signs_.at(state) += segment_outline(x + near, y + far, x + far, y + near);
    if (state == waived) signs_.at(state) += segment_outline(x + near, y + size / 2, x + far, y + size / 2);
  }

  void draw(Element svg) const {
    for (const State state : {passed, waived, incomplete, failed}) {
      if (!boxes_.at(state).empty()) add_path(svg, kClasses.at(state), boxes_.at(state));
      if (!signs_.at(state).empty()) add_path(svg, state == failed ? "sign light" : "sign", signs_.at(state));
    }
  }

 private:
  std::array<std::string, states> boxes_;
  std::array<std::string, states> signs_;
};

void add_grid(Element parent, Nodes nodes, std::size_t columns) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  double left = 0;
  for (std::size_t i = 0; i < nodes.size(); i += columns) left = std::clamp(label_width(nodes[i]->name), left, 180.0);
  const double pitch = std::min(24.0, (kPageWidth - left - 8) / real(columns));
  const double size = pitch - (pitch > 12 ? 2 : 1);
  const std::size_t rows = (nodes.size() + columns - 1) / columns;
  const std::size_t labelled = pitch >= 13 ? 1 : 5;
  const Element svg = add_svg(parent.add("figure"), kPageWidth, 22 + pitch * real(rows), "The verdict of each node");
  const auto x = [&](std::size_t i) { return left + 8 + pitch * real(i % columns); };
  const auto y = [&](std::size_t i) { return 18 + pitch * real(i / columns); };
  for (std::size_t column = 0; column < columns; column += labelled == 1 ? 5U : 10U)
    add_label(svg, x(column) + size / 2, 12, "middle", fmt::format("+{}", column));
  Cells cells;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i % (columns * labelled) == 0)
      add_label(svg, left, y(i) + size / 2 + 4, "end", fitted_label(nodes[i]->name, left));
    cells.add(state_of(*nodes[i]), x(i), y(i), size);
  }
  cells.draw(svg);
  for (std::size_t i = 0, tips = 0; i < nodes.size() && tips < kMostTips; ++i) {
    if (state_of(*nodes[i]) == passed || nodes[i]->findings.empty()) continue;
    add_path(svg, "tip", box_outline(x(i), y(i), size, size))
        .add("title", clipped(nodes[i]->name + ": " + nodes[i]->findings.front().headline, 120));
    ++tips;
  }
}

void add_names(Element parent, Nodes nodes) {
  const Element list = parent.add("p", "", "chips");
  for (const NodeVerdict* node : nodes)
    add_badge(list, node->verdict, clipped(node->name, 40) + (state_of(*node) == waived ? " (waived)" : ""));
}

void add_class(Element parent, Nodes nodes, std::size_t columns) {
  for (std::size_t first = 0; first < nodes.size(); first += columns * kRowsOnASheet)
    add_grid(parent, nodes.subspan(first, std::min(columns * kRowsOnASheet, nodes.size() - first)), columns);
  const Element legend = add_legend(parent);
  for (const State state : {passed, waived, incomplete, failed}) {
    const auto count = std::ranges::count_if(nodes, [&](const NodeVerdict* node) { return state_of(*node) == state; });
    if (count == 0) continue;
    Cells sample;
    sample.add(state, 10, 0, 12);
    sample.draw(add_key(legend, fmt::format("{} {}", grouped(static_cast<std::size_t>(count)), kMeanings.at(state))));
  }
}

}  // namespace

void add_node_map(const Outline& outline, const Dossier& dossier) {
  const Judgement& judgement = dossier.judgement;
  const auto hosts = static_cast<std::size_t>(std::ranges::count_if(judgement.nodes, is_host));
  if (hosts < 2) return;
  std::map<std::string, std::vector<const NodeVerdict*>> classes;
  for (const NodeVerdict& node : judgement.nodes)
    if (is_host(node)) classes[judgement.classes.size() <= kMostClasses ? node.node_class : ""].push_back(&node);
  const bool named = hosts <= kMostNamed;
  const Element section = outline.add("Nodes", named ? ""
                                                     : "A square for each node, in the order in which they were "
                                                       "selected. A row starts with the node named beside it.");
  std::size_t columns = 25;
  if (hosts > 250) columns = hosts > 2000 ? 100 : 50;
  for (const auto& [name, nodes] : classes) {
    if (classes.size() > 1) section.add("h3", name.empty() ? "Measured, but not selected" : clipped(name, 200));
    if (named)
      add_names(section, nodes);
    else
      add_class(section, nodes, columns);
  }
}

}  // namespace shakedown
