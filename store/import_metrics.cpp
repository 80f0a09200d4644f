#include "store/import_metrics.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostMetrics = 10'000;
constexpr double kLeastGap = 0.05;

// "1/s" would run into the number before it.
std::string as_written_after_number(const std::string& unit) {
  if (unit == "1" || unit == "-") return "";
  return unit == "1/s" ? "/s" : unit;
}

// One of the program's base units if the written one is a multiple of it, and otherwise the written one.
std::string base_unit_of(const std::string& written) {
  const std::string unit = as_written_after_number(written);
  if (parse_number(unit))
    throw InputError(R"("{}" is not a unit; a value with a comma in it needs quotation marks)", printable(unit));
  for (const char* base : {"", "s", "flop/s", "B/s", "B", "1/s"}) {
    try {
      parse_quantity("1 " + unit, base);
      return base;
    } catch (const InputError&) {
      continue;
    }
  }
  // These could be bits or bytes, and are refused for that later.
  const std::string_view stem = std::string_view(unit).substr(0, unit.find('/'));
  if (stem.size() <= 3 && stem.ends_with('b')) return stem.size() == unit.size() ? "B" : "B/s";
  return unit.size() == 4 && unit.ends_with("bps") ? "B/s" : unit;
}

Better direction(const std::string& text) {
  const std::string word = lower_case(text);
  return parse_better(word == "high" || word == "low" ? word + "er" : word);
}

}  // namespace

const Metric& ImportedMetrics::named(const std::string& name, const std::string* unit, const std::string& better) {
  const auto [place, is_new] = entries_.try_emplace(lower_case(name));
  Entry& entry = place->second;
  if (is_new) {
    if (entries_.size() > kMostMetrics)
      throw InputError("the file has more than the limit of {} metrics", kMostMetrics);
    const Metric* known = find_metric(known_, place->first);
    entry = known ? Entry{*known, true, true} : Entry{{.name = name, .least_gap = kLeastGap, .help = "imported"}};
  }
  Metric& metric = entry.metric;
  if (unit != nullptr && !std::exchange(entry.has_unit, true)) metric.unit = base_unit_of(*unit);
  if (better.empty()) return metric;
  if (!std::exchange(entry.has_direction, true)) metric.better = direction(better);
  if (direction(better) != metric.better)
    throw InputError(R"(better: "{}" contradicts "{}", which {} has {})", printable(better), to_string(metric.better),
                     printable(metric.name), find_metric(known_, metric.name) ? "in this program" : "above");
  return metric;
}

std::vector<Metric> ImportedMetrics::used() const {
  std::vector<Metric> metrics;
  metrics.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) metrics.push_back(entry.metric);
  return metrics;
}

double in_base_unit(const std::string& digits, const std::string& unit, const Metric& metric) try {
  const std::string written = as_written_after_number(unit);
  const double value = parse_quantity(written.empty() ? digits : digits + " " + written, metric.unit);
  constexpr std::array<std::string_view, 4> kNeverNegative{"flop/s", "B/s", "B", "1/s"};
  if (value < 0 && (std::ranges::find(kNeverNegative, metric.unit) != kNeverNegative.end() ||
                    (metric.unit == "s" && metric.better != Better::neither)))
    throw InputError("a quantity in {} cannot be negative", metric.unit);
  return value;
} catch (const InputError& error) {
  throw InputError("{}: {}", printable(metric.name), error.what());
}

}  // namespace shakedown
