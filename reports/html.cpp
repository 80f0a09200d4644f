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
#include "reports/element.hpp"
#include "reports/figure_rows.hpp"
#include "reports/methods.hpp"
#include "reports/style_sheet.hpp"
#include "reports/summary.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// The page stays small enough to mail; the JSON report has everything.
constexpr std::size_t kMostFindings = 2000;
constexpr std::size_t kMostEvents = 100;
constexpr std::size_t kMostValuesOfAFact = 8;
constexpr std::size_t kLongestText = 2000;

struct Heading {
  std::string_view text;
  std::string_view css_class;
};

// Gives the table's body.
Element add_table(Element parent, std::initializer_list<Heading> headings) {
  const Element table = parent.add("table");
  const Element row = table.add("thead").add("tr");
  for (const Heading& heading : headings) row.add("th", heading.text, heading.css_class);
  return table.add("tbody");
}

Element add_fact(Element table, std::string_view name, std::string_view value) {
  const Element row = table.add("tr");
  row.add("td", name);
  return row.add("td", value);
}

Element add_section(Element body, const std::string& title, std::string_view note = "") {
  const Element section = body.add("section").set("id", lower_case(title));
  section.add("h2", title);
  if (!note.empty()) section.add("p", note, "soft");
  return section;
}

// The first `most` of `items`, with a note if that is not all.
template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most, Element section) {
  if (items.size() <= most) return items;
  section.add("p", fmt::format("The first {} of {}; the JSON report has them all.", most, items.size()), "soft");
  return std::span(items).first(most);
}

// A sign and a word, so that nothing rests on colour.
std::string marked(Verdict verdict, const std::string& word) {
  if (verdict == Verdict::incomplete) return "? " + word;
  return (verdict == Verdict::pass ? "\u2713 " : "\u2717 ") + word;
}

void add_badge(Element cell, Verdict verdict) {
  cell.add("span", marked(verdict, capitals(verdict)), fmt::format("badge {}", to_string(verdict)));
}

void add_verdict(Element body, const Run& run, const Judgement& judgement) {
  const Element header = body.add("header");
  header.add("p", "shakedown report", "brand");
  const std::string nodes = fold_hosts(run.nodes);
  header.add("h1", nodes.size() <= 48 ? nodes : counted(run.nodes.size(), "node"));
  header.add("p",
             fmt::format("Plan {} \u00b7 {} \u00b7 {} \u00b7 {}", run.name, counted(run.nodes.size(), "node"),
                         format_time(run.started), format_quantity(run.finished - run.started, "s")),
             "soft");
  const Element banner = header.add("div", "", fmt::format("verdict {}", to_string(judgement.verdict)));
  banner.add("span", marked(judgement.verdict, capitals(judgement.verdict)), "word");
  const Element words = banner.add("div");
  words.add("p", headline(judgement), "headline");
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
  add_chart(figure, sweep);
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
  pugi::xml_document document;
  document.append_child(pugi::node_doctype).set_value("html");
  const Element html = Element(document).add("html").set("lang", "en");
  const Element head = html.add("head");
  head.add_void("meta").set("charset", "utf-8");
  head.add_void("meta").set("name", "viewport").set("content", "width=device-width, initial-scale=1");
  head.add("title", fmt::format("{}: shakedown {} on {}", capitals(judgement.verdict), run.name,
                                clipped(fold_hosts(run.nodes), 60)));
  head.add("style").lines(kStyleSheet);

  const Element body = html.add("body");
  const std::vector<FigureRow> rows = figure_rows(run, judgement);
  add_verdict(body, run, judgement);
  add_findings(body, judgement);
  add_criteria(body, run, judgement);
  add_figures(body, run, rows);
  add_sweeps(body, run, rows);
  add_inventory(body, run);
  add_provenance(body, run, judgement, rows);
  document.save(out, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
  out << '\n';
}

}  // namespace shakedown
