#include "acceptance/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// What every finding about a figure says; its message so far is the figure's name.
Finding about(const Run& run, const FigureVerdict& figure, Verdict verdict, std::string_view cause) {
  const MeasurementTable& table = run.measurements;
  const Facts& provenance = table.provenance[figure.row];
  const std::vector<std::string>& peers = table.peers[figure.row];
  return {.verdict = verdict,
          .cause = std::string(cause),
          .part = table.part[figure.row],
          .metric = table.metric[figure.row],
          .parameters = table.parameters[figure.row],
          .message = describe(table.metric[figure.row], table.parameters[figure.row]) +
                     (peers.empty() ? "" : " with " + fold_hosts(peers)),
          .command = provenance.contains("command") ? provenance.at("command") : ""};
}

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

}  // namespace

Finding broken_finding(const Run& run, const FigureVerdict& figure) {
  Finding finding =
      about(run, figure, figure.verdict, figure.outcome == Outcome::ok ? "not_finite" : to_string(figure.outcome));
  std::string detail(trimmed(run.measurements.detail[figure.row]));
  std::ranges::replace(detail, '\n', ' ');
  finding.message += fmt::format(" {}{}{}", what_happened(figure.outcome), detail.empty() ? "" : ": ", detail);
  return finding;
}

Finding missed_finding(const Run& run, const Attempts& attempts, const Criterion& criterion) {
  const double value = attempts.figure.value;
  const bool low = criterion.min && value < *criterion.min;
  const double limit = (low ? criterion.min : criterion.max).value_or(value);
  const std::string share = describe_share((value - limit) / limit);
  Finding finding = about(run, attempts.figure, Verdict::fail, low ? "below_min" : "above_max");
  finding.measured = value;
  finding.expected = limit;
  finding.message += fmt::format(" {}, {}{}{} the limit (required: {})", describe_measured(value, criterion), share,
                                 share.empty() ? "" : " ", low ? "below" : "above", describe_limits(criterion));
  if (attempts.values.size() > 1) finding.message += fmt::format("; median of {} attempts", attempts.values.size());
  return finding;
}

Finding intermittent_finding(const Run& run, const Attempts& attempts, std::size_t good, const Criterion* criterion) {
  Finding finding = about(run, attempts.figure, Verdict::pass, "intermittent");
  std::vector<std::string> values;
  values.reserve(attempts.values.size());
  for (const double value : attempts.values)
    values.push_back(criterion ? describe_measured(value, *criterion)
                               : format_quantity(value, unit_of(run.metrics, finding.metric)));
  finding.measured = attempts.figure.value;
  finding.message += fmt::format(" is intermittent: {} of {} attempts {} ({})", good, values.size() + attempts.broken,
                                 criterion ? "gave " + describe_limits(*criterion) : "succeeded", joined(values, ", "));
  return finding;
}

Finding unmatched_finding(const Criterion& criterion) {
  return {.verdict = Verdict::incomplete,
          .cause = "unmeasured",
          .part = criterion.part,
          .metric = criterion.metric,
          .parameters = criterion.parameters,
          .expected = criterion.min ? criterion.min : criterion.max,
          .message = fmt::format("{} was not measured (required: {})", describe(criterion.metric, criterion.parameters),
                                 describe_limits(criterion))};
}

Finding empty_node_finding() {
  return {.verdict = Verdict::incomplete, .cause = "unmeasured", .message = "nothing was measured"};
}

}  // namespace shakedown
