#include "harness/plan.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <system_error>

#include "acceptance/criteria.hpp"
#include "harness/presets.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostFileBytes = 1 << 20;
constexpr int kMostRetests = 10;

std::string read_input(const fs::path& file) {
  try {
    const fs::file_status status = fs::status(file);
    if (fs::is_character_file(status) || fs::is_block_file(status) ||
        (fs::is_regular_file(status) && fs::file_size(file) > kMostFileBytes))
      throw InputError("{}: expected a TOML file of at most 1 MiB", file.string());
    return read_file(file);
  } catch (const std::system_error& error) {
    throw InputError("cannot read {}: {}", file.string(), error.code().message());
  }
}

std::optional<Seconds> parse_timeout(const TomlValue& table) {
  const TomlValue* value = table.find("timeout");
  if (!value) return std::nullopt;
  const Seconds timeout = value->parsed(parse_duration);
  if (timeout <= Seconds{}) value->refuse("timeout: must be more than zero");
  return timeout;
}

// A sweep spends `seconds` on each of its figures, and must not be taken for a hang.
Seconds default_timeout(const Arguments& arguments) {
  return std::chrono::minutes(10) + 100 * arguments.find(kSeconds).value_or(Seconds{});
}

fs::path resolve_path(const std::string& text, const fs::path& folder) {
  constexpr std::string_view kTemporary = "$TMPDIR";
  if (*fs::path(text).begin() != kTemporary) return folder / text;
  const char* temporary = std::getenv("TMPDIR");
  return (temporary && *temporary != '\0' ? temporary : "/tmp") + text.substr(kTemporary.size());
}

Facts parse_arguments(const TomlValue& table, const Benchmark& benchmark, const fs::path& folder) {
  std::vector<std::string> keys{"name", "timeout"};
  for (const Parameter& parameter : benchmark.parameters) keys.push_back(parameter.name);
  table.allow_only(keys);

  Facts given;
  for (const Parameter& parameter : benchmark.parameters) {
    const TomlValue* value = table.find(parameter.name);
    if (!value) continue;
    std::string text = value->as_text();
    if (parameter.kind == ParameterKind::path && !text.empty()) text = resolve_path(text, folder);
    // The resolved plan could not hold it.
    if (valid_utf8(text) != text) value->refuse(fmt::format("{}: \"{}\" is not UTF-8 text", parameter.name, text));
    at_place(value->place, [&] { parse_argument(parameter, text); });
    given[parameter.name] = text;
  }
  return given;
}

Step parse_step(const TomlValue& table, const fs::path& folder, std::optional<Seconds> plan_timeout) {
  const TomlValue& name = table.at("name");
  const std::string& benchmark = name.as_string();
  Step step{.benchmark = at_place(name.place, [&] { return &find_benchmark(benchmark); }), .place = table.place};
  const Facts given = parse_arguments(table, *step.benchmark, folder);
  step.arguments = at_place(step.place, [&] { return Arguments(step.benchmark->parameters, given); });
  step.timeout = parse_timeout(table).value_or(plan_timeout.value_or(default_timeout(step.arguments)));
  if (const auto seconds = step.arguments.find(kSeconds); seconds && step.timeout <= *seconds)
    table.refuse(
        fmt::format("timeout: {} would stop a healthy benchmark that samples for {}; raise it or lower seconds",
                    format_quantity(step.timeout.count(), "s"), format_quantity(seconds->count(), "s")));
  return step;
}

}  // namespace

Plan parse_plan(std::string_view text, const std::string& source, const fs::path& folder) {
  const TomlValue document = parse_toml(text, source);
  document.allow_only({"benchmark", "criterion", "retests", "timeout"});

  Plan plan{.name = fs::path(source).stem()};
  if (const TomlValue* retests = document.find("retests")) {
    if (retests->as_integer() < 0 || retests->as_integer() > kMostRetests)
      retests->refuse(fmt::format("retests: must be from 0 to {}", kMostRetests));
    plan.retests = static_cast<int>(retests->as_integer());
  }
  const std::optional<Seconds> timeout = parse_timeout(document);
  if (const TomlValue* tables = document.find("benchmark"))
    for (const TomlValue& table : tables->as_array()) plan.steps.push_back(parse_step(table, folder, timeout));
  if (plan.steps.empty()) throw InputError("{}: the plan measures nothing; add a [[benchmark]] table", source);
  plan.criteria = parse_criteria(document, all_metrics());
  return plan;
}

Plan load_plan(const std::string& preset_or_file) {
  std::vector<std::string> names;
  for (const Preset& preset : all_presets()) {
    if (preset.name == preset_or_file) return parse_plan(preset.text, preset_or_file, fs::current_path());
    names.emplace_back(preset.name);
  }
  std::error_code unreadable;
  if (preset_or_file.find_first_of("./") == std::string::npos && !fs::exists(preset_or_file, unreadable))
    throw InputError("\"{}\" is neither a file nor a preset{}", preset_or_file, did_you_mean(preset_or_file, names));
  return parse_plan(read_input(preset_or_file), preset_or_file, fs::absolute(preset_or_file).parent_path());
}

std::vector<Criterion> load_criteria(const fs::path& file, std::span<const Metric> metrics) {
  return parse_criteria_file(read_input(file), file, metrics);
}

void check_plan(const Plan& plan, const Topology& topology) {
  const std::vector<Metric> measured = planned_metrics(plan);
  for (const Criterion& criterion : plan.criteria)
    if (!find_metric(measured, criterion.metric))
      throw InputError("{}: the plan never measures {}; add a [[benchmark]] that does, or remove the criterion",
                       criterion.place, criterion.metric);
  for (const Step& step : plan.steps)
    at_place(step.place + ": " + step.benchmark->name,
             [&] { check_arguments(*step.benchmark, step.arguments, topology); });
}

std::string plan_to_toml(const Plan& plan) {
  std::string text = fmt::format("retests = {}\n", plan.retests);
  for (const Step& step : plan.steps) {
    text += fmt::format("\n[[benchmark]]\nname = {}\ntimeout = \"{} s\"\n", toml_string(step.benchmark->name),
                        format_number(step.timeout.count()));
    const Facts& given = step.arguments.given();
    for (const Parameter& parameter : step.benchmark->parameters) {
      if (given.contains(parameter.name)) {
        text += fmt::format("{} = {}\n", parameter.name, toml_string(given.at(parameter.name)));
      } else if (parameter.default_value) {
        text += fmt::format("# {} = {} by default\n", parameter.name, toml_string(*parameter.default_value));
      }
    }
  }
  return plan.criteria.empty() ? text : text + "\n" + criteria_to_toml(plan.criteria);
}

std::vector<Metric> planned_metrics(const Plan& plan) {
  std::vector<Metric> metrics;
  for (const Step& step : plan.steps) add_new(metrics, owed_metrics(*step.benchmark, step.arguments));
  return metrics;
}

std::vector<Metric> all_metrics() {
  std::vector<Metric> metrics;
  for (const Benchmark& benchmark : all_benchmarks()) add_new(metrics, benchmark.metrics);
  return metrics;
}

}  // namespace shakedown
