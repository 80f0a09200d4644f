#include "reports/history/comparison_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/summary.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::history {
namespace {

Notice notice_of(const Comparison& comparison, const Mismatch& mismatch) {
  const std::string& name = comparison.systems[mismatch.system].name;
  const std::string& reference = comparison.systems.front().name;
  const std::string metrics = some_of(mismatch.metrics, 4);
  if (mismatch.kind == Mismatch::Kind::unlike)
    return {
        Verdict::pass, "not comparable", name,
        fmt::format("{}: {} here", metrics, describe_differences(mismatch.differences, "on " + reference + ", but"))};
  return {Verdict::pass, "one side only", name,
          mismatch.kind == Mismatch::Kind::only_reference
              ? fmt::format("lacks figures of {} that {} has", metrics, reference)
              : fmt::format("has figures of {} that {} lacks", metrics, reference)};
}

std::string standing_of(const Comparison& comparison, std::size_t index) {
  const std::string& name = comparison.systems[index].name;
  const std::string& reference = comparison.systems.front().name;
  const Measures& per = comparison.scores[index].per;
  const std::optional<Ratio> ratio = per.empty() ? std::nullopt : per.at(Basis::node).ratio;
  if (!ratio) return name + " has no score";
  std::string text = ratio->is_clear() ? fmt::format("{} scores {:.{}f} times {} per node", name, ratio->value,
                                                     decimals_for(*ratio), reference)
                                       : fmt::format("{} shows no clear difference from {} per node", name, reference);
  if (const std::optional<Ratio> priced = per.contains(Basis::price) ? per.at(Basis::price).ratio : std::nullopt)
    text += priced->is_clear() ? fmt::format(", and scores {:.{}f} per price", priced->value, decimals_for(*priced))
                               : ", with no clear difference per price";
  return text;
}

}  // namespace

int decimals_for(const Ratio& ratio) {
  int decimals = ratio.value < 0.1 ? 2 - static_cast<int>(std::floor(std::log10(ratio.value))) : 2;
  if (ratio.value >= 10) decimals = ratio.value >= 100 ? 0 : 1;
  while (ratio.is_clear() && decimals < 6 &&
         std::min(std::abs(ratio.low - 1), std::abs(ratio.high - 1)) < std::pow(10, -decimals) / 2)
    ++decimals;
  return decimals;
}

std::string headline_of(const Comparison& comparison) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::size_t> order;
  for (std::size_t index = 1; index < comparison.systems.size(); ++index) order.push_back(index);
  std::ranges::sort(order, {}, [&](std::size_t index) {
    const Measures& per = comparison.scores[index].per;
    return std::pair(per.empty() ? 0 : -per.at(Basis::node).value, index);
  });
  std::vector<std::string> clauses;
  for (const std::size_t index : std::span(order).first(std::min(order.size(), kMostNamed)))
    clauses.push_back(standing_of(comparison, index));
  if (order.size() > kMostNamed) clauses.push_back(fmt::format("{} more follow", order.size() - kMostNamed));
  return joined(clauses, "; ") + ".";
}

std::string basis_words(const Comparison& comparison, Basis basis) {
  if (basis == Basis::price)
    return comparison.currency.empty() ? "per 1,000 of price" : "per 1,000 " + comparison.currency;
  return std::array{"per node", "per core", "per GPU", "per watt", "per GPU watt"}.at(static_cast<std::size_t>(basis));
}

double basis_scale(Basis basis) { return basis == Basis::price ? 1000 : 1; }

std::string ratio_words(const Ratio& ratio) {
  std::string value = fmt::format("{:.{}f}", ratio.value, decimals_for(ratio));
  if (ratio.low == ratio.high) return value;
  return fmt::format("{0} ({1:.{3}f} to {2:.{3}f}){4}", value, ratio.low, ratio.high, decimals_for(ratio),
                     ratio.assumed ? "*" : "");
}

std::string sense_of(const Ratio& ratio, Better better) {
  if (!ratio.is_clear()) return "no clear difference";
  return (ratio.value > 1) == (better == Better::higher) ? "better" : "worse";
}

std::string label_of(const Comparison& comparison, const Row& row) {
  std::vector<const FigureKey*> others;
  others.reserve(comparison.rows.size());
  for (const Row& other : comparison.rows) others.push_back(&other.key);
  return name_among(row.key, others);
}

std::string evidence_of(const SystemFigure& figure) {
  const std::size_t owed = figure.measured + figure.missing.size();
  std::string text =
      (figure.missing.empty() ? "" : grouped(figure.measured) + " of ") + counted(owed, figure.whole ? "job" : "node");
  if (figure.measured == 0) return text;
  return fmt::format("{}, {}{}", text, figure.measured > 1 && figure.samples > 1 ? "at least " : "",
                     counted(figure.samples, "sample"));
}

std::string size_of(const System& system) {
  std::vector<std::string> parts;
  const auto add = [&](const std::optional<double>& count, const char* noun) {
    if (count) parts.push_back(fmt::format("{:.4g} {}{}", *count, noun, *count == 1 ? "" : "s"));
  };
  add(system.per_node.cores, "core");
  add(system.per_node.gpus, "GPU");
  return counted(system.nodes.size(), "node") + (parts.empty() ? "" : " of " + joined(parts, " and "));
}

std::vector<Notice> notices_of(const Comparison& comparison) {
  std::vector<Notice> notices;
  add_skipped(notices, comparison.skipped);
  for (std::size_t index = 0; const System& system : comparison.systems) {
    for (const Fault& fault : system.faults)
      notices.push_back({fault.fails ? Verdict::fail : Verdict::incomplete, outcome_words(fault.outcome), system.name,
                         fmt::format("{} on {}{}", some_of(fault.metrics), some_hosts(fault.nodes),
                                     fault.detail.empty() ? "" : ": " + fault.detail)});
    if (const std::string& remark = comparison.scores[index++].remark; !remark.empty())
      notices.push_back({Verdict::incomplete, "score", system.name, remark});
    for (const std::string& departure : system.departures)
      notices.push_back({Verdict::incomplete, "departure", system.name, departure});
    if (!system.excluded.empty())
      notices.push_back(
          {Verdict::pass, "excluded", system.name, "the scoring file leaves out " + some_hosts(system.excluded)});
  }
  for (const std::string& note : comparison.notes) notices.push_back({Verdict::pass, "note", "", note});
  for (const Mismatch& mismatch : comparison.mismatches) notices.push_back(notice_of(comparison, mismatch));
  return notices;
}

std::string assumption_of(const Comparison& comparison) {
  for (const Row& row : comparison.rows)
    for (const Cell& cell : row.cells)
      for (const auto& [basis, measure] : cell.per)
        if (measure.ratio && measure.ratio->assumed)
          return "* One node or one job cannot show how nodes vary, so a spread of 2% or more is assumed.";
  return "";
}

bool has_core_hours(const Comparison& comparison) {
  return std::ranges::any_of(std::span(comparison.scores).subspan(1),
                             [](const Score& score) { return !score.core_hours.empty(); });
}

std::vector<Basis> bases_of(const Comparison& comparison) {
  std::vector<Basis> bases;
  for (const Basis basis : kBases)
    if (std::ranges::any_of(comparison.scores, [&](const Score& score) { return score.per.contains(basis); }))
      bases.push_back(basis);
  return bases;
}

}  // namespace shakedown::history
