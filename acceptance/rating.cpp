#include "acceptance/rating.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Source = std::array<std::string, 2>;
const std::array<Source, 2> kSources{{{"rating.dwf", "rating.asqtad"}, {"cg.dwf.rate", "cg.asqtad.rate"}}};

struct Rate {
  double job_nodes = 0;  // 0 if there is no figure
  double value = 0;
};

// An imported rating.dwf is what its name says, a node's rate within a job of several, unless it says otherwise.
double job_size(const MeasurementTable& table, std::uint32_t row) {
  const Facts facts = likeness(table, row);
  const bool several = table.provenance[row].contains(kImported) && table.metric[row].starts_with("rating.");
  return parse_number(fact_of(facts, facts.contains("nodes") ? "nodes" : kJobNodes)).value_or(several ? 2 : 1);
}

// Of a node's figures, that from the largest job counts, and of several such the slowest.
std::map<std::string, std::array<Rate, 2>> rates_of(const Run& run, std::span<const FigureVerdict> figures,
                                                    const Source& source, bool on_gpus) {
  const MeasurementTable& table = run.measurements;
  std::vector<std::size_t> operators;  // by the code of the metric
  for (const std::string& name : table.metric.labels())
    operators.push_back(std::ranges::find(source, name) - source.begin());
  std::map<std::string, std::array<Rate, 2>> rates;
  for (const FigureVerdict& figure : figures) {
    const std::size_t op = operators[table.metric.codes()[figure.row]];
    if (op == source.size() || std::isnan(figure.value) || !table.part[figure.row].empty()) continue;
    const Facts& parameters = table.parameters[figure.row];
    const auto is = [&](const char* key, const char* unsaid, const char* wanted) {
      return (parameters.contains(key) ? lower_case(parameters.at(key)) : unsaid) == wanted;
    };
    if (!is("device", "cpu", on_gpus ? "gpu" : "cpu") || !is("precision", "single", "single") ||
        in_stability_phase(table.provenance[figure.row]))
      continue;
    const Rate rate{job_size(table, figure.row), figure.value};
    Rate& kept = rates[table.node[figure.row]].at(op);
    if (rate.job_nodes > kept.job_nodes || (rate.job_nodes == kept.job_nodes && rate.value < kept.value)) kept = rate;
  }
  return rates;
}

Rating rating_from(const Run& run, std::span<const FigureVerdict> figures, const Source& source, bool on_gpus) {
  const std::set<std::string_view> selected(run.nodes.begin(), run.nodes.end());
  Rating rating{.parameters = on_gpus ? Facts{{"device", "gpu"}} : Facts{}, .source = source[0] + " and " + source[1]};
  for (const auto& [node, rates] : rates_of(run, figures, source, on_gpus)) {
    const double smaller_job = std::min(rates[0].job_nodes, rates[1].job_nodes);
    if (smaller_job == 0 || !selected.contains(node)) continue;
    ++rating.nodes;
    rating.dwf += rates[0].value;
    rating.asqtad += rates[1].value;
    rating.upper_bound = rating.upper_bound || smaller_job == 1;
  }
  rating.upper_bound = rating.upper_bound && rating.nodes > 1;
  rating.value = usqcd_rating(1, rating.dwf, rating.asqtad);
  rating.dwf /= static_cast<double>(rating.nodes);
  rating.asqtad /= static_cast<double>(rating.nodes);
  return rating;
}

}  // namespace

bool can_be_rated(std::span<const Metric> metrics) {
  return std::ranges::any_of(kSources, [&](const Source& source) {
    return find_metric(metrics, source[0]) != nullptr && find_metric(metrics, source[1]) != nullptr;
  });
}

std::vector<Rating> work_out_ratings(const Run& run, std::span<const FigureVerdict> figures) {
  std::vector<Rating> ratings;
  for (const bool on_gpus : {false, true}) {
    for (const Source& source : kSources) {
      if (Rating rating = rating_from(run, figures, source, on_gpus); rating.nodes > 0) {
        ratings.push_back(std::move(rating));
        break;
      }
    }
  }
  return ratings;
}

}  // namespace shakedown
