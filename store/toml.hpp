#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "platform/input_error.hpp"

namespace shakedown {

// A piece of a TOML document that knows where it was written. Asking for a type that it does not have is an InputError
// that names the file, line and key.
struct TomlValue {
  enum class Kind { table, array, string, integer, real, boolean, date };

  Kind kind = Kind::table;
  std::string key;               // its own key; an array's elements have the array's
  std::string section;           // tables: "[scheduler]" or "[[criterion]]"; empty for the document
  std::string place;             // "site.toml:14"
  std::string scalar;            // a string's content; numbers in their shortest form; "true" or "false"
  std::vector<TomlValue> items;  // a table's entries or an array's elements, in the order written

  const std::string& as_string() const;
  std::int64_t as_integer() const;
  bool as_boolean() const;
  const std::string& as_text() const;  // any string, number or boolean
  const std::vector<TomlValue>& as_array() const;
  const std::vector<TomlValue>& as_table() const;

  // These three need a table.
  const TomlValue* find(std::string_view name) const;            // null if absent
  const TomlValue& at(std::string_view name) const;              // refuses a missing key
  void allow_only(const std::vector<std::string>& names) const;  // refuses any other key, suggesting the nearest

  // Throws the InputError "PLACE: MESSAGE".
  [[noreturn]] void refuse(std::string_view message) const;

  // parse(as_text()), with the place and key put before any InputError: `value.parsed(parse_duration)`.
  template <class Parse>
  auto parsed(Parse parse) const {
    const std::string& text = as_text();
    try {
      return parse(text);
    } catch (const InputError& error) {
      refuse(key + ": " + error.what());
    }
  }
};

// The document in `text`, which messages call `source`. A byte-order mark and CRLF line ends are accepted.
TomlValue parse_toml(std::string_view text, const std::string& source);

// `text` as a TOML string, quotes included.
std::string toml_string(std::string_view text);

}  // namespace shakedown
