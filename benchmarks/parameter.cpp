#include "benchmarks/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown {
namespace {

constexpr double kLargestExactInteger = 0x1p53 - 1;

std::string in_words(const Parameter& parameter, double value) {
  if (parameter.kind == ParameterKind::bytes) return format_quantity(value, "B");
  return format_number(value) + (parameter.kind == ParameterKind::duration ? " s" : "");
}

double number_of(const Parameter& parameter, std::string_view text) {
  if (const auto bare = parse_number(trimmed(text))) return *bare;
  if (parameter.kind == ParameterKind::bytes) return parse_quantity(text, "B");
  if (parameter.kind == ParameterKind::duration) return parse_duration(text).count();
  throw InputError("\"{}\" is not a number", printable(text));
}

double number_in_range(const Parameter& parameter, std::string_view text) {
  const double value = number_of(parameter, text);
  const double least = std::max(parameter.min, parameter.kind == ParameterKind::bytes ? 0 : -kLargestExactInteger);
  const double most = std::min(parameter.max, kLargestExactInteger);
  if (value < least) throw InputError("{} is below the least allowed, {}", text, in_words(parameter, least));
  if (value > most) throw InputError("{} is above the most allowed, {}", text, in_words(parameter, most));
  return value;
}

std::int64_t integer(const Parameter& parameter, std::string_view text) {
  const double value = number_in_range(parameter, text);
  if (value != std::floor(value)) throw InputError("{} is not a whole number", text);
  return static_cast<std::int64_t>(value);
}

std::string one_of(std::span<const std::string> choices, std::string_view text) {
  if (std::ranges::find(choices, text) == choices.end())
    throw InputError("unknown value \"{}\"{}", printable(text), did_you_mean(text, choices));
  return std::string(text);
}

ArgumentValue value_of(const Parameter& parameter, std::string_view text) {
  if (text.empty()) throw InputError("the value is empty");
  if (text.find('\0') != std::string_view::npos) throw InputError("the value holds a NUL character");
  switch (parameter.kind) {
    case ParameterKind::integer:
      return integer(parameter, text);
    case ParameterKind::number:
      return number_in_range(parameter, text);
    case ParameterKind::bytes:
      return static_cast<std::uint64_t>(std::llround(number_in_range(parameter, text)));
    case ParameterKind::duration:
      return Seconds(number_in_range(parameter, text));
    case ParameterKind::choice:
      return one_of(parameter.choices, text);
    case ParameterKind::path:
      return std::filesystem::absolute(text);
    case ParameterKind::flag:
      return one_of(std::array<std::string, 2>{"true", "false"}, text) == "true";
    case ParameterKind::table:
      parse_table(text);
      break;
    case ParameterKind::text:
      break;
  }
  return std::string(text);
}

// NOLINTNEXTLINE(misc-no-recursion)
std::string inline_toml(const TomlValue& value) {
  if (value.kind == TomlValue::Kind::string) return toml_string(value.scalar);
  if (value.kind != TomlValue::Kind::table) return value.as_text();
  std::vector<std::string> entries;
  entries.reserve(value.items.size());
  for (const TomlValue& entry : value.items) entries.push_back(toml_string(entry.key) + " = " + inline_toml(entry));
  return "{" + joined(entries, ", ") + "}";
}

// The lines of a parameter's text are not those of the plan.
// NOLINTNEXTLINE(misc-no-recursion)
void place_at(TomlValue& value, const std::string& place) {
  value.place = place;
  value.section.clear();
  for (TomlValue& item : value.items) place_at(item, place);
}

}  // namespace

std::string_view kind_name(ParameterKind kind) {
  constexpr std::array kNames{"integer", "number", "bytes", "duration", "choice", "text", "path", "flag", "table"};
  return kNames.at(static_cast<std::size_t>(kind));
}

ArgumentValue parse_argument(const Parameter& parameter, std::string_view text) try {
  ArgumentValue value = value_of(parameter, text);
  if (parameter.check != nullptr) parameter.check(text);
  return value;
} catch (const InputError& error) {
  throw InputError("{}: {}", parameter.name, error.what());
}

std::string argument_text(const Parameter& parameter, const TomlValue& value) {
  return parameter.kind == ParameterKind::table && value.kind == TomlValue::Kind::table ? inline_toml(value)
                                                                                        : value.as_text();
}

TomlValue parse_table(std::string_view text) {
  const bool braced = trimmed(text).starts_with('{');
  TomlValue document = parse_toml(braced ? fmt::format("table = {}", trimmed(text)) : std::string(text), "its text");
  if (braced && document.items.size() > 1) document.items.back().refuse("nothing may follow the closing brace");
  TomlValue table = std::move(braced ? document.items.front() : document);
  for (TomlValue& entry : table.items) place_at(entry, printable(entry.key));
  return table;
}

Arguments::Arguments(std::span<const Parameter> parameters, const Facts& given) {
  std::vector<std::string> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  for (const auto& [name, text] : given)
    if (std::ranges::find(names, name) == names.end())
      throw InputError("unknown parameter \"{}\"{}", printable(name), did_you_mean(name, names));

  for (const Parameter& parameter : parameters) {
    if (const auto typed = given.find(parameter.name); typed != given.end()) {
      const ArgumentValue& value = values_[parameter.name] = parse_argument(parameter, typed->second);
      const auto* path = std::get_if<std::filesystem::path>(&value);
      given_[parameter.name] = path ? path->string() : typed->second;
    } else if (parameter.required) {
      throw InputError("{} must be given: {}", parameter.name, parameter.help);
    } else if (parameter.default_value || parameter.kind == ParameterKind::flag) {
      values_[parameter.name] = parse_argument(parameter, parameter.default_value.value_or("false"));
    }
  }
}

std::vector<std::string> Arguments::words() const {
  std::vector<std::string> words;
  for (const auto& [name, text] : given_) {
    const bool* flag = std::get_if<bool>(&values_.at(name));
    if (flag != nullptr && *flag)
      words.push_back("--" + name);
    else if (flag != nullptr || text.starts_with('-'))
      words.push_back(fmt::format("--{}={}", name, text));
    else
      words.insert(words.end(), {"--" + name, text});
  }
  return words;
}

}  // namespace shakedown
