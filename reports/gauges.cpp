#include "reports/gauges.hpp"

#include <cmath>
#include <ostream>
#include <string>

#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

std::string spelt(double value) {
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return std::isnan(value) ? "NaN" : format_number(value);
}

}  // namespace

Gauges::Gauges(std::ostream& out, std::string_view name, std::string_view help) : out_(out), name_(name) {
  out << "# HELP shakedown_" << name << ' ' << help << "\n# TYPE shakedown_" << name << " gauge\n";
}

void Gauges::add(Labels labels, double value) const {
  std::string set;
  for (const auto& [name, text] : labels) {
    if (text.empty()) continue;
    set.append(set.empty() ? "{" : ",").append(name).append("=\"");
    for (const char c : printable(text)) {
      if (c == '\\' || c == '"') set += '\\';
      set += c;
    }
    set += '"';
  }
  out_ << "shakedown_" << name_ << set << (set.empty() ? " " : "} ") << spelt(value) << '\n';
}

}  // namespace shakedown
