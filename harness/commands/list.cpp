#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "harness/catalogue.hpp"
#include "harness/commands/commands.hpp"
#include "harness/presets.hpp"

namespace shakedown {
namespace {

std::string describe_metric(const Metric& metric) {
  std::vector<std::string> notes;
  if (!metric.unit.empty()) notes.push_back(metric.unit);
  if (metric.better != Better::neither)
    notes.emplace_back(metric.better == Better::higher ? "higher is better" : "lower is better");
  return notes.empty() ? metric.help : fmt::format("{} [{}]", metric.help, fmt::join(notes, ", "));
}

void print_row(std::string_view name, std::string_view text) {
  std::cout << fmt::format("    {:<26} {}\n", name, text);
}

}  // namespace

std::string describe_parameter(const Parameter& parameter) {
  std::string text = parameter.help;
  if (!parameter.choices.empty()) text += fmt::format(": {}", fmt::join(parameter.choices, "|"));
  if (parameter.default_value) text += fmt::format(" (default: {})", *parameter.default_value);
  if (parameter.required) text += " (required)";
  return text;
}

int list_command() {
  for (const Benchmark& benchmark : catalogue()) {
    std::cout << fmt::format("{}: {}\n  parameters\n", benchmark.name, benchmark.help);
    for (const Parameter& parameter : benchmark.parameters)
      print_row(fmt::format("{} <{}>", parameter.name, kind_name(parameter.kind)), describe_parameter(parameter));
    std::cout << "  metrics\n";
    for (const Metric& metric : benchmark.metrics) print_row(metric.name, describe_metric(metric));
    std::cout << '\n';
  }
  std::cout << "presets\n";
  for (const Preset& preset : all_presets()) print_row(preset.name, preset.summary());
  return 0;
}

}  // namespace shakedown
