#include "reports/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "acceptance/wording.hpp"
#include "reports/spelt_labels.hpp"
#include "reports/summary.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Whether a spreadsheet would take it for a formula, a number, a date or a truth value: "=1+1", "007", "dec01".
bool would_change(const std::string& text) {
  const std::string lower = lower_case(trimmed(text));
  if (lower.find_first_of("=+-@'") == 0 || lower == "true" || lower == "false") return true;
  std::string_view rest = lower;
  for (const std::string_view month : {"jan", "feb", "march", "mar", "april", "apr", "may", "june", "jun", "july",
                                       "jul", "aug", "sept", "sep", "oct", "nov", "dec"})
    if (rest.starts_with(month)) rest.remove_prefix(month.size());
  return rest.find_first_of("0123456789") != std::string_view::npos && !rest.starts_with('e') &&
         rest.find_first_not_of("0123456789.,:/+-e%$() ") == std::string_view::npos;
}

std::string cell(const std::string& raw) {
  std::string text = (would_change(raw) ? "'" : "") + printable(raw);
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

void write_csv_report(std::ostream& out, const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const SpeltLabels node(table.node, cell);
  const SpeltLabels metric(table.metric, cell);
  const SpeltLabels part(table.part, cell);
  const SpeltLabels parameters(table.parameters, [](const Facts& facts) { return cell(describe(facts)); });
  const SpeltLabels peers(table.peers, [](const std::vector<std::string>& names) { return cell(joined(names, ",")); });
  const SpeltLabels unit(table.metric,
                         [&](const std::string& name) { return cell(std::string(unit_of(run.metrics, name))); });
  const SpeltLabels better(table.metric, [&](const std::string& name) {
    const Metric* defined = find_metric(run.metrics, name);
    return std::string(to_string(defined ? defined->better : Better::neither));
  });
  // Without the byte-order mark, Excel takes UTF-8 for the local code page.
  out << "\ufeffnode,metric,value,unit,time,part,parameters,better,outcome,verdict,judged,peers\r\n";
  for (const FigureVerdict& figure : judgement.figures) {
    const std::size_t row = figure.row;
    const std::span<const double> times = table.sample_times(row);
    const std::string time = iso_time(times.empty() ? run.started : times.front());
    out << fmt::format("{},{},{},{},{}Z,{},{},{},{},{},{},{}\r\n", node[row], metric[row],
                       std::isfinite(figure.value) ? format_number(figure.value) : "", unit[row], time, part[row],
                       parameters[row], better[row], to_string(figure.outcome), to_string(figure.verdict),
                       figure.judged ? "yes" : "no", peers[row]);
  }
}

}  // namespace shakedown
