#include "acceptance/terms.hpp"

#include <algorithm>
#include <cmath>

#include "acceptance/ledger.hpp"
#include "acceptance/rating.hpp"
#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/pattern.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

std::vector<std::string> parse_nodes(const TomlValue& table) {
  const TomlValue* nodes = table.find("nodes");
  if (!nodes) return {};
  std::vector<std::string> names = nodes->parsed(expand_hosts);
  std::ranges::sort(names);
  return names;
}

std::string optional_label(const TomlValue& table, std::string_view key) {
  return table.find(key) ? parse_label(table.at(key)) : "";
}

Waiver parse_waiver(const TomlValue& table, std::span<const Metric> metrics) {
  table.allow_only({"nodes", "metric", "part", "clause", "cause", "reason"});
  Waiver waiver{.nodes = parse_nodes(table),
                .metric = optional_label(table, "metric"),
                .part = optional_label(table, "part"),
                .clause = optional_label(table, "clause"),
                .cause = optional_label(table, "cause"),
                .reason = parse_label(table.at("reason")),
                .place = table.place};
  if (waiver.nodes.empty() && waiver.metric.empty() && waiver.clause.empty() && waiver.cause.empty())
    table.refuse(R"([[waiver]] needs "nodes", "metric", "clause" or "cause", or it would waive everything)");
  if (waiver.cause == to_string(Outcome::wrong_answer)) table.at("cause").refuse("a wrong answer cannot be waived");
  // The finding of a fact has the fact's key for its metric.
  if (!waiver.metric.empty() && kind_of_fact(waiver.metric) == FactKind::incidental &&
      !find_metric(derived_metrics(), waiver.metric))
    named_metrics(table.at("metric"), metrics);
  return waiver;
}

Tolerance parse_tolerance(const TomlValue& table, std::span<const Metric> metrics) {
  table.allow_only({"metric", "gap"});
  const std::vector<Metric> named = named_metrics(table.at("metric"), metrics);
  const TomlValue& gap = table.at("gap");
  // A time can be worse by more than all of itself.
  const bool percent = trimmed(gap.as_text()).ends_with('%');
  const Tolerance tolerance{
      table.at("metric").as_string(),
      percent ? gap.parsed([](const std::string& text) { return parse_quantity(text, ""); }) : parse_share(gap, false),
      table.place};
  if (const double least = std::ranges::min(named, {}, &Metric::least_gap).least_gap; tolerance.gap < least)
    gap.refuse(fmt::format("gap: a tolerance can only widen the least gap of {}, which is {}", tolerance.metric,
                           describe_share(least)));
  return tolerance;
}

double parse_moment(const TomlValue& value) {
  const std::string& text = value.kind == TomlValue::Kind::date ? value.scalar : value.as_string();
  return std::round(at_place(value.place + ": " + value.key, [&] { return parse_time(text, Zone::required); }));
}

Outage parse_outage(const TomlValue& table) {
  table.allow_only({"from", "to", "nodes", "reason"});
  Outage outage{parse_moment(table.at("from")), parse_moment(table.at("to")), parse_nodes(table),
                parse_label(table.at("reason"))};
  if (outage.to <= outage.from) table.at("to").refuse(R"("to" must be later than "from" in [[outage]])");
  return outage;
}

std::span<const TomlValue> tables_of(const TomlValue& document, std::string_view key) {
  const TomlValue* tables = document.find(key);
  return tables ? std::span(tables->as_array()) : std::span<const TomlValue>();
}

}  // namespace

Terms parse_terms(const TomlValue& document, std::span<const Metric> metrics) {
  Terms terms;
  for (const TomlValue& table : tables_of(document, "waiver")) terms.waivers.push_back(parse_waiver(table, metrics));
  for (const TomlValue& table : tables_of(document, "tolerance"))
    terms.tolerances.push_back(parse_tolerance(table, metrics));
  for (const TomlValue& table : tables_of(document, "outage")) terms.outages.push_back(parse_outage(table));
  return terms;
}

std::string terms_to_toml(const Terms& terms) {
  std::string text;
  for (const Waiver& waiver : terms.waivers)
    text += "\n[[waiver]]\n" + text_line("nodes", fold_hosts(waiver.nodes)) + text_line("metric", waiver.metric) +
            text_line("part", waiver.part) + text_line("clause", waiver.clause) + text_line("cause", waiver.cause) +
            text_line("reason", waiver.reason);
  for (const Tolerance& tolerance : terms.tolerances)
    text += "\n[[tolerance]]\n" + text_line("metric", tolerance.metric) + share_line("gap", tolerance.gap);
  for (const Outage& outage : terms.outages)
    text += "\n[[outage]]\n" + text_line("from", format_time(outage.from)) + text_line("to", format_time(outage.to)) +
            text_line("nodes", fold_hosts(outage.nodes)) + text_line("reason", outage.reason);
  return text;
}

std::span<const Metric> derived_metrics() {
  static const std::vector<Metric> metrics = [] {
    std::vector<Metric> all{{.name = kRatingMetric, .unit = "flop/s", .better = Better::higher, .subsystem = "cpu"}};
    for (const LedgerLine& line : ledger_lines({})) all.push_back(line.metric);
    return all;
  }();
  return metrics;
}

std::vector<Metric> named_metrics(const TomlValue& name, std::span<const Metric> metrics) {
  std::vector<Metric> named;
  std::vector<std::string> known;
  for (const Metric& metric : metrics) {
    known.push_back(metric.name);
    if (matches_pattern(name.as_string(), metric.name)) named.push_back(metric);
  }
  if (!named.empty()) return named;
  for (const Metric& metric : derived_metrics()) known.push_back(metric.name);
  const std::string guess = did_you_mean(name.as_string(), known);
  name.refuse(fmt::format(R"(unknown metric "{}"{})", name.as_string(),
                          guess.ends_with('?') ? guess : "; `shakedown list` shows the metrics"));
}

double parse_share(const TomlValue& value, bool whole_is_likely) {
  const double share = value.parsed([](const std::string& text) { return parse_quantity(text, ""); });
  const bool percent = trimmed(value.as_text()).ends_with('%');
  if (share < 0 || share > 1 || (share == 1 && !percent && !whole_is_likely))
    value.refuse(fmt::format(R"({}: "{}" is not a share from 0 to 100%; write it in quotes, as "5%")", value.key,
                             value.as_text()));
  return share;
}

std::string parse_label(const TomlValue& value) {
  const std::string& text = value.kind == TomlValue::Kind::integer ? value.as_text() : value.as_string();
  if (trimmed(text).empty()) value.refuse(fmt::format(R"("{}" is empty)", value.key));
  return text;
}

std::string text_line(std::string_view key, std::string_view text) {
  return text.empty() ? "" : fmt::format("{} = {}\n", key, toml_string(text));
}

std::string share_line(std::string_view key, double share) {
  const std::string percent = format_quantity(share * 100, "", 15) + "%";
  return text_line(key, share >= 1 || parse_quantity(percent, "") == share ? percent : format_number(share));
}

}  // namespace shakedown
