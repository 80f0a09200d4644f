// Criteria on the inventory.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "acceptance/classes.hpp"
#include "acceptance/clause.hpp"
#include "acceptance/contract.hpp"
#include "acceptance/wording.hpp"
#include "store/inventory_facts.hpp"
#include "store/pattern.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

struct Fact {
  std::size_t node = 0;
  std::string key;
  std::string value;
  std::string required;  // empty where the criterion has limits
};

bool is_as_required(const Fact& fact, const Criterion& criterion) {
  const std::optional<double> number = parse_number(fact.value);
  if (criterion.min || criterion.max) return number && meets(criterion, *number);
  if (criterion.equals.empty()) return same_fact(fact.key, fact.value, fact.required);
  // The contract says what is installed, of which the system sees a little less.
  if (const auto installed = parse_number(fact.required); number && installed && fact.key.starts_with("memory."))
    return same_memory(*number, *installed) || (*number < *installed && !short_of_installed(*number, *installed));
  return matches_pattern(fact.required, fact.value) || same_fact(fact.key, fact.value, fact.required);
}

// Where the nodes only have to be alike, each is held to the commonest value in its class.
void require_commonest(const Docket& docket, std::vector<Fact>& facts) {
  std::map<std::pair<std::string, std::string>, std::map<std::string, std::size_t>> counts;
  const auto kin = [&](const Fact& fact) { return std::pair(docket.result.nodes[fact.node].node_class, fact.key); };
  for (const Fact& fact : facts) {
    auto& values = counts[kin(fact)];
    const auto like = fact.key.ends_with("bytes")
                          ? std::ranges::find_if(
                                values, [&](const auto& entry) { return same_fact(fact.key, entry.first, fact.value); })
                          : values.end();
    ++(like == values.end() ? values[fact.value] : like->second);
  }
  std::map<std::pair<std::string, std::string>, std::string> commonest;
  for (const auto& [key, values] : counts)
    commonest[key] = std::ranges::max_element(values, {}, [](const auto& entry) { return entry.second; })->first;
  for (Fact& fact : facts) fact.required = commonest.at(kin(fact));
}

Finding mismatch(const Fact& fact, const Criterion& criterion) {
  const bool alike = criterion.equals.empty() && !fact.required.empty();
  return {.cause = "wrong_fact",
          .metric = fact.key,
          .message = fmt::format("{} is {} (required: {})", fact.key, describe_fact(fact.key, fact.value),
                                 alike ? describe_fact(fact.key, fact.required) + ", like others of its class"
                                       : describe_limits(criterion))};
}

}  // namespace

CriterionVerdict hold_inventory_to(Docket& docket, const Criterion& criterion) {
  Clause clause(docket, criterion);
  std::vector<Fact> facts;
  for (std::size_t node = 0; node < docket.selected; ++node) {
    if (!clause.is_owed_by(node)) continue;
    const std::size_t before = facts.size();
    for (const auto& [key, value] : inventory_of(docket.run.inventory, docket.result.nodes[node].name))
      if (matches_pattern(criterion.metric, key)) facts.push_back({node, key, value, criterion.equals});
    if (facts.size() == before)
      clause.count_unmeasured(node, {.cause = "unmeasured",
                                     .metric = criterion.metric,
                                     .message = fmt::format("its inventory has no {} (required: {})", criterion.metric,
                                                            describe_limits(criterion)),
                                     .clause = criterion.clause});
  }
  if (criterion.equals.empty() && !criterion.min && !criterion.max) require_commonest(docket, facts);

  const auto charge_of = [&](const Fact& fact) { return Charge{fact.key, "", criterion.clause, "wrong_fact"}; };
  std::vector<const Fact*> wrong;
  for (const Fact& fact : facts) {
    if (is_as_required(fact, criterion)) {
      clause.count_met(fact.node);
    } else {
      clause.count_missed(fact.node, charge_of(fact));
      wrong.push_back(&fact);
    }
  }
  const bool lost = clause.is_lost();
  for (const Fact* fact : wrong)
    clause.charge(fact->node, charge_of(*fact), lost, [&] { return mismatch(*fact, criterion); });
  if (!facts.empty()) {
    const Fact& shown = wrong.empty() ? facts.front() : *wrong.front();
    clause.tally.measured = describe_fact(shown.key, shown.value);
    clause.tally.place = docket.result.nodes[shown.node].name;
  }
  return std::move(clause).conclude();
}

}  // namespace shakedown
