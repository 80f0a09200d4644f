#include "acceptance/criteria.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "acceptance/ledger_lines.hpp"
#include "acceptance/rating.hpp"
#include "acceptance/terms.hpp"
#include "store/pattern.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

void forbid(const TomlValue& table, std::initializer_list<std::string_view> keys, std::string_view what) {
  for (const std::string_view key : keys)
    if (const TomlValue* value = table.find(key)) value->refuse(fmt::format(R"("{}" does not go with {})", key, what));
}

std::optional<double> parse_limit(const TomlValue* value, const Criterion& criterion) {
  if (!value) return std::nullopt;
  if (is_ledger_share(criterion.metric)) return parse_share(*value, value->key == "min");
  const std::string& unit = criterion.unit;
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

// The limits lie on the worse side of the reference, or on both if neither is worse.
void parse_reference(const TomlValue& table, Better better, Criterion& criterion) {
  forbid(table, {"min", "max"}, R"("reference")");
  criterion.reference = parse_limit(table.find("reference"), criterion);
  criterion.tolerance = parse_share(table.at("tolerance"), false);
  const double reference = criterion.reference.value_or(0);
  // Rounded, so that a value of just 95% of the reference is within 5% of it.
  const auto limit = [&](double sign) {
    return parse_number(fmt::format("{:.15g}", reference + sign * criterion.tolerance * std::abs(reference)));
  };
  if (better != Better::lower) criterion.min = limit(-1);
  if (better != Better::higher) criterion.max = limit(1);
}

void parse_limits(const TomlValue& table, Better better, Criterion& criterion) {
  if (table.find("reference")) {
    parse_reference(table, better, criterion);
    return;
  }
  if (const TomlValue* tolerance = table.find("tolerance")) tolerance->refuse(R"("tolerance" needs a "reference")");
  criterion.min = parse_limit(table.find("min"), criterion);
  criterion.max = parse_limit(table.find("max"), criterion);
  if (criterion.min && criterion.max && *criterion.min > *criterion.max)
    table.refuse(R"("min" is above "max" in [[criterion]], so nothing could pass)");
}

// What every kind of criterion may have.
Criterion parse_frame(const TomlValue& table) {
  table.allow_only({"metric", "min", "max", "reference", "tolerance", "variation", "fact", "equals", "alike",
                    "parameters", "part", "class", "share", "over", "clause", "advisory"});
  Criterion criterion{.place = table.place};
  if (const TomlValue* part = table.find("part")) criterion.part = part->as_string();
  if (const TomlValue* node_class = table.find("class")) criterion.node_class = node_class->as_string();
  if (const TomlValue* clause = table.find("clause")) criterion.clause = parse_label(*clause);
  if (const TomlValue* advisory = table.find("advisory")) criterion.advisory = advisory->as_boolean();
  if (const TomlValue* parameters = table.find("parameters"))
    for (const TomlValue& entry : parameters->as_table()) criterion.parameters[entry.key] = parse_parameter(entry);
  if (const TomlValue* share = table.find("share")) {
    criterion.share = parse_share(*share, true);
    if (criterion.share == 0) share->refuse(R"(share: with none of the nodes, nothing could fail)");
  }
  return criterion;
}

Criterion parse_on_fact(const TomlValue& table, Criterion criterion) {
  forbid(table, {"metric", "reference", "tolerance", "variation", "parameters", "part", "over"}, R"("fact")");
  criterion.kind = CriterionKind::fact;
  criterion.metric = table.at("fact").as_string();
  if (criterion.metric.empty()) table.at("fact").refuse("fact: the key is empty");
  criterion.unit = criterion.metric.ends_with("bytes") ? "B" : "";
  if (const TomlValue* equals = table.find("equals")) {
    forbid(table, {"min", "max", "alike"}, R"("equals")");
    criterion.equals = criterion.unit.empty() ? parse_label(*equals) : parse_parameter(*equals);
    if (!criterion.unit.empty() && !parse_number(criterion.equals)) parse_limit(equals, criterion);
  } else if (const TomlValue* alike = table.find("alike"); alike != nullptr && alike->as_boolean()) {
    forbid(table, {"min", "max"}, R"("alike")");
  } else {
    parse_limits(table, Better::neither, criterion);
    if (!criterion.min && !criterion.max)
      table.refuse(R"([[criterion]] on a fact needs "equals", "alike = true", "min" or "max")");
  }
  return criterion;
}

CriterionKind parse_over(const TomlValue& table, const std::vector<Metric>& named) {
  const TomlValue* over = table.find("over");
  if (!over || over->as_string() == "each") return CriterionKind::each;
  const std::vector<std::string> known{"each", "total", "mean", "median"};
  if (std::ranges::find(known, over->as_string()) == known.end())
    over->refuse(fmt::format(R"(over: unknown "{}"{})", over->as_string(), did_you_mean(over->as_string(), known)));
  forbid(table, {"share", "variation"}, R"("over")");
  for (const Metric& metric : named)
    if (metric.kind == MetricKind::shared)
      over->refuse(fmt::format(R"({} is a figure of all nodes together already; leave out "over")", metric.name));
  return parse_criterion_kind(over->as_string());
}

// One limit cannot serve metrics in different units, nor one reference those that are better in different directions.
void check_alike(const TomlValue& table, const std::vector<Metric>& named) {
  const Metric& first = named.front();
  for (const Metric& metric : named)
    if (metric.unit != first.unit || (metric.better != first.better && table.find("reference") != nullptr))
      table.at("metric").refuse(fmt::format(R"("{}" matches {} and {}, which differ in {}; narrow it)",
                                            table.at("metric").as_string(), first.name, metric.name,
                                            metric.unit == first.unit ? "which way is better" : "unit"));
}

// A table with both limits and a variation gives two criteria.
void parse_criterion(const TomlValue& table, std::span<const Metric> metrics, std::vector<Criterion>& criteria) {
  Criterion criterion = parse_frame(table);
  if (table.find("fact")) {
    criteria.push_back(parse_on_fact(table, criterion));
    return;
  }
  criterion.metric = table.at("metric").as_string();
  forbid(table, {"equals", "alike"}, R"("metric"; it needs "fact")");
  const Metric* derived = find_metric(derived_metrics(), criterion.metric);
  const std::vector<Metric> named = derived ? std::vector{*derived} : named_metrics(table.at("metric"), metrics);
  if (derived) forbid(table, {"share", "over", "variation", "part"}, criterion.metric);
  if (derived != nullptr && criterion.metric != kRatingMetric) forbid(table, {"class", "parameters"}, criterion.metric);
  criterion.kind = derived ? CriterionKind::cluster : parse_over(table, named);

  const TomlValue* variation = table.find("variation");
  if (std::ranges::any_of(std::array{"min", "max", "reference", "tolerance"},
                          [&](const char* key) { return table.find(key) != nullptr; })) {
    check_alike(table, named);
    Criterion& limited = criteria.emplace_back(criterion);
    limited.unit = named.front().unit;
    parse_limits(table, named.front().better, limited);
  } else if (!variation) {
    table.refuse(R"([[criterion]] needs "min", "max" or both, or "reference", or "variation")");
  }
  if (variation) {
    criterion.kind = CriterionKind::variation;
    criterion.max = parse_share(*variation, false);
    criteria.push_back(criterion);
  }
}

std::string limit_line(std::string_view key, std::optional<double> limit, const Criterion& criterion) {
  if (!limit) return "";
  if (criterion.kind == CriterionKind::variation || is_ledger_share(criterion.metric)) return share_line(key, *limit);
  std::string written = format_quantity(*limit, criterion.unit, 12);
  if (parse_quantity(written, criterion.unit) != *limit) written = format_number(*limit) + " " + criterion.unit;
  return text_line(key, trimmed(written));
}

std::string to_toml(const Criterion& criterion) {
  const CriterionKind kind = criterion.kind;
  std::string text = "\n[[criterion]]\n" + text_line("clause", criterion.clause) +
                     text_line(kind == CriterionKind::fact ? "fact" : "metric", criterion.metric) +
                     text_line("part", criterion.part) + text_line("class", criterion.node_class);
  for (const auto& [key, value] : criterion.parameters)
    text += fmt::format("parameters.{} = {}\n", toml_string(key), toml_string(value));
  if (kind == CriterionKind::total || kind == CriterionKind::mean || kind == CriterionKind::median)
    text += text_line("over", to_string(kind));
  if (criterion.reference)
    text += limit_line("reference", criterion.reference, criterion) + share_line("tolerance", criterion.tolerance);
  else if (criterion.min || criterion.max)
    text += limit_line("min", criterion.min, criterion) +
            limit_line(kind == CriterionKind::variation ? "variation" : "max", criterion.max, criterion);
  else
    text += criterion.equals.empty() ? "alike = true\n" : text_line("equals", criterion.equals);
  if (criterion.share != 1) text += share_line("share", criterion.share);
  return criterion.advisory ? text + "advisory = true\n" : text;
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

void Contract::add(const Contract& more) {
  append(criteria, more.criteria);
  append(terms.waivers, more.terms.waivers);
  append(terms.tolerances, more.terms.tolerances);
  append(terms.outages, more.terms.outages);
}

const std::vector<std::string>& contract_keys() {
  static const std::vector<std::string> keys{"criterion", "waiver", "tolerance", "outage"};
  return keys;
}

Contract parse_contract(const TomlValue& document, std::span<const Metric> metrics) {
  Contract contract;
  if (const TomlValue* tables = document.find("criterion"))
    for (const TomlValue& table : tables->as_array()) parse_criterion(table, metrics, contract.criteria);
  contract.terms = parse_terms(document, metrics);
  return contract;
}

Contract parse_contract_file(std::string_view text, const std::string& source, std::span<const Metric> metrics) {
  const TomlValue document = parse_toml(text, source);
  document.allow_only(contract_keys());
  Contract contract = parse_contract(document, metrics);
  if (contract == Contract{}) document.refuse("holds no [[criterion]], [[waiver]], [[tolerance]] or [[outage]]");
  return contract;
}

std::string contract_to_toml(const Contract& contract) {
  std::string text;
  for (const Criterion& criterion : contract.criteria) text += to_toml(criterion);
  return text + terms_to_toml(contract.terms);
}

bool can_be_met(const Criterion& criterion, std::span<const Metric> measured) {
  if (criterion.kind == CriterionKind::fact || is_on_ledger(criterion)) return true;
  if (criterion.kind == CriterionKind::cluster) return can_be_rated(measured);
  return std::ranges::any_of(measured,
                             [&](const Metric& metric) { return matches_pattern(criterion.metric, metric.name); });
}

bool is_on_ledger(const Criterion& criterion) {
  return criterion.kind == CriterionKind::cluster && criterion.metric != kRatingMetric;
}

bool judges_speed(const Criterion& criterion) {
  return !criterion.advisory && criterion.kind != CriterionKind::fact && criterion.kind != CriterionKind::variation &&
         !is_on_ledger(criterion);
}

}  // namespace shakedown
