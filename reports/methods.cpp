#include "reports/methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "acceptance/wording.hpp"
#include "reports/summary.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostVariants = 4;

using Group = std::vector<const Measurement*>;

// In the order in which their keys first come.
template <class Key>
std::vector<Group> groups_of(const Group& all, Key key) {
  std::map<decltype(key(*all.front())), std::size_t> places;
  std::vector<Group> groups;
  for (const Measurement* measurement : all) {
    const auto [place, is_new] = places.try_emplace(key(*measurement), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(measurement);
  }
  return groups;
}

Facts shared(const Group& group, Facts Measurement::* member) {
  Facts facts = group.front()->*member;
  for (const Measurement* measurement : group)
    std::erase_if(facts, [&other = measurement->*member](const auto& fact) {
      return !other.contains(fact.first) || other.at(fact.first) != fact.second;
    });
  return facts;
}

Facts without(const Facts& facts, const Facts& known) {
  Facts rest;
  std::ranges::set_difference(facts, known, std::inserter(rest, rest.end()));
  return rest;
}

std::string distinct(const Group& group, std::string Measurement::* member) {
  std::set<std::string> names;
  for (const Measurement* measurement : group) names.insert(measurement->*member);
  names.erase("");
  return joined(std::vector(names.begin(), names.end()), ", ");
}

// A number gets the unit that the end of its name gives.
std::string with_unit(const std::string& name, const std::string& value) {
  const std::optional<double> number = parse_number(value);
  if (!number) return value;
  if (counts_bytes(name)) return format_quantity(*number, "B");
  if (name.ends_with("bandwidth")) return format_quantity(*number, "B/s");
  if (name.ends_with("flop_rate")) return format_quantity(*number, "flop/s");
  return name.ends_with("share") ? fmt::format("{:.1f}%", 100 * *number) : value;
}

std::vector<std::string> described(const Facts& facts) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : facts)
    if (name != "command") texts.push_back(name + ": " + with_unit(name, value));
  return texts;
}

Method method_of(const Group& all) {
  const Facts common = shared(all, &Measurement::provenance);
  const Facts parameters = shared(all, &Measurement::parameters);
  Method method{
      .command = common.at("command"), .metrics = distinct(all, &Measurement::metric), .facts = described(common)};
  std::vector<Group> groups = groups_of(all, [](const Measurement& measurement) { return measurement.provenance; });
  std::erase_if(groups, [&](const Group& group) { return group.front()->provenance == common; });
  if (groups.size() > kMostVariants) {
    method.variants_left_out = groups.size() - 2;
    groups.erase(groups.begin() + 1, groups.end() - 1);
  }
  for (const Group& group : groups) {
    std::string figures = distinct(group, &Measurement::metric);
    for (const auto member : {&Measurement::node, &Measurement::part})
      if (const std::string names = distinct(group, member); names != distinct(all, member))
        figures = describe_place(figures, names);
    method.variants.push_back({describe(figures, without(shared(group, &Measurement::parameters), parameters)),
                               described(without(group.front()->provenance, common))});
  }
  return method;
}

}  // namespace

std::vector<Method> methods_of(std::span<const Measurement> measurements) {
  Group all;
  for (const Measurement& measurement : measurements)
    if (measurement.provenance.contains("command")) all.push_back(&measurement);
  std::vector<Method> methods;
  for (const Group& group : groups_of(all, [](const Measurement& one) { return one.provenance.at("command"); }))
    methods.push_back(method_of(group));
  return methods;
}

}  // namespace shakedown
