#include "reports/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ostream>
#include <utility>

#include "acceptance/wording.hpp"
#include "reports/figure_rows.hpp"
#include "reports/methods.hpp"
#include "reports/summary.hpp"
#include "reports/terminal.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostFindings = 10;
constexpr std::size_t kLineWidth = 80;

void write_figures(std::ostream& out, const Run& run, const Judgement& judgement, bool colour) {
  if (judgement.figures.empty()) return;
  Columns columns;
  for (const FigureRow& row : figure_rows(run, judgement)) {
    // These share a cell, so that one long sweep does not push every line past the screen's edge.
    std::string rest = fmt::format("{:12}", row.describe_median());
    for (const std::string& remark : {row.describe_range(), row.describe_share_judged()})
      if (!remark.empty()) rest += " (" + remark + ")";
    columns.add({row.status(), describe_place(row.metric, row.part), rest + "  " + describe(row.parameters)},
                row.has_verdict() ? std::optional(row.verdict()) : std::nullopt);
  }
  out << (judgement.nodes.size() > 1 ? "\nFigures: median (range) over the nodes\n" : "\nFigures\n");
  columns.write(out, "  ", colour);
}

void write_criteria(std::ostream& out, const Run& run, const Judgement& judgement, bool colour) {
  if (run.criteria.empty()) return;
  Columns columns;
  for (const CriterionRow& row : criterion_rows(run, judgement))
    columns.add({capitals(row.verdict), row.subject, row.required, row.measured, row.margin, row.tally}, row.verdict);
  out << "\nCriteria: required, worst measured, margin\n";
  columns.write(out, "  ", colour);
}

void write_findings(std::ostream& out, const Judgement& judgement, bool colour) {
  const std::vector<SharedFinding> findings = shared_findings(judgement);
  if (findings.empty()) return;
  out << "\nFindings\n";
  const std::size_t count = std::min(findings.size(), kMostFindings);
  for (std::size_t i = 0; i < count; ++i) {
    const Finding& finding = *findings[i].finding;
    const std::string label =
        finding.verdict == Verdict::pass ? "NOTE" : painted(capitals(finding.verdict), finding.verdict, colour);
    out << fmt::format("  {} {}: {}\n", label, shown(findings[i].place), shown(finding.message));
    const bool next_says_it = i + 1 < count && findings[i + 1].finding->command == finding.command;
    if (!finding.command.empty() && !next_says_it) out << "       reproduce: " << printable(finding.command) << '\n';
  }
  if (findings.size() > count)
    out << fmt::format("  ... and {} more, in the HTML and JSON reports\n", findings.size() - count);
}

// Lines break between facts only.
void write_wrapped(std::ostream& out, const std::string& indent, std::span<const std::string> facts) {
  std::string line;
  for (const std::string& fact : facts) {
    const std::string text = shown(fact) + (&fact == &facts.back() ? "" : ",");
    if (!line.empty() && indent.size() + line.size() + 1 + text.size() > kLineWidth)
      out << indent << std::exchange(line, "") << '\n';
    line += (line.empty() ? "" : " ") + text;
  }
  if (!line.empty()) out << indent << line << '\n';
}

}  // namespace

void write_text_report(std::ostream& out, const Run& run, const Judgement& judgement, bool colour) {
  out << fmt::format("shakedown {} on {}, {}, {}\n", shown(run.name), shown(fold_hosts(run.nodes)),
                     format_time(run.started), format_quantity(run.finished - run.started, "s"));
  write_figures(out, run, judgement, colour);
  write_criteria(out, run, judgement, colour);
  write_findings(out, judgement, colour);
  out << '\n' << coverage(judgement) << '\n';
  for (const std::string& line : nodes_at_fault(judgement)) out << printable(line) << '\n';
  out << painted(capitals(judgement.verdict), judgement.verdict, colour) << ": " << headline(judgement) << '\n';
}

void write_measurements_text(std::ostream& out, std::span<const Measurement> measurements,
                             std::span<const Metric> metrics) {
  Columns columns;
  for (const Measurement& measurement : measurements) {
    // The speed of a wrong answer is not shown, lest it be quoted.
    const bool ok = measurement.outcome == Outcome::ok;
    columns.add({describe_place(measurement.node, measurement.part), measurement.metric,
                 ok ? describe_value(measurement.value, unit_of(metrics, measurement.metric))
                    : std::string(to_string(measurement.outcome)),
                 describe(measurement.parameters), measurement.detail});
  }
  columns.write(out, "", false);
}

void write_methods_text(std::ostream& out, std::span<const Measurement> measurements) {
  for (const Method& method : methods_of(measurements)) {
    out << "\nMeasured by: " << printable(method.command) << '\n';
    write_wrapped(out, "  ", method.facts);
    for (const Variant& variant : method.variants) {
      out << "  For " << shown(variant.figures) << '\n';
      write_wrapped(out, "    ", variant.facts);
    }
    if (method.variants_left_out > 0)
      out << fmt::format("  The {} between these are shown by --json.\n", method.variants_left_out);
  }
}

}  // namespace shakedown
