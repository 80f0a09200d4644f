#include "acceptance/ledger_lines.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "acceptance/ledger.hpp"
#include "store/quantity.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

std::string text_of(const Metric& metric, double value) {
  if (std::isnan(value)) return "unknown";
  if (metric.unit == "s") return format_span(value);
  if (!is_ledger_share(metric.name)) return format_quantity(value, "", value == std::round(value) ? 15 : 3);
  int digits = 3;
  while (value < 1 && digits < 15 && format_quantity(value, "", digits) == "1") ++digits;
  return format_quantity(value * 100, "", digits) + "%";
}

}  // namespace

bool is_ledger_share(std::string_view metric) {
  constexpr std::array<std::string_view, 4> kShares{"stability.availability", "stability.downtime",
                                                    "stability.completed", "stability.variation"};
  return std::ranges::find(kShares, metric) != kShares.end();
}

std::vector<LedgerLine> ledger_lines(const Ledger& ledger) {
  std::vector<LedgerLine> lines;
  const auto add = [&](const char* name, const char* unit, Better better, const char* heading, auto value) {
    LedgerLine line{{std::string("stability.") + name, unit, better, "stability", 0, heading},
                    static_cast<double>(value)};
    line.text = text_of(line.metric, line.value);
    lines.push_back(line);
  };
  add("duration", "s", Better::higher, "Time that counts", ledger.duration);
  add("unwatched", "s", Better::lower, "Time unwatched", ledger.unwatched);
  add("excused", "s", Better::lower, "Time excused", ledger.excused);
  add("availability", "", Better::higher, "Availability", ledger.availability);
  add("downtime", "", Better::lower, "Downtime", ledger.downtime);
  add("interrupts", "", Better::lower, "Interrupts", ledger.interrupts);
  add("interrupts_per_month", "", Better::lower, "Interrupts per month", ledger.interrupts_per_month);
  add("reboots", "", Better::lower, "Reboots", ledger.reboots);
  add("mtbf", "s", Better::higher, "Mean time between failures", ledger.mtbf);
  if (ledger.interrupts == 0 && !std::isnan(ledger.mtbf)) lines.back().text.insert(0, "at least ");
  add("mttr", "s", Better::lower, "Mean time to recover", ledger.mttr);
  add("jobs", "", Better::higher, "Jobs", ledger.jobs_completed + ledger.jobs_interrupted + ledger.jobs_wrong);
  add("completed", "", Better::higher, "Jobs that completed", ledger.completed);
  add("wrong_answers", "", Better::lower, "Wrong answers", ledger.jobs_wrong);
  add("variation", "", Better::lower, "Variation from job to job", ledger.variation);
  return lines;
}

}  // namespace shakedown
