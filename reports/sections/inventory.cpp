#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "acceptance/classes.hpp"
#include "reports/sections/sections.hpp"
#include "store/inventory_facts.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostDifferences = 200;
constexpr std::size_t kMostVariants = 6;
constexpr std::size_t kMostClasses = 12;
constexpr std::size_t kMostFacts = 300;
constexpr std::size_t kLongestValue = 300;

void add_difference(Element table, const InventoryDifference& difference, bool with_class) {
  const std::size_t listed = std::min(difference.variants.size(), kMostVariants);
  for (std::size_t i = 0; i < listed; ++i) {
    const auto& [value, nodes] = difference.variants[i];
    const bool last = i + 1 == listed;
    const Element row = table.add("tr", "", last ? "" : "joined");
    const Element key = row.add("td", i == 0 ? clipped(difference.key, 200) : "", "name");
    if (i == 0 && with_class) key.add("small", clipped(difference.node_class, 200));
    row.add("td", clipped(describe_fact(difference.key, value), kLongestValue), i == 0 ? "" : "name");
    row.add("td", grouped(nodes.size()), "number");
    const Element which = row.add("td", i == 0 && nodes.size() > 8 && listed == difference.variants.size()
                                            ? "all others"
                                            : folded_within(nodes, kLongestHostList));
    if (last && listed < difference.variants.size())
      which.add("small", counted(difference.variants.size() - listed, "more value") + " in the JSON report");
  }
}

// What all nodes of the class agree on, of those that have an inventory.
Facts common_facts(const Run& run, const FleetClass& members) {
  std::optional<Facts> common;
  for (const std::string& node : members.nodes) {
    const Facts& facts = inventory_of(run.inventory, node);
    if (facts.empty()) continue;
    if (!common) common = facts;
    std::erase_if(*common, [&](const auto& fact) {
      const auto other = facts.find(fact.first);
      return fact.second.empty() || other == facts.end() || !same_fact(fact.first, fact.second, other->second);
    });
  }
  return common.value_or(Facts());
}

void add_common_facts(Element section, const Run& run, const FleetClass& members, bool with_class) {
  const Facts facts = common_facts(run, members);
  if (facts.empty()) return;
  if (run.nodes.size() > 1)
    section.add("h3", with_class ? fmt::format("Alike in class {}, {}", clipped(members.name, 200),
                                               counted(members.nodes.size(), "node"))
                                 : "Alike on all nodes");
  note_left_out(section, kMostFacts, facts.size());
  const Element list = section.add("dl", "", "pairs minor");
  for (std::size_t count = 0; const auto& [key, value] : facts) {
    if (++count > kMostFacts) break;
    const Element entry = list.add("div");
    entry.add("dt", clipped(key, 200));
    entry.add("dd", clipped(describe_fact(key, value), kLongestValue));
  }
}

}  // namespace

void add_inventory(const Outline& outline, const Dossier& dossier) {
  const Judgement& judgement = dossier.judgement;
  if (dossier.run.inventory.empty()) return;
  const bool with_class = judgement.classes.size() > 1;
  const Element section = outline.add("Inventory");
  if (!judgement.differences.empty()) {
    section.add("h3", "Differences between like nodes");
    const auto listed = first_of(judgement.differences, kMostDifferences, section);
    const Element table = add_table(section, {{"Fact"}, {"Value"}, {"Nodes", "number tight"}, {"Which"}});
    for (const InventoryDifference& difference : listed) add_difference(table, difference, with_class);
  } else if (dossier.run.inventory.size() > judgement.classes.size()) {
    section.add("p", "No difference was found between like nodes. Serial numbers are in the JSON report.", "soft lead");
  }
  for (const FleetClass& members : first_of(judgement.classes, kMostClasses, section))
    add_common_facts(section, dossier.run, members, with_class);
}

}  // namespace shakedown
