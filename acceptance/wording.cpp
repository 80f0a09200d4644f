#include "acceptance/wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "acceptance/ledger_lines.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr int kLimitDigits = 12;  // all that anyone types

std::string in_its_terms(double value, const Criterion& criterion, int digits) {
  constexpr double kDay = 86400;
  if (criterion.kind == CriterionKind::variation || is_ledger_share(criterion.metric))
    return format_quantity(value * 100, "", digits) + "%";
  if (criterion.unit == "s" && value >= 2 * kDay) return format_quantity(value / kDay, "", digits) + " d";
  return format_quantity(value, criterion.unit, digits);
}

}  // namespace

std::string_view unit_of(std::span<const Metric> metrics, std::string_view metric) {
  const Metric* found = find_metric(metrics, metric);
  return found ? std::string_view(found->unit) : "";
}

std::string describe(const Facts& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : parameters) pairs.push_back(fmt::format("{}={}", key, value));
  return joined(pairs, " ");
}

std::string describe(const std::string& metric, const Facts& parameters) {
  return parameters.empty() ? metric : fmt::format("{} ({})", metric, describe(parameters));
}

std::string describe_place(const std::string& node, const std::string& part) {
  return node + (node.empty() || part.empty() ? "" : " ") + part;
}

std::string describe_subject(const Criterion& criterion) {
  const bool plain = criterion.kind == CriterionKind::each || criterion.kind == CriterionKind::fact ||
                     criterion.kind == CriterionKind::cluster;
  return (plain ? "" : fmt::format("{} of ", to_string(criterion.kind))) +
         describe(criterion.metric, criterion.parameters) + (criterion.part.empty() ? "" : " on " + criterion.part) +
         (criterion.node_class.empty() ? "" : " in class " + criterion.node_class);
}

std::string describe_limits(const Criterion& criterion) {
  if (!criterion.min && !criterion.max)
    return criterion.equals.empty() ? "alike in each class" : describe_fact(criterion.metric, criterion.equals);
  const std::string min = criterion.min ? in_its_terms(*criterion.min, criterion, kLimitDigits) : "";
  const std::string max = criterion.max ? in_its_terms(*criterion.max, criterion, kLimitDigits) : "";
  if (min.empty()) return "at most " + max;
  return max.empty() ? "at least " + min : min + " to " + max;
}

std::string describe_measured(double value, const Criterion& criterion) {
  const auto looks_like = [&](std::optional<double> limit, int digits) {
    return limit && *limit != value &&
           in_its_terms(*limit, criterion, digits) == in_its_terms(value, criterion, digits);
  };
  int digits = 3;
  while (digits < 17 && (looks_like(criterion.min, digits) || looks_like(criterion.max, digits))) ++digits;
  return in_its_terms(value, criterion, digits);
}

std::string describe_share(double share) {
  if (!std::isfinite(share)) return "";
  const double percent = std::abs(share) * 100;
  if (percent > 99 && percent < 100) return fmt::format("{:.1f}%", std::floor(percent * 10) / 10);
  return (percent < 10 ? format_quantity(percent, "", 2) : fmt::format("{:.0f}", percent)) + "%";
}

}  // namespace shakedown
