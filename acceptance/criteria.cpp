#include "acceptance/criteria.hpp"

#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const Metric& named_metric(const TomlValue& name, std::span<const Metric> metrics) {
  if (const Metric* metric = find_metric(metrics, name.as_string())) return *metric;
  std::vector<std::string> known;
  for (const Metric& metric : metrics) known.push_back(metric.name);
  name.refuse(fmt::format(R"(unknown metric "{}"{})", name.as_string(), did_you_mean(name.as_string(), known)));
}

std::optional<double> parse_limit(const TomlValue* value, const std::string& unit) {
  if (!value) return std::nullopt;
  const double limit = value->parsed([&](const std::string& text) { return parse_quantity(text, unit); });
  if (limit < 0 && !unit.empty())
    value->refuse(fmt::format("{}: a quantity in {} cannot be negative", value->key, unit));
  return limit;
}

// Measurements hold sizes and times as numbers of the base unit, so "4 MiB" has to become 4194304.
std::string parse_parameter(const TomlValue& value) {
  const std::string& text = value.as_text();
  for (const std::string_view unit : {"B", "s"}) {
    try {
      return format_number(parse_quantity(text, unit));
    } catch (const InputError&) {
      continue;
    }
  }
  return text;
}

Criterion parse_criterion(const TomlValue& table, std::span<const Metric> metrics) {
  table.allow_only({"metric", "min", "max", "parameters", "part", "class"});
  const Metric& metric = named_metric(table.at("metric"), metrics);
  Criterion criterion{.metric = metric.name,
                      .unit = metric.unit,
                      .min = parse_limit(table.find("min"), metric.unit),
                      .max = parse_limit(table.find("max"), metric.unit),
                      .place = table.place};
  if (!criterion.min && !criterion.max) table.refuse(R"([[criterion]] needs "min", "max" or both)");
  if (criterion.min && criterion.max && *criterion.min > *criterion.max)
    table.refuse(R"("min" is above "max" in [[criterion]], so nothing could pass)");
  if (const TomlValue* part = table.find("part")) criterion.part = part->as_string();
  if (const TomlValue* node_class = table.find("class")) criterion.node_class = node_class->as_string();
  if (const TomlValue* parameters = table.find("parameters"))
    for (const TomlValue& entry : parameters->as_table()) criterion.parameters[entry.key] = parse_parameter(entry);
  return criterion;
}

}  // namespace

std::vector<Criterion> parse_criteria(const TomlValue& document, std::span<const Metric> metrics) {
  std::vector<Criterion> criteria;
  if (const TomlValue* tables = document.find("criterion"))
    for (const TomlValue& table : tables->as_array()) criteria.push_back(parse_criterion(table, metrics));
  return criteria;
}

std::vector<Criterion> parse_criteria_file(std::string_view text, const std::string& source,
                                           std::span<const Metric> metrics) {
  const TomlValue document = parse_toml(text, source);
  document.allow_only({"criterion"});
  std::vector<Criterion> criteria = parse_criteria(document, metrics);
  if (criteria.empty()) document.refuse("holds no [[criterion]]");
  return criteria;
}

std::string criteria_to_toml(std::span<const Criterion> criteria) {
  std::string text;
  for (const Criterion& criterion : criteria) {
    const auto write_limit = [&](std::string_view key, std::optional<double> limit) {
      if (!limit) return;
      std::string written = format_quantity(*limit, criterion.unit, 12);
      if (parse_quantity(written, criterion.unit) != *limit) written = format_number(*limit) + " " + criterion.unit;
      text += fmt::format("{} = {}\n", key, toml_string(trimmed(written)));
    };
    text += fmt::format("\n[[criterion]]\nmetric = {}\n", toml_string(criterion.metric));
    if (!criterion.part.empty()) text += fmt::format("part = {}\n", toml_string(criterion.part));
    if (!criterion.node_class.empty()) text += fmt::format("class = {}\n", toml_string(criterion.node_class));
    for (const auto& [key, value] : criterion.parameters)
      text += fmt::format("parameters.{} = {}\n", toml_string(key), toml_string(value));
    write_limit("min", criterion.min);
    write_limit("max", criterion.max);
  }
  return text;
}

}  // namespace shakedown
