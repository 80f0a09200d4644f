#include "acceptance/inventory/odd_nodes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <unordered_map>

#include "acceptance/classes.hpp"
#include "acceptance/inventory/traits.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostListed = 4;
constexpr std::size_t kLongestHostList = 100;

struct Member {
  std::string name;
  const Facts* inventory = nullptr;
  std::vector<std::string> explained;   // the starts of the names of traits that a finding already accounts for
  std::vector<std::string_view> lacks;  // keys that most of the others have
};

// One node's value of a trait: empty if it has none.
struct Reading {
  std::string_view key;
  std::string_view value;
  std::string_view address;
};

struct Variant {
  std::string_view value;
  std::vector<std::size_t> members;
};

std::string listed(std::vector<std::string> items, std::string_view separator) {
  if (const std::size_t count = items.size(); count > kMostListed) {
    items.resize(kMostListed);
    items.push_back(fmt::format("and {} more", count - kMostListed));
  }
  return joined(items, separator);
}

// Names the domains and slots in which a node has less than a usual one.
void place_missing_memory(Finding& finding, const Facts& own, const Facts& usual) {
  std::vector<std::string> places;
  std::vector<std::string> domains;
  for (const auto& [key, value] : usual) {
    const bool is_slot = key.starts_with("dimm.") && own.contains("memory.dimms");
    if (!(is_slot || key.starts_with("memory.numa")) || !key.ends_with(".bytes")) continue;
    const std::string mine = fact_of(own, key);
    if (same_fact(key, mine, value) || parse_number(mine).value_or(0) > parse_number(value).value_or(0)) continue;
    const std::string stem = key.substr(0, key.rfind('.'));
    const std::string part = stem.substr(stem.find('.') + 1);
    const std::string label = fact_of(usual, stem + ".label");
    if (!is_slot) domains.push_back(part);
    if (key != finding.metric)
      places.push_back(fmt::format("{}{} has {} for {}", part, label.empty() ? "" : " (" + label + ")",
                                   describe_fact(key, mine), describe_fact(key, value)));
  }
  if (domains.size() == 1) finding.part = domains.front();
  if (!places.empty()) finding.message += "; " + listed(places, ", ");
}

// Unless the bus has been numbered afresh, the address tells the slot.
void place_missing_device(Finding& finding, const Facts& own, const Facts& usual) {
  const std::string kind = finding.metric.substr(0, finding.metric.find('.'));
  const std::set<std::string_view> mine = addresses_of(own, kind);
  const std::set<std::string_view> theirs = addresses_of(usual, kind);
  std::vector<std::string_view> missing;
  std::ranges::set_difference(theirs, mine, std::back_inserter(missing));
  if (missing.empty() || !std::ranges::includes(theirs, mine)) return;
  if (missing.size() == 1) finding.part = missing.front();
  finding.message += fmt::format("; there is none at {}", fmt::join(missing, ", "));
}

class Comparison {
 public:
  Comparison(const Run& run, std::span<const std::string> nodes) {
    for (const std::string& node : nodes) {
      const Facts& inventory = inventory_of(run.inventory, node);
      const std::vector<Trait> traits = traits_of(inventory);
      // No job ran on it, which has a finding of its own.
      if (traits.empty()) continue;
      members_.push_back({node, &inventory});
      for (const Trait& trait : traits)
        readings_[trait.name].emplace_back(members_.size() - 1, Reading{trait.key, trait.value, trait.address});
    }
  }

  std::vector<Blame> conclude() && {
    std::map<std::pair<std::size_t, std::string>, TraitRule> rules;
    for (const auto& [name, readings] : readings_) {
      const TraitRule rule = rule_for(name);
      rules[{rule.order, name}] = rule;
    }
    for (const auto& [place, rule] : rules) compare(place.second, rule);
    for (const Member& member : members_)
      if (!member.lacks.empty())
        blames_.push_back({member.name,
                           {.verdict = Verdict::incomplete,
                            .cause = "unknown",
                            .metric = std::string(member.lacks.front()),
                            .message = "its inventory lacks what the rest of its class has: " +
                                       listed({member.lacks.begin(), member.lacks.end()}, ", "),
                            .subsystem = "system"}});
    return std::move(blames_);
  }

 private:
  // The commonest first.
  std::vector<Variant> variants_of(const std::string& name, const std::vector<Reading>& readings) const {
    std::vector<Variant> variants;
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      if (std::ranges::any_of(members_[index].explained, [&](const auto& start) { return name.starts_with(start); }))
        continue;
      const std::string_view value = readings[index].value;
      const auto [place, is_new] = places.try_emplace(value, variants.size());
      if (is_new && name.ends_with("bytes"))
        place->second =
            std::ranges::find_if(variants, [&](const Variant& one) { return same_fact(name, one.value, value); }) -
            variants.begin();
      if (place->second == variants.size()) variants.push_back({value});
      variants[place->second].members.push_back(index);
    }
    std::ranges::sort(variants, [](const Variant& a, const Variant& b) {
      return std::pair(b.members.size(), a.value) < std::pair(a.members.size(), b.value);
    });
    return variants;
  }

  static bool first_is_majority(const std::vector<Variant>& variants) {
    std::size_t count = 0;
    for (const Variant& variant : variants) count += variant.members.size();
    return count > 0 && 2 * variants.front().members.size() > count;
  }

  void compare(const std::string& name, const TraitRule& rule) {
    std::vector<Reading> readings(members_.size());
    for (const auto& [index, reading] : readings_.at(name)) readings[index] = reading;
    std::vector<Variant> variants = variants_of(name, readings);
    // What most nodes do not show is compared among those that do.
    if (first_is_majority(variants) && variants.front().value.empty()) variants.erase(variants.begin());
    if (variants.size() < 2) return;

    const bool decided = first_is_majority(variants);
    const Variant& shown = variants.front().value.empty() ? variants[1] : variants.front();
    const std::string_view key = readings[shown.members.front()].key;
    if (!decided) blames_.push_back({kClusterNode, divided(key, rule, variants)});
    for (const Variant& variant : std::span(variants).subspan(decided ? 1 : 0))
      for (const std::size_t index : variant.members) {
        Member& member = members_[index];
        std::ranges::copy(rule.explains, std::back_inserter(member.explained));
        // A slot that is not listed is empty; any other fact that is not is unknown.
        if (decided && variant.value.empty() && !name.starts_with("dimm."))
          member.lacks.push_back(key);
        else if (decided)
          blames_.push_back(
              {member.name, odd(member, variant.value.empty() ? Reading{key} : readings[index], rule, shown)});
      }
  }

  Finding divided(std::string_view key, const TraitRule& rule, const std::vector<Variant>& variants) const {
    std::vector<std::string> sides;
    for (const Variant& variant : variants) {
      std::vector<std::string> names;
      names.reserve(variant.members.size());
      for (const std::size_t index : variant.members) names.push_back(members_[index].name);
      sides.push_back(
          fmt::format("{} on {}", describe_fact(key, variant.value), clipped(fold_hosts(names), kLongestHostList)));
    }
    return {.verdict = Verdict::incomplete,
            .cause = "class_divided",
            .metric = std::string(key),
            .message = fmt::format("like nodes differ, and no majority tells which is right: {} is {}", key,
                                   listed(sides, "; ")),
            .subsystem = rule.subsystem};
  }

  Finding odd(const Member& member, const Reading& own, const TraitRule& rule, const Variant& usual) const {
    Finding finding{
        .cause = rule.cause,
        .part = std::string(own.address),
        .metric = std::string(own.key),
        .message = fmt::format("{} is {}, where {} like nodes have {}", own.key, describe_fact(own.key, own.value),
                               usual.members.size(), describe_fact(own.key, usual.value)),
        .subsystem = rule.subsystem};
    if (own.key.ends_with(".driver") && own.value == "none") finding.cause = "no_driver";
    if (!rule.amount) return finding;
    finding.measured = parse_number(own.value);
    finding.expected = parse_number(usual.value);
    const Facts& usual_inventory = *members_[usual.members.front()].inventory;
    if (finding.measured > finding.expected) {
      finding.verdict = Verdict::incomplete;
      finding.cause = "extra_hardware";
      finding.message += "; either they all lack it, or it belongs in a class of its own";
    } else if (finding.cause == "missing_dimm") {
      place_missing_memory(finding, *member.inventory, usual_inventory);
    } else if (own.address.empty()) {
      place_missing_device(finding, *member.inventory, usual_inventory);
    }
    return finding;
  }

  std::vector<Member> members_;
  std::unordered_map<std::string, std::vector<std::pair<std::size_t, Reading>>> readings_;  // by trait, then member
  std::vector<Blame> blames_;
};

}  // namespace

std::vector<Blame> find_odd_nodes(const Run& run, std::span<const std::string> nodes) {
  return Comparison(run, nodes).conclude();
}

}  // namespace shakedown
