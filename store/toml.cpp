#include "store/toml.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Kind = TomlValue::Kind;

std::string in_section(const TomlValue& table) { return table.section.empty() ? "" : " in " + table.section; }

[[noreturn]] void refuse_kind(const TomlValue& value, std::string_view wanted) {
  constexpr std::array kNames{"a table",       "an array",  "a string",      "an integer",
                              "a real number", "a boolean", "a date or time"};
  value.refuse(
      fmt::format(R"("{}" must be {}, not {})", value.key, wanted, kNames.at(static_cast<std::size_t>(value.kind))));
}

std::pair<Kind, std::string> scalar_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return {Kind::string, text->get()};
  if (const auto* integer = node.as_integer()) return {Kind::integer, std::to_string(integer->get())};
  if (const auto* real = node.as_floating_point()) return {Kind::real, format_number(real->get())};
  if (const auto* boolean = node.as_boolean()) return {Kind::boolean, boolean->get() ? "true" : "false"};
  std::ostringstream text;
  if (const auto* moment = node.as_date_time()) text << moment->get();
  if (const auto* day = node.as_date()) text << day->get();
  return {Kind::date, text.str()};
}

// Fills `value`, whose key is set, from `node` at the dotted `path`.
// NOLINTNEXTLINE(misc-no-recursion)
void convert(const toml::node& node, const std::string& source, const std::string& path, TomlValue& value) {
  value.place = path.empty() ? source : fmt::format("{}:{}", source, node.source().begin.line);
  if (const auto* table = node.as_table()) {
    if (value.section.empty() && !path.empty()) value.section = "[" + path + "]";
    std::vector<std::pair<std::string_view, const toml::node*>> entries;
    for (const auto& [key, entry] : *table) entries.emplace_back(key.str(), &entry);
    std::ranges::sort(entries, [](auto& a, auto& b) { return a.second->source().begin < b.second->source().begin; });
    for (const auto& [key, entry] : entries) {
      value.items.push_back({.key = std::string(key)});
      convert(*entry, source, fmt::format("{}{}{}", path, path.empty() ? "" : ".", key), value.items.back());
    }
  } else if (const auto* array = node.as_array()) {
    value.kind = Kind::array;
    for (const toml::node& element : *array) {
      value.items.push_back({.key = value.key, .section = element.is_table() ? "[[" + path + "]]" : ""});
      convert(element, source, path, value.items.back());
    }
  } else {
    std::tie(value.kind, value.scalar) = scalar_of(node);
  }
}

}  // namespace

const std::string& TomlValue::as_string() const {
  if (kind != Kind::string) refuse_kind(*this, "a string in quotes");
  return scalar;
}

std::int64_t TomlValue::as_integer() const {
  if (kind != Kind::integer) refuse_kind(*this, "an integer");
  return std::stoll(scalar);
}

bool TomlValue::as_boolean() const {
  if (kind != Kind::boolean) refuse_kind(*this, "true or false");
  return scalar == "true";
}

const std::string& TomlValue::as_text() const {
  if (kind == Kind::table || kind == Kind::array || kind == Kind::date)
    refuse_kind(*this, "a string in quotes or a number");
  return scalar;
}

const std::vector<TomlValue>& TomlValue::as_array() const {
  if (kind == Kind::table) refuse_kind(*this, fmt::format("an array (tables in one are headed [[{}]])", key));
  if (kind != Kind::array) refuse_kind(*this, "an array");
  return items;
}

const std::vector<TomlValue>& TomlValue::as_table() const {
  if (kind != Kind::table) refuse_kind(*this, "a table");
  return items;
}

const TomlValue* TomlValue::find(std::string_view name) const {
  const auto found = std::ranges::find(as_table(), name, &TomlValue::key);
  return found == items.end() ? nullptr : &*found;
}

const TomlValue& TomlValue::at(std::string_view name) const {
  const TomlValue* found = find(name);
  if (!found) refuse(fmt::format(R"(missing key "{}"{})", name, in_section(*this)));
  return *found;
}

void TomlValue::allow_only(const std::vector<std::string>& names) const {
  for (const TomlValue& entry : as_table())
    if (std::ranges::find(names, entry.key) == names.end())
      entry.refuse(
          fmt::format(R"(unknown key "{}"{}{})", entry.key, in_section(*this), did_you_mean(entry.key, names)));
}

void TomlValue::refuse(std::string_view message) const { throw InputError("{}: {}", place, printable(message)); }

TomlValue parse_toml(std::string_view text, const std::string& source) try {
  constexpr std::size_t kMaxBytes = 4 << 20;
  if (text.size() > kMaxBytes) throw InputError("{}: larger than the limit of 4 MiB for a TOML file", source);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError("{}: the file is UTF-16; save it as UTF-8", source);
  TomlValue document;
  convert(toml::parse(text), source, "", document);
  return document;
} catch (const toml::parse_error& error) {
  throw InputError("{}:{}: {}", source, error.source().begin.line, printable(error.description()));
}

std::string toml_string(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(valid_utf8(text)), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace shakedown
