#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "acceptance/wording.hpp"
#include "reports/methods.hpp"
#include "reports/sections/sections.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostExamples = 5000;
constexpr std::size_t kMostMethods = 100;
constexpr std::size_t kMostEvents = 40;
constexpr std::size_t kLongestPlan = 100'000;

// The first measurement of each row, or of each point of a sweep.
std::vector<Measurement> examples_of(const Dossier& dossier) {
  const MeasurementTable& table = dossier.run.measurements;
  std::vector<Measurement> examples;
  for (const FigureRow& row : dossier.figures) {
    for (const Spread& point : row.points) {
      if (examples.size() == kMostExamples) return examples;
      const std::uint32_t first = point.figures.front()->row;
      examples.push_back({.node = table.node[first],
                          .part = table.part[first],
                          .metric = table.metric[first],
                          .parameters = table.parameters[first],
                          .provenance = table.provenance[first]});
      examples.back().provenance.erase(kCause);
    }
  }
  return examples;
}

void add_methods(Element section, const Dossier& dossier) {
  const std::vector<Method> methods = methods_of(examples_of(dossier));
  if (methods.empty()) return;
  section.add("h3", dossier.run.nodes.size() > 1 ? "How the figures were measured, on the first node that has each"
                                                 : "How the figures were measured");
  const auto listed = first_of(methods, kMostMethods, section);
  const Element table = section.add("table").add("tbody");
  const auto line = [](const std::vector<std::string>& pieces) {
    return clipped(joined(pieces, " \u00b7 "), kLongestText);
  };
  for (const Method& method : listed) {
    const Element cell = table.add("tr").add("td");
    cell.add("code", clipped(method.command, kLongestText), "name");
    cell.add("div", clipped(method.metrics, 600));
    cell.add("small", line(method.facts));
    for (const Variant& variant : method.variants)
      cell.add("div", clipped(variant.figures, 300)).add("small", line(variant.facts));
    if (method.variants_left_out > 0)
      cell.add("small", fmt::format("The {} between these are in the JSON report.", method.variants_left_out));
  }
}

// What happens to every job is counted, and what is rare is listed.
void add_events(Element section, const std::vector<Event>& events) {
  if (events.empty()) return;
  std::map<std::string_view, std::size_t> counts;
  for (const Event& event : events) ++counts[event.kind];
  std::size_t commonest_listed = 0;
  std::multiset<std::size_t> sizes;
  for (const auto& [kind, count] : counts) sizes.insert(count);
  for (std::size_t listed = 0; const std::size_t size : sizes) {
    listed += size;
    if (listed <= kMostEvents)
      commonest_listed = size;
    else
      commonest_listed = std::min(commonest_listed, size - 1);
  }
  section.add("h3", "Events");
  std::vector<std::string> tallies;
  for (const auto& [kind, count] : counts)
    if (count > commonest_listed) tallies.push_back(fmt::format("{} \u201c{}\u201d", grouped(count), kind));
  if (!tallies.empty())
    section.add("p", clipped("Listed only in the JSON report: " + joined(tallies, ", ") + ".", kLongestText),
                "soft lead");
  const Element facts = add_facts(section);
  for (const Event& event : events)
    if (counts[event.kind] <= commonest_listed)
      add_fact(facts, format_time(event.time), clipped(describe_place(event.node, event.kind), 300) + " ")
          .add("span", clipped(event.detail, kLongestText), "soft");
}

}  // namespace

void add_appendix(const Outline& outline, const Dossier& dossier) {
  const Element section = outline.add("Appendix").set("class", "minor");
  add_methods(section, dossier);
  add_events(section, dossier.run.events);
  section.add("h3", "Plan");
  if (dossier.run.plan.empty())
    section.add("p", "The run has none.", "soft");
  else
    section.add("pre").lines(clipped(dossier.run.plan, kLongestPlan));
}

}  // namespace shakedown
