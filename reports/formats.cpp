#include "reports/formats.hpp"

#include "platform/input_error.hpp"
#include "reports/csv.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/prometheus.hpp"
#include "reports/text.hpp"
#include "store/text.hpp"

namespace shakedown {

std::vector<std::string> report_formats() { return {"text", "html", "junit", "json", "csv", "prometheus"}; }

bool shows_digest(std::string_view format) { return format == "html" || format == "json" || format == "junit"; }

void write_report(std::ostream& out, std::string_view format, const Run& run, const Judgement& judgement,
                  const ReportStyle& style) {
  if (format == "text")
    write_full_text_report(out, run, judgement, style.colour);
  else if (format == "html")
    write_html_report(out, run, judgement, style.digest);
  else if (format == "junit")
    write_junit_report(out, run, judgement, style.digest);
  else if (format == "json")
    write_json_report(out, run, judgement, style.digest);
  else if (format == "csv")
    write_csv_report(out, run, judgement);
  else if (format == "prometheus")
    write_prometheus_report(out, run, judgement);
  else
    throw InputError(R"(unknown format "{}"{})", printable(format), did_you_mean(format, report_formats()));
}

}  // namespace shakedown
