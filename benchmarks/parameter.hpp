#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "store/measurement.hpp"

namespace shakedown {

struct TomlValue;

using Seconds = std::chrono::duration<double>;

enum class ParameterKind { integer, number, bytes, duration, choice, text, path, flag, table };

// "integer", "bytes"...
std::string_view kind_name(ParameterKind kind);

// Something that a user can set, as the flag --NAME or as a key in a plan.
struct Parameter {
  std::string name;
  std::string help;
  // As a user would type it. Without one, the benchmark derives the value or does without. A flag is off by default.
  std::optional<std::string> default_value;
  bool required = false;
  // For the numeric kinds, inclusive, in bytes or seconds where those apply.
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
  // Throws InputError for text that is wrong on any host, so that a plan is refused where it is read.
  void (*check)(std::string_view text) = nullptr;
  ParameterKind kind = ParameterKind::text;
};

// A parameter that knows the type of its value:
//   const IntegerParameter kLs({.name = "ls", .help = "fifth extent", .default_value = "16", .min = 1, .max = 256});
template <ParameterKind Kind, class T>
struct TypedParameter : Parameter {
  explicit TypedParameter(Parameter declaration) : Parameter(std::move(declaration)) { kind = Kind; }
};

using IntegerParameter = TypedParameter<ParameterKind::integer, std::int64_t>;
using NumberParameter = TypedParameter<ParameterKind::number, double>;
using BytesParameter = TypedParameter<ParameterKind::bytes, std::uint64_t>;  // "4 MiB", "4096"
using DurationParameter = TypedParameter<ParameterKind::duration, Seconds>;  // "200 ms", "4h", "1" for a second
using ChoiceParameter = TypedParameter<ParameterKind::choice, std::string>;
using TextParameter = TypedParameter<ParameterKind::text, std::string>;
using PathParameter = TypedParameter<ParameterKind::path, std::filesystem::path>;  // made absolute
using FlagParameter = TypedParameter<ParameterKind::flag, bool>;                   // "true" or "false"
// A TOML table, kept as text for parse_table(): `a = 1`, several such lines, or `{ a = 1, b = 2 }`.
using TableParameter = TypedParameter<ParameterKind::table, std::string>;

// Any benchmark may list these two, and the framework then obeys them.
inline const IntegerParameter kThreads(
    {.name = "threads", .help = "threads in each rank (default: one on each of its cores)", .min = 1, .max = 65536});
inline const DurationParameter kSeconds({.name = "seconds",
                                         .help = "the longest time spent sampling each figure",
                                         .default_value = "1",
                                         .min = 1e-3,
                                         .max = 30 * 86400});

using ArgumentValue =
    std::variant<std::int64_t, double, std::uint64_t, Seconds, std::string, std::filesystem::path, bool>;

// Throws InputError, which names the parameter but not the place where the text came from.
ArgumentValue parse_argument(const Parameter& parameter, std::string_view text);

// What a plan gives a parameter, as it would be typed after the flag.
std::string argument_text(const Parameter& parameter, const TomlValue& value);

// The value of a TableParameter. Messages call the text "its text".
TomlValue parse_table(std::string_view text);

// The values of a benchmark's parameters, known to be well formed and in range.
class Arguments {
 public:
  Arguments() = default;
  // `given` maps names to text as typed. Throws InputError for an unknown name, a bad value or a missing one.
  Arguments(std::span<const Parameter> parameters, const Facts& given);

  // Empty if it was not given and has no default.
  template <ParameterKind Kind, class T>
  std::optional<T> find(const TypedParameter<Kind, T>& parameter) const {
    const auto found = values_.find(parameter.name);
    return found == values_.end() ? std::nullopt : std::optional(std::get<T>(found->second));
  }
  // For a parameter that is required or has a default.
  template <ParameterKind Kind, class T>
  T get(const TypedParameter<Kind, T>& parameter) const {
    return std::get<T>(values_.at(parameter.name));
  }

  // What was given, as typed but with paths absolute: enough to make the same arguments in another process.
  const Facts& given() const { return given_; }
  // The same as words of a command line: {"--ls", "16"}.
  std::vector<std::string> words() const;

 private:
  std::map<std::string, ArgumentValue> values_;
  Facts given_;
};

}  // namespace shakedown
