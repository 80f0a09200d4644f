#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "reports/drawing.hpp"
#include "reports/sections/sections.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

using Kind = Episode::Kind;

constexpr std::size_t kMostLanesOfNodes = 10;
constexpr std::size_t kMostEpisodes = 60;
constexpr double kLaneHeight = 22;
constexpr double kLeft = 170;

struct Wording {
  Kind kind;
  const char* lane;
  const char* one;
};

constexpr std::array<Wording, 6> kWordings{{{Kind::down, "Other nodes down", "Down"},
                                            {Kind::rebooted, "Reboots", "Rebooted"},
                                            {Kind::interrupted, "Interrupted jobs", "Job interrupted"},
                                            {Kind::wrong, "Wrong answers", "Wrong answer"},
                                            {Kind::excused, "Excused outages", "Excused outage"},
                                            {Kind::unwatched, "Not watched", "Not watched"}}};

struct Lane {
  std::string label;
  std::vector<const Episode*> episodes;
};

std::string where(const Episode& episode) { return episode.nodes.empty() ? "all nodes" : episode.nodes; }

// One for each of the nodes that were down longest, and one for each kind of episode.
std::vector<Lane> lanes_of(const Ledger& ledger) {
  std::map<std::string, double> lost;
  for (const Episode& episode : ledger.timeline)
    if (episode.kind == Kind::down) lost[where(episode)] += episode.end - episode.begin;
  std::multimap<double, std::string, std::greater<>> by_loss;
  for (const auto& [nodes, seconds] : lost) by_loss.emplace(seconds, nodes);
  std::vector<Lane> lanes;
  std::map<std::string, std::size_t> own;
  for (const auto& [seconds, nodes] : by_loss) {
    if (lanes.size() == kMostLanesOfNodes) break;
    own.emplace(nodes, lanes.size());
    lanes.push_back({clipped(nodes, 18) + " down"});
  }
  std::map<Kind, std::size_t> shared;
  for (const Wording& wording : kWordings) {
    shared.emplace(wording.kind, lanes.size());
    lanes.push_back({wording.kind == Kind::down && own.empty() ? "Nodes down" : wording.lane});
  }
  for (const Episode& episode : ledger.timeline) {
    const bool has_own = episode.kind == Kind::down && own.contains(where(episode));
    lanes[has_own ? own.at(where(episode)) : shared.at(episode.kind)].episodes.push_back(&episode);
  }
  if (!own.empty() && own.size() == lost.size()) lanes.erase(lanes.begin() + std::ssize(own));
  return lanes;
}

// The episodes come in order of time. What would only cover the one before is not drawn.
void add_lane(Element svg, const Scale& x, const Lane& lane, double y) {
  add_label(svg, 0, y + 15, "start", fitted_label(lane.label, kLeft - 10), "strong");
  add_label(svg, kPageWidth, y + 15, "end", lane.episodes.empty() ? "none" : grouped(lane.episodes.size()));
  add_path(svg, "grid", segment_outline(0, y + kLaneHeight, kPageWidth, y + kLaneHeight));
  std::array<std::string, 2> boxes;  // of what counts, and of what does not
  std::array<double, 2> covered{};
  for (const Episode* episode : lane.episodes) {
    const std::size_t idle =
        episode->excused || episode->kind == Kind::excused || episode->kind == Kind::unwatched ? 1 : 0;
    const double left = x(episode->begin);
    const double right = std::max(x(episode->end), left + 2);
    if (right <= covered.at(idle) + 0.5) continue;
    boxes.at(idle) += box_outline(left, y + 5, right - left, kLaneHeight - 10);
    covered.at(idle) = right;
  }
  if (!boxes[1].empty()) add_path(svg, "hollow", boxes[1]);
  if (!boxes[0].empty()) add_path(svg, "cell bad", boxes[0]);
}

void add_timeline(Element section, const Ledger& ledger) {
  const std::vector<Lane> lanes = lanes_of(ledger);
  const double bottom = kLaneHeight * static_cast<double>(lanes.size());
  const Element figure = add_figure(section, "Timeline");
  const Element svg = add_svg(figure, kPageWidth, bottom + kAxisHeight, "The episodes of the stability phase");
  Extent span;
  span.add(ledger.began);
  span.add(ledger.ended);
  const Scale x({.title = "Time", .kind = Axis::Kind::date}, span, kLeft, kPageWidth - 56, 9);
  add_horizontal_axis(svg, x, kPageWidth, 0, bottom);
  add_path(svg, "axis", box_outline(kLeft, 0.5, x(HUGE_VAL) - kLeft, bottom - 0.5));
  for (std::size_t i = 0; i < lanes.size(); ++i) add_lane(svg, x, lanes[i], kLaneHeight * static_cast<double>(i));
  const Element legend = add_legend(figure);
  add_path(add_key(legend, "counts against the machine"), "cell bad", box_outline(1, 1, 20, 10));
  add_path(add_key(legend, "counts neither for nor against it"), "hollow", box_outline(1, 1, 20, 10));
}

void add_episodes(Element section, const Ledger& ledger) {
  if (ledger.timeline.empty()) return;
  std::vector<const Episode*> listed;
  listed.reserve(ledger.timeline.size());
  for (const Episode& episode : ledger.timeline) listed.push_back(&episode);
  std::ranges::sort(listed, {}, [](const Episode* episode) {
    return std::tuple(episode->kind != Kind::wrong, episode->kind != Kind::excused, episode->begin - episode->end,
                      episode);
  });
  listed.resize(std::min(listed.size(), kMostEpisodes));
  std::ranges::sort(listed);
  section.add("h3", "Episodes");
  note_fewer(section, listed.size(), ledger.timeline.size());
  const Element table =
      add_table(section, {{"Began", "tight"}, {"Lasted", "number tight"}, {"What", "tight"}, {"Where"}, {"Detail"}});
  for (const Episode* episode : listed) {
    const Element row = table.add("tr");
    row.add("td", format_time(episode->begin), "tight");
    row.add("td", episode->end > episode->begin ? format_span(episode->end - episode->begin) : "", "number");
    const Element what = row.add("td", std::ranges::find(kWordings, episode->kind, &Wording::kind)->one, "tight name");
    if (episode->excused && episode->kind != Kind::excused) what.add("span", " excused", "aside");
    row.add("td", clipped(where(*episode), 200));
    row.add("td", clipped(episode->detail, 400));
  }
}

}  // namespace

void add_stability(const Outline& outline, const Dossier& dossier) {
  if (!dossier.judgement.ledger) return;
  const Ledger& ledger = *dossier.judgement.ledger;
  const Element section = outline.add(
      "Stability",
      fmt::format("{} from {} to {}. Excused outages, and times when the controller was down and nothing was "
                  "watched, count neither for nor against the machine.",
                  counted(ledger.nodes, "node"), format_time(ledger.began), format_time(ledger.ended)));
  const Element lines = section.add("dl", "", "pairs whole");
  for (const LedgerLine& line : ledger_lines(ledger)) {
    const Element entry = lines.add("div");
    entry.add("dt", line.metric.help);
    entry.add("dd", line.text, "name");
  }
  add_timeline(section, ledger);
  add_episodes(section, ledger);
}

}  // namespace shakedown
