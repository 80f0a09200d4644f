#include "harness/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <utility>

#include "harness/catalogue.hpp"
#include "harness/presets.hpp"
#include "harness/scheduler_checks/benchmark.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostFileBytes = 1 << 20;
constexpr int kMostRetests = 10;
constexpr std::string_view kTemporary = "$TMPDIR";
const Words kScopeNames{"node", "group", "all", "controller"};
const Words kTopKeys{"benchmark", "class",     "group-size", "needs-criteria", "retests",
                     "scheduler", "stability", "switch",     "timeout",        "workload"};
// A benchmark that keeps its own time-out can say more than the watchdog, so it is given time to.
constexpr std::chrono::seconds kTimeToSpeak(20);

std::optional<Seconds> parse_timeout(const TomlValue& table) {
  const TomlValue* value = table.find("timeout");
  return value ? std::optional(positive_duration(*value)) : std::nullopt;
}

// A sweep spends `seconds` on each of its figures, and must not be taken for a hang.
Seconds default_timeout(const Step& step, std::optional<Seconds> plan_timeout) {
  const Seconds least = std::chrono::minutes(10);
  const Seconds seconds = step.arguments.find(kSeconds).value_or(Seconds{});
  if (step.benchmark->divisible) return plan_timeout.value_or(least) + seconds;
  if (step.stability) return plan_timeout.value_or(least) + 4 * seconds;
  return plan_timeout.value_or(least + 100 * seconds) + step.arguments.find(kWait).value_or(Seconds{});
}

Facts parse_environment(const TomlValue& table) {
  Facts variables;
  for (const TomlValue& entry : table.as_table()) {
    const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (entry.key.empty() || !std::ranges::all_of(entry.key, in_name))
      entry.refuse(fmt::format("environment: \"{}\" is not the name of a variable", printable(entry.key)));
    variables[entry.key] = one_line_text(entry);
  }
  return variables;
}

bool is_temporary(const std::string& path) { return !path.empty() && *fs::path(path).begin() == kTemporary; }

// The text that the benchmark is given on this host.
std::string filled_in(const Parameter& parameter, const std::string& text) {
  if (parameter.kind != ParameterKind::path || !is_temporary(text)) return text;
  const char* temporary = std::getenv("TMPDIR");
  return (temporary && *temporary != '\0' ? temporary : "/tmp") + text.substr(kTemporary.size());
}

std::string parse_value(const TomlValue& value, const Parameter& parameter, const fs::path& folder) {
  std::string text = argument_text(parameter, value);
  if (parameter.kind == ParameterKind::path && !text.empty() && !is_temporary(text)) text = folder / text;
  // The resolved plan could not hold it.
  if (valid_utf8(text) != text) value.refuse(fmt::format("{}: \"{}\" is not UTF-8 text", parameter.name, text));
  at_place(value.place, [&] { parse_argument(parameter, filled_in(parameter, text)); });
  return text;
}

// Every combination of the values of parameters that are given as arrays.
std::vector<Facts> parse_sweep(const TomlValue& table, const Benchmark& benchmark, const fs::path& folder) {
  Words keys{"name", "timeout", "scope", "class", "environment", "launcher", "chain"};
  for (const Parameter& parameter : benchmark.parameters) keys.push_back(parameter.name);
  table.allow_only(keys);

  std::vector<Facts> sweep(1);
  for (const Parameter& parameter : benchmark.parameters) {
    const TomlValue* given = table.find(parameter.name);
    if (!given) continue;
    const auto values = given->kind == TomlValue::Kind::array ? std::span(given->items) : std::span(given, 1);
    if (values.empty() || values.size() * sweep.size() > kMostSteps)
      given->refuse(fmt::format("{}: a sweep must have from 1 to {} points", parameter.name, kMostSteps));
    for (const Facts& point : std::exchange(sweep, {}))
      for (const TomlValue& value : values)
        sweep.emplace_back(point)[parameter.name] = parse_value(value, parameter, folder);
  }
  return sweep;
}

Scope parse_scope(const TomlValue* value, Scope usual) {
  if (!value) return usual;
  if (usual == Scope::controller) value->refuse("scope: this benchmark runs on no node");
  const auto found = std::ranges::find(kScopeNames, value->as_string());
  if (found == kScopeNames.end())
    value->refuse(fmt::format("unknown scope \"{}\"{}", value->scalar, did_you_mean(value->scalar, kScopeNames)));
  return static_cast<Scope>(found - kScopeNames.begin());
}

void add_steps(Plan& plan, const TomlValue& table, const fs::path& folder, std::optional<Seconds> plan_timeout,
               bool stability) {
  const TomlValue& name = table.at("name");
  const std::string& benchmark = name.as_string();
  Step step{.benchmark = at_place(name.place, [&] { return &from_catalogue(benchmark); }),
            .place = table.place,
            .stability = stability};
  step.scope = parse_scope(table.find("scope"), step.benchmark->scope);
  if (const TomlValue* node_class = table.find("class")) step.node_class = node_class->as_string();
  if (const TomlValue* variables = table.find("environment")) step.environment = parse_environment(*variables);
  if (const TomlValue* launcher = table.find("launcher"))
    for (const TomlValue& word : launcher->as_array()) step.launcher.push_back(one_line_text(word));
  if (const TomlValue* chain = table.find("chain"))
    step.chain = integer_within(*chain, 1, static_cast<int>(plan.steps.size()) + 1);
  for (Facts given : parse_sweep(table, *step.benchmark, folder)) {
    step.portable = given;
    for (const Parameter& parameter : step.benchmark->parameters)
      if (given.contains(parameter.name)) given[parameter.name] = filled_in(parameter, given[parameter.name]);
    step.arguments = at_place(step.place, [&] { return Arguments(step.benchmark->parameters, given); });
    step.timeout = parse_timeout(table).value_or(default_timeout(step, plan_timeout));
    if (const auto seconds = step.arguments.find(kSeconds); seconds && step.timeout <= *seconds)
      table.refuse(
          fmt::format("timeout: {} would stop a healthy benchmark that samples for {}; raise it or lower seconds",
                      format_quantity(step.timeout.count(), "s"), format_quantity(seconds->count(), "s")));
    if (step.takes("timeout")) {
      step.set("timeout", format_number(step.timeout.count()) + " s");
      step.timeout += kTimeToSpeak;
    }
    plan.steps.push_back(step);
  }
  if (plan.steps.size() > kMostSteps) table.refuse(fmt::format("a plan may have at most {} steps", kMostSteps));
}

void add_stability(Plan& plan, const TomlValue& table, const fs::path& folder, std::optional<Seconds> plan_timeout) {
  table.allow_only({"duration", "seed", "job"});
  plan.stability.duration = positive_duration(table.at("duration"));
  if (const TomlValue* seed = table.find("seed")) plan.stability.seed = integer_within(*seed, 0, INT_MAX);
  const std::size_t first = plan.steps.size();
  for (const TomlValue& job : table.at("job").as_array()) add_steps(plan, job, folder, plan_timeout, true);
  bool alone = false;
  for (const Step& step : std::span(plan.steps).subspan(first)) {
    if (step.scope == Scope::controller) throw InputError("{}: a stability job must run on nodes", step.place);
    alone |= step.scope == Scope::each_node && step.node_class.empty();
  }
  if (!alone)
    table.refuse("stability: the mix needs a job for any single node, to fill gaps and to try nodes that return");
}

std::string step_to_toml(const Step& step) {
  std::string text = fmt::format("\n[[{}]]\nname = {}\n", step.stability ? "stability.job" : "benchmark",
                                 toml_string(step.benchmark->name));
  if (!step.takes("timeout")) text += fmt::format("timeout = \"{} s\"\n", format_number(step.timeout.count()));
  if (step.scope != step.benchmark->scope && !step.takes("scope"))
    text += fmt::format("scope = \"{}\"\n", kScopeNames.at(static_cast<std::size_t>(step.scope)));
  if (!step.node_class.empty()) text += fmt::format("class = {}\n", toml_string(step.node_class));
  if (step.chain != 0) text += fmt::format("chain = {}\n", step.chain);
  if (!step.launcher.empty()) text += fmt::format("launcher = {}\n", toml_array(step.launcher));
  for (const auto& [name, value] : step.environment)
    text += fmt::format("environment.{} = {}\n", name, toml_string(value));
  for (const Parameter& parameter : step.benchmark->parameters) {
    if (step.portable.contains(parameter.name)) {
      text += fmt::format("{} = {}\n", parameter.name, toml_string(step.portable.at(parameter.name)));
    } else if (parameter.default_value) {
      text += fmt::format("# {} = {} by default\n", parameter.name, toml_string(*parameter.default_value));
    }
  }
  return text;
}

Site site_beside(const TomlValue& document, const fs::path& folder) {
  Words keys = kTopKeys;
  keys.insert(keys.end(), contract_keys().begin(), contract_keys().end());
  document.allow_only(keys);
  Site site = parse_site(document);
  if (!site.results.empty()) site.results = folder / site.results;
  return site;
}

void check_class(const Plan& plan, const std::string& name, const std::string& place) {
  Words known;
  for (const NodeClass& node_class : plan.site.classes) known.push_back(node_class.name);
  if (!name.empty() && std::ranges::find(known, name) == known.end())
    throw InputError("{}: no [[class]] is named \"{}\"{}", place, name, did_you_mean(name, known));
}

}  // namespace

bool Step::takes(const std::string& parameter) const {
  return std::ranges::count(benchmark->parameters, parameter, &Parameter::name) > 0;
}

void Step::set(const std::string& parameter, const std::string& text) {
  Facts given = arguments.given();
  portable[parameter] = given[parameter] = text;
  arguments = Arguments(benchmark->parameters, given);
}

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

Plan parse_plan(std::string_view text, const std::string& source, const fs::path& folder) {
  const TomlValue document = parse_toml(text, source);
  Plan plan{.name = fs::path(source).stem(), .site = site_beside(document, folder)};
  if (const TomlValue* workload = document.find("workload")) plan.workload = one_line_text(*workload);
  if (const TomlValue* retests = document.find("retests")) plan.retests = integer_within(*retests, 0, kMostRetests);
  if (const TomlValue* size = document.find("group-size")) plan.group_size = integer_within(*size, 2, kMaxHosts);
  if (const TomlValue* needs = document.find("needs-criteria")) plan.needs_criteria = needs->as_boolean();
  const std::optional<Seconds> timeout = parse_timeout(document);
  if (const TomlValue* tables = document.find("benchmark"))
    for (const TomlValue& table : tables->as_array()) add_steps(plan, table, folder, timeout, false);
  if (const TomlValue* table = document.find("stability")) add_stability(plan, *table, folder, timeout);
  if (plan.steps.empty()) throw InputError("{}: the plan measures nothing; add a [[benchmark]] table", source);
  plan.contract = parse_contract(document, known_metrics(plan));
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

Contract load_contract(const fs::path& file, std::span<const Metric> metrics) {
  return parse_contract_file(read_input(file), file, metrics);
}

Site load_site(const fs::path& file) {
  return site_beside(parse_toml(read_input(file), file), fs::absolute(file).parent_path());
}

void check_plan(const Plan& plan) {
  const std::vector<Metric> measured = planned_metrics(plan);
  for (const Criterion& criterion : plan.contract.criteria) {
    if (is_on_ledger(criterion) && plan.stability.duration == Seconds{})
      throw InputError("{}: {} needs a stability phase, and the plan has none", criterion.place, criterion.metric);
    if (!can_be_met(criterion, measured))
      throw InputError("{}: the plan never measures {}; add a [[benchmark]] that does, or remove the criterion",
                       criterion.place, criterion.metric);
    check_class(plan, criterion.node_class, criterion.place);
  }
  for (const Step& step : plan.steps) {
    check_class(plan, step.node_class, step.place);
    for (Metric metric : owed_metrics(*step.benchmark, step.arguments)) {
      const Metric& first = *find_metric(measured, metric.name);
      metric.help = first.help;
      if (metric != first)
        throw InputError("{}: an earlier step gives {} another unit, direction or scope", step.place, metric.name);
    }
  }
}

void check_step(const Step& step, const Topology& topology) {
  at_place(step.place + ": " + step.benchmark->name,
           [&] { check_arguments(*step.benchmark, step.arguments, topology); });
}

std::string plan_to_toml(const Plan& plan) {
  std::string text = fmt::format("retests = {}\ngroup-size = {}\nneeds-criteria = {}\n\n{}", plan.retests,
                                 plan.group_size, plan.needs_criteria, site_to_toml(plan.site));
  if (!plan.workload.empty()) text.insert(0, fmt::format("workload = {}\n", toml_string(plan.workload)));
  for (bool headed = false; const Step& step : plan.steps) {
    if (step.stability && !std::exchange(headed, true))
      text += fmt::format("\n[stability]\nduration = \"{} s\"\nseed = {}\n",
                          format_number(plan.stability.duration.count()), plan.stability.seed);
    text += step_to_toml(step);
  }
  const std::string contract = contract_to_toml(plan.contract);
  return contract.empty() ? text : text + "\n" + contract;
}

std::vector<Metric> planned_metrics(const Plan& plan) {
  std::vector<Metric> metrics;
  for (const Step& step : plan.steps) add_new(metrics, declared_metrics(*step.benchmark, step.arguments));
  return metrics;
}

std::vector<Metric> known_metrics(const Plan& plan) {
  std::vector<Metric> metrics = planned_metrics(plan);
  add_new(metrics, all_metrics());
  return metrics;
}

std::vector<Metric> all_metrics() {
  std::vector<Metric> metrics;
  for (const Benchmark& benchmark : catalogue()) add_new(metrics, benchmark.metrics);
  return metrics;
}

}  // namespace shakedown
