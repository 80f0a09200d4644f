#include "acceptance/history/system.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/attempts.hpp"
#include "acceptance/classes.hpp"
#include "acceptance/history/configuration.hpp"
#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/link_figures.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown::history {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
constexpr double kLeastAssumedSpread = 0.02;

double number_in(const Facts& facts, const std::string& key, double otherwise) {
  return parse_number(fact_of(facts, key)).value_or(otherwise);
}

// The relative standard error of a row's median, from its quartiles.
double error_of_median(std::span<const double> samples) {
  if (samples.size() < 2) return 0;
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const std::size_t quarter = sorted.size() / 4;
  const double range = sorted[sorted.size() - 1 - quarter] - sorted[quarter];
  return 0.93 * range / sorted[sorted.size() / 2] / std::sqrt(static_cast<double>(sorted.size()));
}

// An attempt that broke counts as the slowest, so that losing a slow one gains nothing.
double speed_of(const Attempts& attempts, const Metric& metric) {
  std::vector<double> speeds(attempts.broken);
  for (const double value : attempts.values) speeds.push_back(metric.better == Better::lower ? 1 / value : value);
  return median(speeds);
}

std::string plural_of(const std::string& part) {
  const std::string kind(kind_of_part(part));
  if (kind == "numa") return "NUMA domains";
  return kind == "gpu" ? "GPUs" : kind + "s";
}

class Summary {
 public:
  Summary(const Run& run, std::span<const Metric> metrics, System& system)
      : run_(run), table_(run.measurements), metrics_(metrics), system_(system) {
    for_each_figure(table_, [&](std::span<const std::uint32_t> rows) { add(combine_attempts(table_, rows)); });
    for (auto& [key, gathered] : figures_) system_.figures.emplace(key, finish(key, gathered));
    for (auto& [kind, fault] : faults_) {
      for (std::vector<std::string>* names : {&fault.nodes, &fault.metrics}) {
        std::ranges::sort(*names);
        names->erase(std::ranges::unique(*names).begin(), names->end());
      }
      system_.faults.push_back(std::move(fault));
    }
  }

 private:
  struct Reading {
    std::uint32_t row;
    double speed;
  };
  struct Gathered {
    const Metric* metric = nullptr;
    bool summed = false;  // over the parts
    bool whole = false;
    std::map<std::string_view, std::vector<Reading>> by_node;
  };
  using Place = std::pair<std::string_view, std::string_view>;  // node and metric

  void add(const Attempts& attempts) {
    const std::uint32_t row = attempts.figure.row;
    const std::string& name = table_.metric[row];
    if (std::ranges::binary_search(system_.excluded, table_.node[row])) return;
    const Metric* metric = find_metric(metrics_, name);
    const bool whole = (metric != nullptr && metric->kind == MetricKind::shared) ||
                       !std::ranges::binary_search(system_.nodes, table_.node[row]);
    const Place place{whole ? std::string_view(kClusterNode) : table_.node[row], name};
    const Outcome outcome = attempts.figure.outcome;
    const bool valued = outcome == Outcome::ok && std::isfinite(attempts.figure.value);
    if (outcome != Outcome::not_applicable && !valued) {
      Fault& fault =
          faults_
              .try_emplace(outcome,
                           Fault{outcome, attempts.figure.verdict == Verdict::fail, {}, {}, table_.detail[row]})
              .first->second;
      fault.nodes.push_back(table_.node[row]);
      fault.metrics.push_back(name);
      lost_[place].push_back(row);
      return;
    }
    if (metric == nullptr || metric->better == Better::neither || table_.parameters[row].contains(kRetest)) return;
    // A count of zero has no ratio.
    if (!valued || (metric->unit.empty() && attempts.figure.value <= 0)) {
      excused_.insert(place);
      return;
    }
    const auto [key, summed] = key_of(row, *metric);
    Gathered& gathered = figures_.try_emplace(key, Gathered{metric, summed, whole}).first->second;
    gathered.by_node[place.first].push_back({row, speed_of(attempts, *metric)});
  }

  std::pair<FigureKey, bool> key_of(std::uint32_t row, const Metric& metric) const {
    FigureKey key{metric.name, likeness(table_, row), table_.part[row]};
    // The volume for each GPU makes figures alike, however many a node has.
    if (key.likeness.contains("sites_per_gpu")) key.likeness.erase("gpus");
    if (const Metric* own = find_metric(run_.metrics, metric.name); own && own->unit != metric.unit)
      key.likeness["unit"] = own->unit;
    const bool alike = is_interchangeable(key.part);
    const bool summed = alike && is_rate(metric);
    if (alike)
      key.part = (summed ? "sum over " : "mean over ") + plural_of(key.part);
    else if (key.part.starts_with("gpu "))
      key.part = "mean over pairs of GPUs";
    return {key, summed};
  }

  // What is left of a figure when one of its parts or repeats was lost could be the better half.
  bool is_spoilt(const Place& place, std::span<const Reading> readings) const {
    const auto lost = lost_.find(place);
    if (lost == lost_.end()) return false;
    return std::ranges::any_of(lost->second, [&](std::uint32_t gone) {
      return std::ranges::any_of(readings, [&](const Reading& reading) {
        const auto same = [&](const char* key) {
          const std::string value = fact_of(table_.provenance[gone], key);
          return !value.empty() && value == fact_of(table_.provenance[reading.row], key);
        };
        return table_.parameters[gone] == table_.parameters[reading.row] || same("step") || same("command");
      });
    });
  }

  // The mean of a part's links and repeats, and then the sum or mean of the parts.
  template <class Value>
  double combined(std::span<const Reading> readings, bool summed, Value value) const {
    std::map<std::string_view, NodeValues> parts;
    for (const Reading& reading : readings) parts[table_.part[reading.row]].values.push_back(value(reading));
    double sum = 0;
    for (const auto& [part, values] : parts) sum += values.mean();
    return summed ? sum : sum / static_cast<double>(parts.size());
  }

  SystemFigure finish(const FigureKey& key, const Gathered& gathered) const {
    SystemFigure figure{.whole = gathered.whole,
                        .on_gpu = fact_of(key.likeness, "device") == "gpu" || key.part.ends_with("GPUs"),
                        .samples = table_.sample_value.size()};
    NodeValues errors;
    NodeValues watts;
    for (const std::string& node : gathered.whole ? std::vector<std::string>{kClusterNode} : system_.nodes) {
      const auto found = gathered.by_node.find(node);
      double& speed = figure.speeds.values.emplace_back(kNone);
      const Place place{node, key.metric};
      if (found != gathered.by_node.end() && !is_spoilt(place, found->second))
        speed = combined(found->second, gathered.summed, [](const Reading& reading) { return reading.speed; });
      if (!std::isfinite(speed) || speed <= 0) {
        speed = kNone;
        if (found != gathered.by_node.end() || !excused_.contains(place)) figure.missing.push_back(node);
        continue;
      }
      ++figure.measured;
      for (const Reading& reading : found->second)
        figure.samples = std::min(figure.samples, table_.sample_values(reading.row).size());
      errors.values.push_back(error_of_median(table_.sample_values(found->second.front().row)));
      watts.values.push_back(combined(found->second, gathered.summed, [&](const Reading& reading) {
        return number_in(table_.provenance[reading.row], "watts", kNone);
      }));
    }
    const double together = number_in(key.likeness, "nodes", number_in(key.likeness, kJobNodes, 1));
    figure.speeds.job_nodes = static_cast<int>(std::clamp(together, 1.0, 1e9));
    figure.speeds.assumed_spread = std::hypot(std::max(kLeastAssumedSpread, gathered.metric->least_gap / 2),
                                              std::min(std::fmax(errors.mean(), 0), 0.5));
    if (figure.on_gpu && watts.mean() > 0) figure.gpu_watts = watts.mean();
    return figure;
  }

  const Run& run_;
  const MeasurementTable& table_;
  std::span<const Metric> metrics_;
  System& system_;
  std::map<FigureKey, Gathered> figures_;
  std::map<Place, std::vector<std::uint32_t>> lost_;
  std::set<Place> excused_;
  std::map<Outcome, Fault> faults_;
};

}  // namespace

bool is_rate(const Metric& metric) { return metric.better == Better::higher && metric.unit.ends_with("/s"); }

System summarise(const Run& run, const SystemTerms& terms, std::vector<Metric>& metrics) {
  add_new(metrics, run.metrics);
  System system{.plan = run.name, .started = run.started};
  std::set<std::string> nodes(run.nodes.begin(), run.nodes.end());
  nodes.insert(run.measurements.node.labels().begin(), run.measurements.node.labels().end());
  nodes.erase(kClusterNode);
  nodes.erase(kSchedulerNode);
  for (const std::string& node : terms.excluded)
    if (nodes.erase(node) > 0) system.excluded.push_back(node);
  std::ranges::sort(system.excluded);
  system.nodes.assign(nodes.begin(), nodes.end());
  for (const std::string& node : nodes) {
    Facts& identity = system.identities[node];
    for (const auto& fact : inventory_of(run.inventory, node))
      if (fact.first == "cpu.model" || fact.first == "board.name" || kind_of_fact(fact.first) == FactKind::identity)
        identity.insert(fact);
  }
  system.configuration = configuration_of(run, system.nodes);
  system.per_node = terms.per_node;
  if (!system.per_node.cores) system.per_node.cores = cores_per_node(run, system.nodes);
  if (!system.per_node.gpus) system.per_node.gpus = gpus_per_node(run, system.nodes);
  const Summary summary(run, metrics, system);
  return system;
}

bool are_same_machines(const System& first, const System& second) {
  return first.nodes == second.nodes && std::ranges::all_of(first.nodes, [&](const std::string& node) {
           const Facts& before = first.identities.at(node);
           const Facts& after = second.identities.at(node);
           return before.contains("cpu.model") && after.contains("cpu.model") && !hardware_replaced(before, after);
         });
}

}  // namespace shakedown::history
