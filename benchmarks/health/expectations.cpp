// Any fact of the inventory, held to what the site says that it should be.
#include <fmt/format.h>

#include "benchmarks/health/checkup.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown {
namespace {

const Metric kMet = health_metric("expected", "", "system", "1 for each fact that is as expected");

// TOML reads `cpu.smt = "off"` as a table in a table.
// NOLINTNEXTLINE(misc-no-recursion)
void flatten(const TomlValue& table, const std::string& prefix, Facts& facts) {
  for (const TomlValue& entry : table.items) {
    const std::string key = prefix + entry.key;
    if (entry.kind == TomlValue::Kind::table) {
      flatten(entry, key + ".", facts);
    } else if (entry.kind == TomlValue::Kind::real) {
      entry.refuse(fmt::format("put the value of {} in quotes, or 2.10 would be read as 2.1", key));
    } else if (key.ends_with("bytes") && entry.as_text() != "unlimited" && !parse_number(entry.as_text())) {
      facts[key] = fmt::format("{:.0f}", entry.parsed([](const auto& text) { return parse_quantity(text, "B"); }));
    } else {
      facts[key] = entry.as_text();
    }
  }
}

Facts parse_expectations(std::string_view text) {
  Facts facts;
  flatten(parse_table(text), "", facts);
  return facts;
}

const TableParameter kExpect({.name = "expect",
                              .help = R"(facts of the inventory to expect: { cpu.smt = "off", bios.version = "2.1" })",
                              .check = [](std::string_view text) { parse_expectations(text); }});

bool meets(const std::string& key, const std::string& found, const std::string& expected) {
  if (same_fact(key, found, expected)) return true;
  const auto bytes = parse_number(found);
  const auto installed = parse_number(expected);
  return key.starts_with("memory.") && key.ends_with(".bytes") && bytes && installed && *bytes < *installed &&
         !short_of_installed(*bytes, *installed);
}

void examine(Checkup& checkup) {
  const Facts expectations = parse_expectations(checkup.arguments.find(kExpect).value_or(""));
  if (expectations.empty()) checkup.skip(kMet, "no fact is expected");
  std::vector<std::string> known;
  for (const auto& [key, value] : checkup.inventory) known.push_back(key);
  for (const auto& [key, expected] : expectations) {
    const std::string found = fact_of(checkup.inventory, key);
    if (found.empty()) {
      const std::string guess = did_you_mean(key, known);
      checkup.add(kMet, key, 0,
                  checkup.unknown(fmt::format("the inventory has no {}{}", key, guess.ends_with('?') ? guess : "")));
    } else if (meets(key, found, expected)) {
      checkup.add(kMet, key, 1);
    } else {
      checkup.add(kMet, key, 0,
                  Verification::fault("inventory_differs",
                                      fmt::format("{} is {}, and {} is expected", key, describe_fact(key, found),
                                                  describe_fact(key, expected))));
    }
  }
}

}  // namespace

HealthSubject expectation_health() { return {.parameters = {kExpect}, .metrics = {kMet}, .examine = examine}; }

}  // namespace shakedown
