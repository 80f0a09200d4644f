// Trends and comparisons as JSON. The keys are in docs/trend.md and docs/compare.md.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "reports/history/comparison.hpp"
#include "reports/history/comparison_words.hpp"
#include "reports/history/trend.hpp"
#include "reports/json_array.hpp"
#include "store/json_line.hpp"
#include "store/quantity.hpp"

namespace shakedown::history {
namespace {

using Json = nlohmann::ordered_json;

Json nullable(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

// A history holds single precision, whose further digits are noise.
double rounded(double value) { return parse_number(fmt::format("{:.7g}", value)).value_or(value); }

template <class Items, class Encode>
Json array_of(const Items& items, Encode encode) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(encode(item));
  return array;
}

void write_opening(std::ostream& out, Verdict verdict, const std::vector<Skipped>& skipped) {
  out << R"({"verdict": ")" << to_string(verdict) << '"';
  write_each(out, "skipped", skipped,
             [](const Skipped& run) { return Json{{"source", run.source}, {"reason", run.reason}}; });
}

Json encode_key(const FigureKey& key, const Metric& metric) {
  return {{"metric", key.metric},
          {"parameters", key.likeness},
          {"part", key.part},
          {"unit", metric.unit},
          {"better", to_string(metric.better)}};
}

Json encode_differences(const std::vector<Difference>& differences, const char* first, const char* second) {
  return array_of(differences, [&](const Difference& difference) {
    return Json{{"key", difference.key}, {first, difference.first}, {second, difference.second}};
  });
}

class TrendEncoder {
 public:
  explicit TrendEncoder(const Trend& trend) : trend_(trend) {}

  Json at(int run) const { return {{"run", run}, {"time", trend_.history->runs[run].time}}; }

  Json change(const Change& change) const {
    const Effect& main = change.main();
    Json json{{"scope", to_string(main.reach)},
              {"nodes", change.nodes},
              {"direction", to_string(main.direction())},
              {"regression", change.is_standing_regression()}};
    json.update(effect(main));
    json["inventory"] = array_of(change.inventory, [](const Coincidence& fact) {
      return Json{{"key", fact.key},
                  {"before", fact.before},
                  {"after", fact.after},
                  {"replaced", fact.replaced},
                  {"nodes", fact.nodes}};
    });
    json["also"] = array_of(std::span(change.effects).subspan(1), [&](const Effect& other) { return effect(other); });
    json["members"] = array_of(main.members, [&](const Member& member) {
      Json entry{{"node", trend_.history->nodes[member.node].name}};
      entry.update(move(member.move, member.state));
      return entry;
    });
    return json;
  }

  Json figure(const Curve& curve) const {
    Json json = named(curve);
    json["fleet"] = array_of(curve.fleet, [&](const FleetPoint& point) {
      Json entry = at(point.run);
      entry.update({{"nodes", point.nodes},
                    {"median", rounded(point.median)},
                    {"low", rounded(point.low)},
                    {"high", rounded(point.high)}});
      return entry;
    });
    return json;
  }

  Json line(const Curve& curve, NodeId node) const {
    Json json{{"node", trend_.history->nodes[node].name}};
    json.update(named(curve));
    json["runs"] = array_of(*curve.line_of(node), [](const Point& point) { return point.run; });
    json["values"] = array_of(*curve.line_of(node), [](const Point& point) { return rounded(point.value); });
    return json;
  }

  Json rating(const RatingCurve& rating) const {
    return {{"metric", rating.dwf->metric},
            {"parameters", rating.dwf->likeness},
            {"upper_bound", rating.upper_bound},
            {"points", array_of(rating.points, [&](const RatingPoint& point) {
               Json entry = at(point.run);
               entry.update({{"nodes", point.nodes}, {"value", rounded(point.value)}});
               return entry;
             })}};
  }

  static Json named(const Curve& curve) {
    Json json = encode_key(*curve.key, *curve.metric);
    json["class"] = curve.node_class;
    return json;
  }

 private:
  Json move(const Move& move, State state) const {
    return {{"kind", move.is_drift() ? "drift" : "step"},
            {"state", to_string(state)},
            {"size", rounded(std::expm1(move.size))},
            {"before", rounded(move.before)},
            {"after", rounded(move.before * std::exp(move.size))},
            {"began", at(move.began)},
            {"reached", at(move.reached)},
            {"earliest", at(move.earliest)},
            {"latest", at(move.latest)}};
  }

  Json effect(const Effect& effect) const {
    Json json = named(*effect.curve);
    json.update(move(effect.move, effect.state()));
    return json;
  }

  const Trend& trend_;
};

Json encode_ratio(const Ratio& ratio) {
  return {{"ratio", ratio.value}, {"low", ratio.low}, {"high", ratio.high}, {"assumed_spread", ratio.assumed}};
}

void add_measures(Json& json, const Measures& measures, Better better) {
  for (const auto& [basis, measure] : measures) {
    Json& entry = json[fmt::format("per_{}", to_string(basis))] = {{"value", measure.value}};
    if (!measure.ratio) continue;
    entry.update(encode_ratio(*measure.ratio));
    entry["verdict"] = sense_of(*measure.ratio, better);
  }
}

Json encode_system(const Comparison& comparison, const System& system) {
  const auto index = static_cast<std::size_t>(&system - comparison.systems.data());
  const Score& score = comparison.scores[index];
  Json json{{"name", system.name},
            {"source", system.source},
            {"plan", system.plan},
            {"started", system.started},
            {"nodes", system.nodes},
            {"excluded", system.excluded},
            {"paired", index > 0 && comparison.paired[index]},
            {"cores_per_node", nullable(system.per_node.cores)},
            {"gpus_per_node", nullable(system.per_node.gpus)},
            {"watts_per_node", nullable(system.per_node.watts)},
            {"price_per_node", nullable(system.per_node.price)},
            {"score", nullptr},
            {"remark", score.remark},
            {"core_hours", Json::object()},
            {"departures", system.departures}};
  add_measures(json["score"], score.per, Better::higher);
  for (const auto& [basis, ratio] : score.core_hours)
    json["core_hours"][fmt::format("per_{}_hour", to_string(basis))] = encode_ratio(ratio);
  json["faults"] = array_of(system.faults, [](const Fault& fault) {
    return Json{{"outcome", to_string(fault.outcome)},
                {"nodes", fault.nodes},
                {"metrics", fault.metrics},
                {"detail", fault.detail}};
  });
  return json;
}

Json encode_row(const Comparison& comparison, const Row& row) {
  Json json = encode_key(row.key, row.metric);
  json["weight"] = row.weight;
  for (std::size_t index = 0; const Cell& cell : row.cells) {
    Json& entry = json["systems"][comparison.systems[index++].name];
    if (!cell.figure) continue;
    entry = {{"nodes", cell.figure->measured}, {"missing", cell.figure->missing}, {"samples", cell.figure->samples}};
    add_measures(entry, cell.per, row.metric.better);
  }
  return json;
}

}  // namespace

void write_trend_json(std::ostream& out, const Trend& trend) {
  const TrendEncoder encoder(trend);
  write_opening(out, trend.verdict, trend.skipped);
  write_each(out, "changes", trend.changes, [&](const Change& change) { return encoder.change(change); });
  write_each(out, "unconfirmed", trend.suspicions, [&](const Suspicion& suspicion) {
    Json json = TrendEncoder::named(*suspicion.curve);
    json.update({{"nodes", suspicion.nodes},
                 {"fleet", suspicion.fleet},
                 {"decides", suspicion.decides},
                 {"size", rounded(std::expm1(suspicion.lurch.size))},
                 {"began", encoder.at(suspicion.lurch.began)}});
    return json;
  });
  write_each(out, "lapses", trend.lapses, [&](const Lapse& lapse) {
    return Json{{"nodes", lapse.nodes},
                {"metrics", lapse.metrics},
                {"outcome", to_string(lapse.example.outcome)},
                {"detail", lapse.example.detail},
                {"standing", lapse.example.standing},
                {"at", encoder.at(lapse.example.run)}};
  });
  write_each(out, "untested", trend.untested, [&](const Untested& group) {
    return Json{{"nodes", group.nodes}, {"last", group.run ? encoder.at(*group.run) : Json()}};
  });
  write_each(out, "breaks", trend.breaks, [&](const Break& broken) {
    return Json{{"metrics", broken.metrics},
                {"at", encoder.at(broken.run)},
                {"differences", encode_differences(broken.differences, "before", "after")}};
  });
  write_each(out, "runs", trend.history->runs,
             [](const RunStamp& run) { return Json{{"time", run.time}, {"plan", run.plan}, {"source", run.source}}; });
  write_each(out, "figures", trend.curves, [&](const Curve& curve) { return encoder.figure(curve); });
  write_each(out, "ratings", trend.ratings, [&](const RatingCurve& rating) { return encoder.rating(rating); });
  std::vector<std::pair<const Curve*, NodeId>> lines;
  for (const Curve& curve : trend.curves)
    for (const NodeId node : curve.nodes)
      if (trend.narrowed && trend.concerned[node]) lines.emplace_back(&curve, node);
  write_each(out, "lines", lines, [&](const auto& line) { return encoder.line(*line.first, line.second); });
  out << "}\n";
}

void write_comparison_json(std::ostream& out, const Comparison& comparison) {
  write_opening(out, comparison.verdict, comparison.skipped);
  out << ",\n\"reference\": " << one_line(Json(comparison.systems.front().name));
  write_each(out, "systems", comparison.systems,
             [&](const System& system) { return encode_system(comparison, system); });
  write_each(out, "figures", comparison.rows, [&](const Row& row) { return encode_row(comparison, row); });
  write_each(out, "not_comparable", comparison.mismatches, [&](const Mismatch& mismatch) {
    return Json{
        {"system", comparison.systems[mismatch.system].name},
        {"kind", std::array{"unlike", "only_reference", "only_system"}.at(static_cast<std::size_t>(mismatch.kind))},
        {"metrics", mismatch.metrics},
        {"differences", encode_differences(mismatch.differences, "reference", "system")}};
  });
  write_each(out, "configuration", comparison.differing, [&](const std::string& key) {
    Json json{{"key", key}};
    for (const System& system : comparison.systems)
      json["systems"][system.name] = system.configuration.contains(key) ? Json(system.configuration.at(key)) : Json();
    return json;
  });
  write_each(out, "notes", comparison.notes, [](const std::string& note) { return Json(note); });
  out << "}\n";
}

}  // namespace shakedown::history
