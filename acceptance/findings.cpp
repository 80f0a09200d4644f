#include "acceptance/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostValuesShown = 8;

std::string_view what_happened(Outcome outcome) {
  switch (outcome) {
    case Outcome::ok:
      return "gave no finite value";
    case Outcome::wrong_answer:
      return "gave a wrong answer";
    case Outcome::error:
      return "ended in an error";
    case Outcome::timeout:
      return "timed out";
    case Outcome::node_failure:
      return "was cut short by a node failure";
    default:
      return "was not run";
  }
}

Finding unmeasured(const Criterion& criterion, const std::string& what) {
  return {.verdict = Verdict::incomplete,
          .cause = "unmeasured",
          .part = criterion.part,
          .metric = criterion.metric,
          .parameters = criterion.parameters,
          .expected = criterion.min ? criterion.min : criterion.max,
          .message = fmt::format("{} {} (required: {})", describe(criterion.metric, criterion.parameters), what,
                                 describe_limits(criterion)),
          .clause = criterion.clause};
}

// How many attempts are behind a value, and which card it was, since a part's address names only its slot.
std::string evidence(const Run& run, const Attempts& attempts) {
  const std::string uuid = fact_of(run.measurements.provenance[attempts.figure.row], "uuid");
  return (attempts.values.size() > 1 ? fmt::format("; median of {} attempts", attempts.values.size()) : "") +
         (uuid.empty() ? "" : "; " + uuid);
}

// A remark on a key of the criterion that no verified figure of its metric has; empty if there is no such key or
// figure.
std::string unknown_parameter(const MeasurementTable& table, const Criterion& criterion) {
  if (criterion.parameters.empty()) return "";
  const auto metric = std::ranges::find(table.metric.labels(), criterion.metric) - table.metric.labels().begin();
  std::set<std::uint32_t> codes;
  for (std::size_t row = 0; row < table.size(); ++row)
    if (table.outcome[row] == Outcome::ok && std::cmp_equal(table.metric.codes()[row], metric))
      codes.insert(table.parameters.codes()[row]);
  if (codes.empty()) return "";
  std::set<std::string> keys;
  for (const std::uint32_t code : codes)
    for (const auto& [key, value] : table.parameters.labels()[code]) keys.insert(key);
  const std::vector<std::string> known(keys.begin(), keys.end());
  for (const auto& [key, value] : criterion.parameters) {
    if (keys.contains(key)) continue;
    const std::string guess = did_you_mean(key, known);
    return fmt::format(R"(; its figures have no parameter "{}"{}{})", key,
                       known.empty() ? "" : ", only " + joined(known, ", "), guess.ends_with('?') ? guess : "");
  }
  return "";
}

}  // namespace

std::string so_many(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Finding finding_about(const Run& run, const FigureVerdict& figure, Verdict verdict, std::string_view cause) {
  const MeasurementTable& table = run.measurements;
  const Facts& provenance = table.provenance[figure.row];
  const std::vector<std::string>& peers = table.peers[figure.row];
  return {.verdict = verdict,
          .cause = std::string(cause),
          .part = table.part[figure.row],
          .metric = table.metric[figure.row],
          .parameters = table.parameters[figure.row],
          .message = describe(table.metric[figure.row], table.parameters[figure.row]) +
                     (peers.empty() ? "" : " with " + fold_hosts(peers)) +
                     (in_stability_phase(provenance) ? " in the stability phase" : ""),
          .command = fact_of(provenance, "command")};
}

Finding broken_finding(const Run& run, const FigureVerdict& figure) {
  Finding finding = finding_about(run, figure, figure.verdict,
                                  figure.outcome == Outcome::ok ? "not_finite" : to_string(figure.outcome));
  std::string detail(trimmed(run.measurements.detail[figure.row]));
  std::ranges::replace(detail, '\n', ' ');
  if (const Facts& provenance = run.measurements.provenance[figure.row]; provenance.contains(kCause)) {
    finding.cause = provenance.at(kCause);
    finding.message += ": " + detail;
  } else {
    finding.message += fmt::format(" {}{}{}", what_happened(figure.outcome), detail.empty() ? "" : ": ", detail);
  }
  return finding;
}

Finding with_miss(Finding finding, double value, const Criterion& criterion) {
  const bool low = criterion.min && value < *criterion.min;
  const double limit = (low ? criterion.min : criterion.max).value_or(value);
  const std::string share = describe_share((value - limit) / limit);
  finding.cause = low ? "below_min" : "above_max";
  finding.clause = criterion.clause;
  finding.measured = value;
  finding.expected = limit;
  finding.message += fmt::format(" {}, {}{}{} the limit (required: {})", describe_measured(value, criterion), share,
                                 share.empty() ? "" : " ", low ? "below" : "above", describe_limits(criterion));
  return finding;
}

Finding missed_finding(const Run& run, const Attempts& attempts, const Criterion& criterion) {
  Finding finding = with_miss(finding_about(run, attempts.figure, Verdict::fail, ""), attempts.figure.value, criterion);
  finding.message += evidence(run, attempts);
  return finding;
}

Finding slow_finding(const Run& run, const Attempts& attempts, std::string_view cause, double usual,
                     const std::string& whom) {
  Finding finding = finding_about(run, attempts.figure, Verdict::fail, cause);
  const std::string_view unit = unit_of(run.metrics, finding.metric);
  const double value = attempts.figure.value;
  finding.measured = value;
  finding.expected = usual;
  finding.message +=
      fmt::format(" {}, {} {} {} ({}){}", format_quantity(value, unit), describe_share((value - usual) / usual),
                  value < usual ? "below" : "above", whom, format_quantity(usual, unit), evidence(run, attempts));
  return finding;
}

Finding intermittent_finding(const Run& run, const Attempts& attempts, std::size_t good, const Criterion* criterion) {
  Finding finding = finding_about(run, attempts.figure, Verdict::pass, "intermittent");
  const auto shown = [&](double value) {
    return criterion ? describe_measured(value, *criterion)
                     : format_quantity(value, unit_of(run.metrics, finding.metric));
  };
  std::vector<std::string> values;
  if (attempts.values.size() > kMostValuesShown)
    values.push_back(shown(std::ranges::min(attempts.values)) + " to " + shown(std::ranges::max(attempts.values)));
  else
    std::ranges::transform(attempts.values, std::back_inserter(values), shown);
  finding.measured = attempts.figure.value;
  finding.message +=
      fmt::format(" is intermittent: {} of {} attempts {} ({})", good, attempts.values.size() + attempts.broken,
                  criterion ? "gave " + describe_limits(*criterion) : "succeeded", joined(values, ", "));
  return finding;
}

Finding unmatched_finding(const Run& run, const Criterion& criterion) {
  const bool repeats = criterion.kind == CriterionKind::variation;
  Finding finding =
      unmeasured(criterion, repeats ? "was not measured twice, so its variation is unknown" : "was not measured");
  finding.message += unknown_parameter(run.measurements, criterion);
  return finding;
}

Finding stand_in_finding(const Criterion& criterion, const Facts& stand_in) {
  Finding finding = unmeasured(criterion, "was measured only with " + describe(stand_in));
  finding.message += "; such a figure passes only a criterion that has this among its parameters";
  return finding;
}

Finding empty_node_finding() {
  return {.verdict = Verdict::incomplete, .cause = "unmeasured", .message = "nothing was measured"};
}

Finding unjudged_node_finding() {
  return {.verdict = Verdict::incomplete,
          .cause = "unjudged",
          .message = "no criterion judged its speed, and it has neither enough peers nor a baseline"};
}

}  // namespace shakedown
