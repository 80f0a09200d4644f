#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/criterion.hpp"
#include "store/metric.hpp"
#include "store/toml.hpp"

// `metrics` are those that a criterion may name. Another name, a wrong unit or an unknown key is an InputError.
namespace shakedown {

// The [[criterion]] tables of a document, if any. Its other keys are the caller's to check.
std::vector<Criterion> parse_criteria(const TomlValue& document, std::span<const Metric> metrics);

// The text of a file that holds one or more [[criterion]] tables and nothing else. Messages call it `source`.
std::vector<Criterion> parse_criteria_file(std::string_view text, const std::string& source,
                                           std::span<const Metric> metrics);

// [[criterion]] tables that parse back to exactly these limits, for the resolved plan.
std::string criteria_to_toml(std::span<const Criterion> criteria);

}  // namespace shakedown
