#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/criterion.hpp"
#include "store/metric.hpp"
#include "store/toml.hpp"

// Waivers, tolerances and outages in TOML, and the kinds of value that they share with criteria.
namespace shakedown {

Terms parse_terms(const TomlValue& document, std::span<const Metric> metrics);
std::string terms_to_toml(const Terms& terms);

// What the judge works out for the whole cluster: the rating, and the lines of the stability ledger.
std::span<const Metric> derived_metrics();

// The one or more metrics that a name or pattern stands for.
std::vector<Metric> named_metrics(const TomlValue& name, std::span<const Metric> metrics);

// "5%" or 0.05, up to 100%. A bare 1 is refused unless `whole_is_likely`, since it may have meant 1%.
double parse_share(const TomlValue& value, bool whole_is_likely);

// Text or a whole number, and not empty. A real number is refused, since 4.10 would read as 4.1.
std::string parse_label(const TomlValue& value);

// Lines of TOML. That of an empty text is empty.
std::string text_line(std::string_view key, std::string_view text);
std::string share_line(std::string_view key, double share);

}  // namespace shakedown
