#include "reports/json.hpp"

#include <nlohmann/json.hpp>
#include <ostream>
#include <string_view>

#include "acceptance/wording.hpp"
#include "store/json_line.hpp"
#include "store/measurement_json.hpp"

namespace shakedown {
namespace {

using Json = nlohmann::ordered_json;

Json encode(const Facts& parameters) { return Json::parse(facts_to_json(parameters)); }
Json encode(std::optional<double> number) { return number ? Json(*number) : Json(); }

// Writes `,"key": [...]` an element at a time, so that memory does not grow with the report.
template <class Line>
void write_array(std::ostream& out, std::string_view key, std::size_t count, Line line) {
  out << ",\n\"" << key << "\": [";
  for (std::size_t i = 0; i < count; ++i) out << (i == 0 ? "\n" : ",\n") << line(i);
  out << "\n]";
}

std::string node_line(const Run& run, const NodeVerdict& node) {
  Json json;
  json["name"] = node.name;
  json["verdict"] = to_string(node.verdict);
  json["findings"] = Json::array();
  for (const Finding& finding : node.findings) {
    Json& entry = json["findings"].emplace_back();
    entry["verdict"] = to_string(finding.verdict);
    entry["cause"] = finding.cause;
    entry["part"] = finding.part;
    entry["metric"] = finding.metric;
    entry["parameters"] = encode(finding.parameters);
    entry["measured"] = encode(finding.measured);
    entry["expected"] = encode(finding.expected);
    entry["unit"] = unit_of(run.metrics, finding.metric);
    entry["message"] = describe_place(node.name, finding.part) + ": " + finding.message;
    entry["command"] = finding.command;
  }
  return one_line(json);
}

std::string criterion_line(const Criterion& criterion, const CriterionVerdict& tally, const Judgement& judgement) {
  Json json;
  json["metric"] = criterion.metric;
  json["parameters"] = encode(criterion.parameters);
  json["part"] = criterion.part;
  json["class"] = criterion.node_class;
  json["min"] = encode(criterion.min);
  json["max"] = encode(criterion.max);
  json["unit"] = criterion.unit;
  json["place"] = criterion.place;
  json["verdict"] = to_string(tally.verdict);
  json["met"] = tally.met;
  json["missed"] = tally.missed;
  json["broken"] = tally.broken;
  json["unmeasured"] = tally.unmeasured;
  json["worst"] = tally.worst ? Json(judgement.figures[*tally.worst].value) : Json();
  json["margin"] = tally.worst ? Json(tally.margin) : Json();
  return one_line(json);
}

std::string figure_line(const Run& run, const FigureVerdict& figure) {
  const MeasurementTable& table = run.measurements;
  Json json;
  json["node"] = table.node[figure.row];
  json["part"] = table.part[figure.row];
  json["metric"] = table.metric[figure.row];
  json["parameters"] = encode(table.parameters[figure.row]);
  json["peers"] = table.peers[figure.row];
  json["value"] = figure.value;
  json["unit"] = unit_of(run.metrics, table.metric[figure.row]);
  json["outcome"] = to_string(figure.outcome);
  json["judged"] = figure.judged;
  json["verdict"] = to_string(figure.verdict);
  return one_line(json);
}

std::string metric_line(const Metric& metric) {
  Json json;
  json["name"] = metric.name;
  json["unit"] = metric.unit;
  json["better"] = to_string(metric.better);
  json["subsystem"] = metric.subsystem;
  json["least_gap"] = metric.least_gap;
  json["help"] = metric.help;
  json["stand_in"] = encode(metric.stand_in);
  return one_line(json);
}

std::string event_line(const Event& event) {
  Json json;
  json["time"] = event.time;
  json["node"] = event.node;
  json["kind"] = event.kind;
  json["detail"] = event.detail;
  return one_line(json);
}

std::string run_line(const Run& run) {
  Json json;
  json["name"] = run.name;
  json["command"] = run.command;
  json["version"] = run.version;
  json["started"] = run.started;
  json["finished"] = run.finished;
  json["plan"] = run.plan;
  return one_line(json);
}

// Leaves the object open.
void write_verdicts(std::ostream& out, const Run& run, const Judgement& judgement) {
  out << R"({"verdict": ")" << to_string(judgement.verdict) << '"';
  write_array(out, "nodes", judgement.nodes.size(), [&](std::size_t i) { return node_line(run, judgement.nodes[i]); });
  write_array(out, "criteria", run.criteria.size(),
              [&](std::size_t i) { return criterion_line(run.criteria[i], judgement.criteria[i], judgement); });
  write_array(out, "figures", judgement.figures.size(),
              [&](std::size_t i) { return figure_line(run, judgement.figures[i]); });
}

}  // namespace

void write_verdict_json(std::ostream& out, const Run& run, const Judgement& judgement) {
  write_verdicts(out, run, judgement);
  out << "}\n";
}

void write_json_report(std::ostream& out, const Run& run, const Judgement& judgement) {
  write_verdicts(out, run, judgement);
  out << ",\n\"run\": " << run_line(run) << ",\n\"inventory\": {";
  for (const char* separator = "\n"; const auto& [node, facts] : run.inventory)
    out << std::exchange(separator, ",\n") << one_line(Json(node)) << ": " << one_line(Json(facts));
  out << "\n}";
  write_array(out, "metrics", run.metrics.size(), [&](std::size_t i) { return metric_line(run.metrics[i]); });
  write_array(out, "events", run.events.size(), [&](std::size_t i) { return event_line(run.events[i]); });
  write_array(out, "measurements", run.measurements.size(),
              [&](std::size_t i) { return measurement_to_json(run.measurements.at(i), run.metrics); });
  out << "}\n";
}

}  // namespace shakedown
