#include "reports/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <ostream>
#include <set>
#include <span>

#include "acceptance/wording.hpp"
#include "reports/chart.hpp"
#include "reports/figure_rows.hpp"
#include "reports/methods.hpp"
#include "reports/page.hpp"
#include "reports/summary.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// The page stays small enough to mail; the JSON report has everything.
constexpr std::size_t kMostFindings = 2000;
constexpr std::size_t kMostEvents = 100;
constexpr std::size_t kMostValuesOfAFact = 8;
constexpr std::size_t kLongestText = 2000;

void add_verdict(Element body, const Run& run, const Judgement& judgement) {
  const std::string nodes = fold_hosts(run.nodes);
  const Element header =
      add_masthead(body, "Test report", nodes.size() <= 48 ? nodes : counted(run.nodes.size(), "node"),
                   {{"Plan", run.name},
                    {"Started", format_time(run.started)},
                    {"Duration", format_quantity(run.finished - run.started, "s")}});
  const Element words = add_banner(header, judgement.verdict, capitals(judgement.verdict), headline(judgement));
  for (const std::string& line : nodes_at_fault(judgement)) words.add("p", line);
  words.add("p", coverage(judgement), "soft");
}

void add_findings(Element body, const Judgement& judgement) {
  const std::vector<SharedFinding> findings = shared_findings(judgement);
  if (findings.empty()) return;
  const Element section = add_section(body, "Findings");
  const auto listed = first_of(findings, kMostFindings, section);
  const Element table = add_table(section, {{"Result", "tight"}, {"Where"}, {"What"}});
  for (const auto& [place, finding] : listed) {
    const Element row = table.add("tr");
    if (finding->verdict == Verdict::pass)
      row.add("td", "note", "soft");
    else
      add_badge(row.add("td"), finding->verdict);
    row.add("td").add("p", place, "name place");
    const Element what = row.add("td");
    what.add("p", clipped(finding->message, kLongestText));
    if (!finding->command.empty()) what.add("small", "Reproduce: ").add("code", finding->command);
  }
}

void add_criteria(Element body, const Run& run, const Judgement& judgement) {
  if (run.criteria.empty()) return;
  const Element table = add_table(
      add_section(body, "Criteria", "Each must hold for every matching figure on every node."),
      {{"Result", "tight"}, {"Criterion"}, {"Required", "number"}, {"Worst measured", "number"}, {"Margin", "number"}});
  for (const CriterionRow& criterion : criterion_rows(run, judgement)) {
    const Element row = table.add("tr");
    add_badge(row.add("td"), criterion.verdict);
    row.add("td", criterion.subject, "name").add("small", criterion.tally);
    row.add("td", criterion.required, "number");
    row.add("td", criterion.measured.empty() ? "not measured" : criterion.measured, "number")
        .add("small", criterion.place);
    row.add("td", criterion.margin, "number name");
  }
}

void add_figures(Element body, const Run& run, const std::vector<FigureRow>& rows) {
  if (rows.empty()) return;
  const Element section = add_section(
      body, "Figures", "Medians of verified samples. A figure marked \u201crecorded\u201d was held against no limit.");
  const Element table = add_table(section, {{"Result", "tight"}, {"Metric"}, {"Conditions"}, {"Measured", "number"}});
  for (const FigureRow& figure : rows) {
    const Element row = table.add("tr");
    const Element status = row.add("td", "", "tight");
    if (figure.has_verdict())
      add_badge(status, figure.verdict());
    else
      status.add("span", figure.status(), "soft");
    status.add("small", figure.describe_share_judged());
    const Metric* metric = find_metric(run.metrics, figure.metric);
    row.add("td", describe_place(figure.metric, figure.part), "name").add("small", metric ? metric->help : "");
    row.add("td").add("small", describe(figure.parameters));
    const Element value = row.add("td", "", "number name");
    if (figure.swept.empty())
      value.text(figure.describe_median()).add("small", figure.describe_range());
    else
      for (const Spread& end : {figure.points.front(), figure.points.back()})
        value.add("div", figure.describe_point(end));
  }
}

void add_sweep(Element charts, const FigureRow& sweep) {
  const Element figure = charts.add("figure");
  figure.add("figcaption", describe_place(sweep.metric, sweep.part), "name").add("small", describe(sweep.parameters));
  ChartLine line{.name = "median", .band = "least to greatest"};
  for (const Spread& point : sweep.points)
    line.points.push_back({point.x, point.median, point.least, point.greatest, point.verdict == Verdict::fail});
  add_line_chart(figure,
                 {.x = {sweep.swept, counts_bytes(sweep.swept) ? "B" : ""}, .y = {"", sweep.unit}, .lines = {line}});
  const Element details = figure.add("details");
  details.add("summary", fmt::format("All {} points", sweep.points.size()));
  const Element table = add_table(
      details, {{sweep.swept}, {"Least", "number"}, {"Median", "number"}, {"Greatest", "number"}, {"Result"}});
  for (const Spread& point : sweep.points) {
    const Element row = table.add("tr");
    row.add("td", sweep.describe_x(point.x));
    for (const double value : {point.least, point.median, point.greatest})
      row.add("td", describe_value(value, sweep.unit), "number");
    const Element status = row.add("td");
    if (point.judged > 0 || point.verdict != Verdict::pass) add_badge(status, point.verdict);
  }
}

void add_sweeps(Element body, const Run& run, const std::vector<FigureRow>& rows) {
  if (std::ranges::all_of(rows, &std::string::empty, &FigureRow::swept)) return;
  const std::string note =
      run.nodes.size() > 1 ? "The line is the median over the nodes and the band their range. " : "";
  const Element charts =
      add_section(body, "Sweeps", note + "A cross marks a point that failed.").add("div", "", "charts");
  for (const FigureRow& row : rows)
    if (!row.swept.empty()) add_sweep(charts, row);
}

void add_inventory(Element body, const Run& run) {
  std::map<std::string, std::map<std::string, std::vector<std::string>>> nodes_by_fact;
  for (const auto& [node, facts] : run.inventory)
    for (const auto& [name, value] : facts)
      if (!value.empty()) nodes_by_fact[name][describe_fact(name, value)].push_back(node);
  if (nodes_by_fact.empty()) return;
  const Element table = add_section(body, "Inventory").add("table", "", "facts").add("tbody");
  for (const auto& [name, values] : nodes_by_fact) {
    const Element cell = add_fact(table, name, "");
    if (values.size() > kMostValuesOfAFact) {
      cell.text(fmt::format("{} different values, listed in the JSON report", values.size()));
      continue;
    }
    for (const auto& [value, nodes] : values) {
      const Element entry = cell.add("div", clipped(value, kLongestText));
      if (nodes.size() != run.inventory.size()) entry.add("small", clipped(fold_hosts(nodes), kLongestText));
    }
  }
}

void add_methods(Element section, const Run& run, const Judgement& judgement, const std::vector<FigureRow>& rows) {
  const MeasurementTable& stored = run.measurements;
  const auto source = [&](std::uint32_t row) {
    return std::pair(stored.metric.codes()[row], stored.node.codes()[row]);
  };
  std::set<std::pair<std::uint32_t, std::uint32_t>> sources;
  for (const FigureRow& row : rows) sources.insert(source(row.example));
  std::vector<Measurement> examples;
  for (const FigureVerdict& figure : judgement.figures)
    if (sources.contains(source(figure.row))) examples.push_back(stored.at(figure.row));
  const std::vector<Method> methods = methods_of(examples);
  if (methods.empty()) return;
  section.add("h3", run.nodes.size() > 1 ? "How the figures were measured, on the first node that has each"
                                         : "How the figures were measured");
  const Element table = section.add("table", "", "facts").add("tbody");
  for (const Method& method : methods) {
    const Element cell = add_fact(table, method.metrics, "");
    cell.add("code", method.command);
    cell.add("small", joined(method.facts, " \u00b7 "));
    for (const Variant& variant : method.variants)
      cell.add("div", variant.figures).add("small", joined(variant.facts, " \u00b7 "));
    if (method.variants_left_out > 0)
      cell.add("small", fmt::format("The {} between these are in the JSON report.", method.variants_left_out));
  }
}

void add_provenance(Element body, const Run& run, const Judgement& judgement, const std::vector<FigureRow>& rows) {
  const Element section = add_section(
      body, "Provenance", "Every verdict here can be recomputed from the samples in results.h5 with shakedown judge.");
  const Element table = section.add("table", "", "facts").add("tbody");
  add_fact(table, "Command", "").add("code", run.command);
  add_fact(table, "Program", "shakedown " + run.version);
  add_fact(table, "Nodes", fold_hosts(run.nodes));
  add_fact(table, "Started", format_time(run.started));
  add_fact(table, "Finished", format_time(run.finished));
  add_fact(
      table, "Evidence",
      counted(run.measurements.size(), "measurement") + ", " + counted(run.measurements.sample_value.size(), "sample"));
  add_methods(section, run, judgement, rows);
  if (!run.events.empty()) {
    section.add("h3", "Events");
    const auto listed = first_of(run.events, kMostEvents, section);
    const Element events = section.add("table", "", "facts").add("tbody");
    for (const Event& event : listed)
      add_fact(events, format_time(event.time), describe_place(event.node, event.kind) + " ")
          .add("span", clipped(event.detail, kLongestText), "soft");
  }
  section.add("h3", "Plan");
  section.add("pre").lines(run.plan);
}

}  // namespace

void write_html_report(std::ostream& out, const Run& run, const Judgement& judgement) {
  const Page page(
      fmt::format("{}: shakedown {} on {}", capitals(judgement.verdict), run.name, clipped(fold_hosts(run.nodes), 60)),
      "shakedown " + run.name);
  const Element body = page.body();
  const std::vector<FigureRow> rows = figure_rows(run, judgement);
  add_verdict(body, run, judgement);
  add_findings(body, judgement);
  add_criteria(body, run, judgement);
  add_figures(body, run, rows);
  add_sweeps(body, run, rows);
  add_inventory(body, run);
  add_provenance(body, run, judgement, rows);
  page.write(out);
}

}  // namespace shakedown
