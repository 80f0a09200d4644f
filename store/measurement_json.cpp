#include "store/measurement_json.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>

#include "platform/input_error.hpp"
#include "store/json_line.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Json = nlohmann::ordered_json;

// A fact is a number only if it would come back as the same text, so "007" and "1.10" stay strings.
Json encode_fact(const std::string& text) {
  const std::optional<double> number = parse_number(text);
  if (!number || format_number(*number) != text || text == "-0") return text;
  if (text.find_first_of(".e") == std::string::npos) return static_cast<std::int64_t>(*number);
  return *number;
}

Json encode(const Facts& facts) {
  Json json = Json::object();
  for (const auto& [name, text] : facts) json[name] = encode_fact(text);
  return json;
}

Facts decode_facts(const Json& json) {
  Facts facts;
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>())
    facts[name] = value.is_number() ? format_number(value.get<double>()) : value.get<std::string>();
  return facts;
}

double decode_number(const Json& json) {
  return json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

InputError malformed(std::string_view text, std::string_view why) {
  return InputError("malformed record {}: {}", printable(clipped(text, 80)), printable(clipped(why, 200)));
}

}  // namespace

std::string measurement_to_json(const Measurement& measurement, std::span<const Metric> metrics) {
  Json json;
  json["node"] = measurement.node;
  json["part"] = measurement.part;
  json["metric"] = measurement.metric;
  json["parameters"] = encode(measurement.parameters);
  json["value"] = measurement.value;
  if (const Metric* metric = find_metric(metrics, measurement.metric)) json["unit"] = metric->unit;
  json["outcome"] = to_string(measurement.outcome);
  json["detail"] = measurement.detail;
  json["attempt"] = measurement.attempt;
  json["peers"] = measurement.peers;
  json["provenance"] = encode(measurement.provenance);
  Json values = Json::array();
  Json times = Json::array();
  for (const Sample& sample : measurement.samples) {
    values.push_back(sample.value);
    times.push_back(sample.time);
  }
  json["samples"] = std::move(values);
  json["sample_times"] = std::move(times);
  return one_line(json);
}

Measurement measurement_from_json(std::string_view text) try {
  const Json json = Json::parse(text);
  Measurement measurement{.node = json.at("node").get<std::string>(),
                          .peers = json.at("peers").get<std::vector<std::string>>(),
                          .part = json.at("part").get<std::string>(),
                          .metric = json.at("metric").get<std::string>(),
                          .parameters = decode_facts(json.at("parameters")),
                          .provenance = decode_facts(json.at("provenance")),
                          .value = decode_number(json.at("value")),
                          .attempt = json.at("attempt").get<int>(),
                          .outcome = parse_outcome(json.at("outcome").get<std::string>()),
                          .detail = json.at("detail").get<std::string>()};
  const auto& values = json.at("samples").get_ref<const Json::array_t&>();
  const auto& times = json.at("sample_times").get_ref<const Json::array_t&>();
  if (times.size() != values.size()) throw malformed(text, "samples and sample_times differ in length");
  for (std::size_t i = 0; i < values.size(); ++i)
    measurement.samples.push_back({decode_number(times[i]), decode_number(values[i])});
  return measurement;
} catch (const Json::exception& error) {
  throw malformed(text, error.what());
}

std::string measurements_to_json(std::span<const Measurement> measurements, std::span<const Metric> metrics) {
  std::vector<std::string> lines;
  for (const Measurement& measurement : measurements) lines.push_back("\n" + measurement_to_json(measurement, metrics));
  return R"({"measurements": [)" + joined(lines, ",") + "\n]}\n";
}

std::string facts_to_json(const Facts& facts) { return one_line(encode(facts)); }

Facts facts_from_json(std::string_view text) try {
  return decode_facts(Json::parse(text));
} catch (const Json::exception& error) {
  throw malformed(text, error.what());
}

}  // namespace shakedown
