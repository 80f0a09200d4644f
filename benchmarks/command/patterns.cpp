#include "benchmarks/command/patterns.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "benchmarks/parameter.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostMetrics = 100;
constexpr std::size_t kLongestName = 64;
constexpr std::size_t kMostValues = 1'000'000;
constexpr std::size_t kLongestQuote = 60;

const ChoiceParameter kTake({.name = "take", .choices = {"last", "first", "min", "max", "sum", "median"}});

// The base unit that `printed` is a multiple of, or else itself.
std::string base_unit(const std::string& printed) {
  if (printed.empty()) return "";
  for (const char* base : {"flop/s", "B/s", "B", "s", "1/s"}) {
    try {
      parse_quantity("1 " + printed, base);
      return base;
    } catch (const InputError& error) {
      if (std::string_view(error.what()).find("bits or bytes") != std::string_view::npos) throw;
    }
  }
  if (printed != printable(trimmed(printed)) || printed.find(',') != std::string::npos ||
      printed.find_first_of("0123456789.+-") == 0)
    throw InputError(R"("{}" is no unit; write one such as "GFlop/s", "ms" or "ns/day")", printable(printed));
  return printed;
}

Better usual_direction(const std::string& unit) {
  if (unit == "s") return Better::lower;
  return unit.ends_with("/s") ? Better::higher : Better::neither;
}

double parse_gap(const std::string& text) {
  const auto percent = text.ends_with('%') ? parse_number(trimmed(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!percent || *percent <= 0) throw InputError(R"("{}" is not a share such as "5%")", printable(text));
  return *percent / 100;
}

Pattern parse_capture(const std::string& text) {
  Pattern pattern(text);
  if (pattern.groups() != 1)
    throw InputError("it must have one group in parentheses, round the number, and has {}; write any other as (?:...)",
                     pattern.groups());
  return pattern;
}

OutputMetric parse_output_metric(const TomlValue& table) {
  check_name(table.key);
  table.allow_only({"pattern", "unit", "better", "take", "least-gap", "help"});
  // Not within the braces below: GCC 12 would free their first member twice if this threw.
  const Pattern pattern = table.at("pattern").parsed(parse_capture);
  OutputMetric result{.metric = {.name = table.key, .least_gap = 0.05, .help = "read from the command's output"},
                      .pattern = pattern,
                      .take = "last"};
  Metric& metric = result.metric;
  if (const TomlValue* unit = table.find("unit")) {
    result.printed_unit = unit->as_text();
    metric.unit = unit->parsed(base_unit);
  }
  const TomlValue* better = table.find("better");
  metric.better = better ? better->parsed(parse_better) : usual_direction(metric.unit);
  if (const TomlValue* gap = table.find("least-gap")) metric.least_gap = gap->parsed(parse_gap);
  if (const TomlValue* help = table.find("help")) metric.help = help->as_text();
  if (const TomlValue* take = table.find("take")) {
    result.take = take->as_text();
    at_place(take->place, [&] { parse_argument(kTake, result.take); });
  }
  return result;
}

// As C and Fortran print them, or with a unit of its own.
double read_quantity(std::string_view captured, const OutputMetric& metric) {
  captured = trimmed(captured);
  if (captured.starts_with('+')) captured.remove_prefix(1);
  std::string bare(captured);
  std::ranges::replace_if(bare, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  return parse_quantity(parse_number(bare) ? bare + " " + metric.printed_unit : std::string(captured),
                        metric.metric.unit);
}

}  // namespace

Pattern::Pattern(std::string_view text) {
  // Bytes, since programs print what they like, and `.` must match it.
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  compiled_ = std::make_shared<const RE2>(std::string(text), options);
  if (!compiled_->ok())
    throw InputError("the pattern \"{}\" is malformed: {}", printable(text), printable(compiled_->error()));
}

const std::string& Pattern::text() const { return compiled_->pattern(); }

int Pattern::groups() const { return compiled_->NumberOfCapturingGroups(); }

bool Pattern::is_in(std::string_view line) const { return RE2::PartialMatch({line.data(), line.size()}, *compiled_); }

std::optional<std::string_view> Pattern::capture(std::string_view line) const {
  re2::StringPiece group;
  if (!RE2::PartialMatch({line.data(), line.size()}, *compiled_, &group)) return std::nullopt;
  return std::string_view(group.data(), group.size());
}

void check_name(std::string_view name) {
  if (name.empty() || name.size() > kLongestName ||
      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos)
    throw InputError("\"{}\" must have from 1 to {} letters, digits, dashes and underscores",
                     clipped(printable(name), 2 * kLongestName), kLongestName);
}

std::vector<OutputMetric> parse_output_metrics(std::string_view table) {
  const TomlValue entries = parse_table(table);
  if (entries.items.size() > kMostMetrics) throw InputError("there may be at most {}", kMostMetrics);
  std::vector<OutputMetric> metrics;
  metrics.reserve(entries.items.size());
  for (const TomlValue& entry : entries.items) metrics.push_back(parse_output_metric(entry));
  return metrics;
}

void MetricReader::read(std::string_view line) {
  const std::string& take = metric_.take;
  if (!problem_.empty() || (take == "first" && !values_.empty())) return;
  const std::optional<std::string_view> captured = metric_.pattern.capture(line);
  if (!captured) return;
  double value = 0;
  try {
    value = read_quantity(captured->substr(0, 4 * kLongestQuote), metric_);
  } catch (const InputError&) {
    problem_ = fmt::format("the pattern caught \"{}\", which is not a finite number{}",
                           printable(clipped(*captured, kLongestQuote)),
                           metric_.printed_unit.empty() ? "" : " of " + metric_.printed_unit);
    return;
  }
  if (values_.size() == kMostValues)
    problem_ = fmt::format("a median can be of at most {} matches", kMostValues);
  else if (values_.empty() || take == "median")
    values_.push_back(value);
  else if (take == "sum")
    values_.front() += value;
  else if (take == "last" || (take == "min" ? value < values_.front() : value > values_.front()))
    values_.front() = value;
}

std::optional<double> MetricReader::value() const {
  return problem().empty() ? std::optional(median(values_)) : std::nullopt;
}

std::string MetricReader::problem() const {
  if (!problem_.empty() || !values_.empty()) return problem_;
  return fmt::format("no line of the output matches \"{}\"", printable(metric_.pattern.text()));
}

}  // namespace shakedown
