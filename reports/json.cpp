#include "reports/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <string_view>

#include "acceptance/wording.hpp"
#include "reports/json_array.hpp"
#include "reports/spelt_labels.hpp"
#include "store/json_line.hpp"
#include "store/measurement_json.hpp"

namespace shakedown {
namespace {

using Json = nlohmann::ordered_json;

Json encode(const Facts& parameters) { return Json::parse(facts_to_json(parameters)); }
Json encode(std::optional<double> number) { return number ? Json(*number) : Json(); }

Json encode_symptom(const Run& run, const NodeVerdict& node, const Finding& finding) {
  Json json;
  json["verdict"] = to_string(finding.verdict);
  json["cause"] = finding.cause;
  json["part"] = finding.part;
  json["metric"] = finding.metric;
  json["parameters"] = encode(finding.parameters);
  json["measured"] = encode(finding.measured);
  json["expected"] = encode(finding.expected);
  json["unit"] = unit_of(run.metrics, finding.metric);
  json["message"] = describe_place(node.name, finding.part) + ": " + finding.message;
  json["command"] = finding.command;
  json["subsystem"] = finding.subsystem;
  json["clause"] = finding.clause;
  json["advisory"] = finding.advisory;
  json["waiver"] = finding.waiver;
  return json;
}

Json encode_node(const Run& run, const NodeVerdict& node) {
  Json json;
  json["name"] = node.name;
  json["verdict"] = to_string(node.verdict);
  json["class"] = node.node_class;
  json["findings"] = Json::array();
  for (const Finding& finding : node.findings) {
    Json& entry = json["findings"].emplace_back(encode_symptom(run, node, finding));
    entry["headline"] = finding.headline;
    entry["symptoms"] = Json::array();
    for (const Finding& symptom : finding.symptoms) entry["symptoms"].push_back(encode_symptom(run, node, symptom));
  }
  return json;
}

std::string criterion_line(const Criterion& criterion, const CriterionVerdict& tally) {
  Json json;
  json["metric"] = criterion.metric;
  json["parameters"] = encode(criterion.parameters);
  json["part"] = criterion.part;
  json["class"] = criterion.node_class;
  json["min"] = encode(criterion.min);
  json["max"] = encode(criterion.max);
  json["unit"] = criterion.unit;
  json["place"] = criterion.place;
  json["kind"] = to_string(criterion.kind);
  json["clause"] = criterion.clause;
  json["advisory"] = criterion.advisory;
  json["share"] = criterion.share;
  json["reference"] = encode(criterion.reference);
  json["tolerance"] = criterion.tolerance;
  json["equals"] = criterion.equals;
  json["subject"] = tally.subject;
  json["required"] = tally.required;
  json["measured"] = tally.measured;
  json["verdict"] = to_string(tally.verdict);
  json["met"] = tally.met;
  json["missed"] = tally.missed;
  json["broken"] = tally.broken;
  json["unmeasured"] = tally.unmeasured;
  json["waived"] = tally.waived;
  json["worst"] = encode(tally.value);
  json["worst_place"] = tally.place;
  json["margin"] = tally.margin;
  return one_line(json);
}

std::string waiver_line(const Waiver& waiver, std::size_t covered) {
  Json json;
  json["nodes"] = waiver.nodes;
  json["metric"] = waiver.metric;
  json["part"] = waiver.part;
  json["clause"] = waiver.clause;
  json["cause"] = waiver.cause;
  json["reason"] = waiver.reason;
  json["place"] = waiver.place;
  json["covered"] = covered;
  return one_line(json);
}

Json encode_tolerance(const Tolerance& tolerance) {
  return {{"metric", tolerance.metric}, {"gap", tolerance.gap}, {"place", tolerance.place}};
}

Json encode_outage(const Outage& outage) {
  return {{"from", outage.from}, {"to", outage.to}, {"nodes", outage.nodes}, {"reason", outage.reason}};
}

Json encode_group(const PeerGroup& group) {
  Json json;
  json["metric"] = group.metric;
  json["parameters"] = encode(group.parameters);
  json["part"] = group.part;
  json["class"] = group.node_class;
  json["figures"] = group.figures;
  json["nodes"] = group.nodes;
  json["lent"] = group.lent;
  json["median"] = group.median;
  json["spread"] = group.spread;
  json["limit"] = encode(group.limit);
  json["outliers"] = group.outliers;
  return json;
}

Json encode_rating(const Rating& rating) {
  Json json;
  json["value"] = rating.value;
  json["unit"] = "flop/s";
  json["dwf"] = rating.dwf;
  json["asqtad"] = rating.asqtad;
  json["nodes"] = rating.nodes;
  json["upper_bound"] = rating.upper_bound;
  json["parameters"] = encode(rating.parameters);
  json["source"] = rating.source;
  return json;
}

Json encode_difference(const InventoryDifference& difference) {
  Json json{{"class", difference.node_class}, {"key", difference.key}, {"variants", Json::array()}};
  for (const auto& [value, nodes] : difference.variants)
    json["variants"].push_back({{"value", value}, {"nodes", nodes}});
  return json;
}

Json encode_ledger(const Ledger& ledger) {
  Json json{{"began", ledger.began}, {"ended", ledger.ended}, {"nodes", ledger.nodes}};
  for (const LedgerLine& line : ledger_lines(ledger))
    json[line.metric.name.substr(line.metric.name.find('.') + 1)] = line.value;
  Json& timeline = json["timeline"] = Json::array();
  for (const Episode& episode : ledger.timeline) {
    Json& entry = timeline.emplace_back();
    entry["kind"] = to_string(episode.kind);
    entry["begin"] = episode.begin;
    entry["end"] = episode.end;
    entry["nodes"] = episode.nodes;
    entry["detail"] = episode.detail;
    entry["excused"] = episode.excused;
  }
  return json;
}

// There may be millions, so they are put together from pieces that are encoded once.
void write_figures(std::ostream& out, const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  const auto plain = [](const auto& value) { return one_line(Json(value)); };
  const SpeltLabels node(table.node, plain);
  const SpeltLabels part(table.part, plain);
  const SpeltLabels metric(table.metric, plain);
  const SpeltLabels parameters(table.parameters, facts_to_json);
  const SpeltLabels peers(table.peers, plain);
  const SpeltLabels unit(table.metric, [&](const std::string& name) { return plain(unit_of(run.metrics, name)); });
  write_array(out, "figures", judgement.figures.size(), [&](std::size_t i) {
    const FigureVerdict& figure = judgement.figures[i];
    const std::size_t row = figure.row;
    return fmt::format(R"({{"node":{},"part":{},"metric":{},"parameters":{},"peers":{},"value":{},"unit":{},)"
                       R"("outcome":"{}","judged":{},"by_contract":{},"by_fleet":{},"by_baseline":{},"verdict":"{}"}})",
                       node[row], part[row], metric[row], parameters[row], peers[row], plain(figure.value), unit[row],
                       to_string(figure.outcome), figure.judged, figure.by_contract, figure.by_fleet,
                       figure.by_baseline, to_string(figure.verdict));
  });
}

Json encode_metric(const Metric& metric) {
  Json json;
  json["name"] = metric.name;
  json["unit"] = metric.unit;
  json["better"] = to_string(metric.better);
  json["subsystem"] = metric.subsystem;
  json["least_gap"] = metric.least_gap;
  json["help"] = metric.help;
  json["stand_in"] = encode(metric.stand_in);
  json["kind"] = to_string(metric.kind);
  return json;
}

Json encode_event(const Event& event) {
  return {{"time", event.time}, {"node", event.node}, {"kind", event.kind}, {"detail", event.detail}};
}

std::string run_line(const Run& run, std::string_view digest) {
  Json json;
  json["name"] = run.name;
  json["command"] = run.command;
  json["version"] = run.version;
  json["started"] = run.started;
  json["finished"] = run.finished;
  json["plan"] = run.plan;
  json["baseline"] = run.baseline.runs;
  json["results_sha256"] = digest;
  return one_line(json);
}

// Leaves the object open.
void write_verdicts(std::ostream& out, const Run& run, const Judgement& judgement) {
  out << R"({"verdict": ")" << to_string(judgement.verdict) << '"';
  write_each(out, "nodes", judgement.nodes, [&](const NodeVerdict& node) { return encode_node(run, node); });
  write_array(out, "criteria", run.criteria.size(),
              [&](std::size_t i) { return criterion_line(run.criteria[i], judgement.criteria[i]); });
  write_array(out, "waivers", judgement.waived.size(),
              [&](std::size_t i) { return waiver_line(run.terms.waivers[i], judgement.waived[i]); });
  write_each(out, "tolerances", run.terms.tolerances, encode_tolerance);
  write_each(out, "outages", run.terms.outages, encode_outage);
  write_each(out, "ratings", judgement.ratings, encode_rating);
  out << ",\n\"ledger\": " << one_line(judgement.ledger ? encode_ledger(*judgement.ledger) : Json());
  out << ",\n\"notes\": " << one_line(Json(judgement.notes));
  write_each(out, "groups", judgement.groups, encode_group);
  write_each(out, "differences", judgement.differences, encode_difference);
  write_figures(out, run, judgement);
}

}  // namespace

void write_verdict_json(std::ostream& out, const Run& run, const Judgement& judgement) {
  write_verdicts(out, run, judgement);
  out << "}\n";
}

void write_json_report(std::ostream& out, const Run& run, const Judgement& judgement, std::string_view digest) {
  write_verdicts(out, run, judgement);
  out << ",\n\"run\": " << run_line(run, digest) << ",\n\"inventory\": {";
  for (const char* separator = "\n"; const auto& [node, facts] : run.inventory)
    out << std::exchange(separator, ",\n") << one_line(Json(node)) << ": " << one_line(Json(facts));
  out << "\n}";
  write_each(out, "metrics", run.metrics, encode_metric);
  write_each(out, "events", run.events, encode_event);
  write_array(out, "measurements", run.measurements.size(),
              [&](std::size_t i) { return measurement_to_json(run.measurements.at(i), run.metrics); });
  out << "}\n";
}

}  // namespace shakedown
