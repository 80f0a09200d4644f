#include "acceptance/history/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/host_list.hpp"
#include "store/pattern.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown::history {
namespace {

// In quotes, "12,500" and "12.500" mean different things in different countries, so only TOML's own numbers are taken.
std::optional<double> positive(const TomlValue& table, std::string_view key) {
  const TomlValue* value = table.find(key);
  if (!value) return std::nullopt;
  const bool is_number = value->kind == TomlValue::Kind::integer || value->kind == TomlValue::Kind::real;
  const double number = is_number ? parse_number(value->scalar).value_or(0) : 0;
  if (number < 1e-15 || number > 1e15)
    value->refuse(fmt::format("{}: expected a number above zero, without quotes or a unit", key));
  return number;
}

Weight parse_weight(const TomlValue& table) {
  table.allow_only({"metric", "parameters", "weight"});
  Weight weight{
      .metric = table.at("metric").as_string(), .weight = positive(table, "weight").value_or(1), .place = table.place};
  if (const TomlValue* parameters = table.find("parameters"))
    for (const TomlValue& parameter : parameters->as_table()) weight.parameters[parameter.key] = parameter.as_text();
  return weight;
}

void add_system(Scoring& scoring, const TomlValue& table) {
  table.allow_only({"name", "price-per-node", "watts-per-node", "cores-per-node", "gpus-per-node", "exclude"});
  SystemTerms terms{.per_node = {positive(table, "price-per-node"), positive(table, "watts-per-node"),
                                 positive(table, "cores-per-node"), positive(table, "gpus-per-node")}};
  if (const TomlValue* excluded = table.find("exclude")) terms.excluded = excluded->parsed(expand_hosts);
  const TomlValue& name = table.at("name");
  if (!scoring.systems.emplace(name.as_string(), terms).second)
    name.refuse(fmt::format("there is already a [[system]] named \"{}\"", name.scalar));
}

}  // namespace

Scoring parse_scoring(std::string_view text, const std::string& source) {
  const TomlValue document = parse_toml(text, source);
  document.allow_only({"reference", "currency", "weight", "system"});
  if (document.items.empty())
    throw InputError("{}: the file is empty; expected [[weight]] or [[system]] tables", source);
  Scoring scoring;
  if (const TomlValue* reference = document.find("reference")) scoring.reference = reference->as_string();
  if (const TomlValue* currency = document.find("currency")) scoring.currency = currency->as_string();
  if (const TomlValue* tables = document.find("weight"))
    for (const TomlValue& table : tables->as_array()) scoring.weights.push_back(parse_weight(table));
  if (const TomlValue* tables = document.find("system"))
    for (const TomlValue& table : tables->as_array()) add_system(scoring, table);
  return scoring;
}

void check_weights(const Scoring& scoring, std::span<const Metric> metrics) {
  std::vector<std::string> names;
  for (const Metric& metric : metrics)
    if (metric.better != Better::neither) names.push_back(metric.name);
  for (const Weight& weight : scoring.weights)
    if (std::ranges::none_of(names, [&](const std::string& name) { return matches_pattern(weight.metric, name); }))
      throw InputError("{}: \"{}\" is no metric that can be scored{}", weight.place, weight.metric,
                       did_you_mean(weight.metric, names));
}

}  // namespace shakedown::history
