#include <fmt/format.h>

#include <ostream>
#include <utility>

#include "acceptance/wording.hpp"
#include "reports/figure_rows.hpp"
#include "reports/methods.hpp"
#include "reports/terminal.hpp"
#include "reports/text.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kLineWidth = 80;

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
