#pragma once

#include <span>
#include <string>
#include <string_view>

#include "store/measurement.hpp"
#include "store/metric.hpp"

// In JSON, a number that is not finite is null, a fact that is a number is a JSON number, and bytes that are not UTF-8
// are U+FFFD. Readers throw InputError for anything but a whole, well-formed record.
namespace shakedown {

// One object on one line, without the line end. Its "unit" comes from `metrics` and is left out if they lack the
// metric.
std::string measurement_to_json(const Measurement& measurement, std::span<const Metric> metrics = {});
Measurement measurement_from_json(std::string_view text);

// The document {"measurements": [...]}, with its line end.
std::string measurements_to_json(std::span<const Measurement> measurements, std::span<const Metric> metrics);

// One object on one line.
std::string facts_to_json(const Facts& facts);
Facts facts_from_json(std::string_view text);

}  // namespace shakedown
