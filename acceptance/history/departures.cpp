#include "acceptance/history/departures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/history/differences.hpp"
#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"

namespace shakedown::history {
namespace {

using Sentences = std::vector<std::string>;

constexpr std::string_view kVendor = "vendor";
constexpr std::size_t kFewestSamples = 3;
// Sampling may stop after half its time, and the first sample is stamped when it ends.
constexpr double kShortestShare = 0.25;

std::string text_of(const TomlValue& value) {  // NOLINT(misc-no-recursion)
  Sentences pieces;
  for (const TomlValue& item : value.items)
    pieces.push_back(value.kind == TomlValue::Kind::table ? item.key + "=" + text_of(item) : text_of(item));
  return value.scalar + joined(pieces, " ");
}

Facts facts_of(const TomlValue& table) {
  Facts facts;
  for (const TomlValue& item : table.items) facts[item.key] = text_of(item);
  return facts;
}

struct Workload {
  Facts settings;
  std::vector<Facts> steps;
  std::vector<Facts> site;  // [scheduler] and each [[class]]
};

// Empty if the text is no plan.
std::optional<Workload> workload_of(const std::string& plan) try {
  Workload workload;
  for (const TomlValue& item : parse_toml(plan, "plan").items) {
    if (item.key == "workload" || item.key == "retests" || item.key == "group-size")
      workload.settings[item.key] = text_of(item);
    if (item.key == "scheduler") workload.site.push_back(facts_of(item));
    if (item.key != "class" && item.key != "benchmark") continue;
    for (const TomlValue& table : item.items) {
      Facts& facts = (item.key == "class" ? workload.site : workload.steps).emplace_back(facts_of(table));
      facts.erase("timeout");
    }
  }
  return workload.steps.empty() ? std::nullopt : std::optional(workload);
} catch (const InputError&) {
  return std::nullopt;
}

std::string describe_step(Facts step) {
  const std::string name = fact_of(step, "name");
  step.erase("name");
  return describe(name, step);
}

void check_steps(Sentences& found, std::vector<Facts> wanted, std::vector<Facts> given) {
  std::erase_if(wanted, [&](const Facts& step) {
    const auto same = std::ranges::find(given, step);
    if (same == given.end()) return false;
    given.erase(same);
    return true;
  });
  for (const Facts& step : wanted) {
    const auto distance = [&](const Facts& other) {
      return std::pair(fact_of(other, "name") != step.at("name"), differences_between(step, other).size());
    };
    const auto nearest = std::ranges::min_element(given, {}, distance);
    if (nearest == given.end() || distance(*nearest).first ||
        fact_of(*nearest, "operator") != fact_of(step, "operator")) {
      found.push_back("left out " + describe_step(step));
      continue;
    }
    found.push_back(fmt::format("changed {}: {}", describe_step(step),
                                describe_differences(differences_between(step, *nearest), "to")));
    given.erase(nearest);
  }
  for (const Facts& step : given) found.push_back("added " + describe_step(step));
}

void check_plan(Sentences& found, const Workload& wanted, const Workload& given) {
  if (const auto differences = differences_between(wanted.settings, given.settings); !differences.empty())
    found.push_back("changed " + describe_differences(differences, "to"));
  check_steps(found, wanted.steps, given.steps);
  for (const Facts& table : given.site) {
    if (table.contains("exclude")) found.push_back("excluded the nodes " + table.at("exclude"));
    if (table.contains("wrapper")) found.push_back("ran each benchmark under " + table.at("wrapper"));
  }
}

// Sentences that name the nodes that they hold for, between two pieces of text.
class ByNodes {
 public:
  void add(const std::string& node, std::string before, std::string after = "") {
    nodes_[{std::move(before), std::move(after)}].insert(node);
  }
  void append_to(Sentences& found) const {
    for (const auto& [words, nodes] : nodes_)
      found.push_back(words.first + fold_hosts(Sentences(nodes.begin(), nodes.end())) + words.second);
  }

 private:
  std::map<std::pair<std::string, std::string>, std::set<std::string>> nodes_;
};

// Only for a solver: a sweep divides its time among its figures.
bool is_cut_short(const MeasurementTable& table, std::size_t row, const Facts& step) {
  const std::span<const double> times = table.sample_times(row);
  if (times.size() <= kFewestSamples || !step.contains("seconds")) return false;
  return times.back() - times.front() < kShortestShare * parse_number(step.at("seconds")).value_or(0);
}

void check_samples(ByNodes& found, const Run& run, const Workload& given) {
  const MeasurementTable& table = run.measurements;
  std::map<std::string, std::set<int>> steps_seen;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string& node = table.node[row];
    const Facts& provenance = table.provenance[row];
    const int step = step_of(provenance);
    // A step that never ran has no number, and is reported as a missing result.
    steps_seen[node].insert(table.outcome[row] == Outcome::not_run ? -1 : step);
    if (table.outcome[row] != Outcome::ok) continue;
    const std::span<const double> samples = table.sample_values(row);
    if (table.attempt[row] > 1) found.add(node, "measured again on ");
    if (provenance.contains("cores_used"))
      found.add(node, fmt::format("used {} of the {} cores of ", provenance.at("cores_used"),
                                  fact_of(provenance, "cores_present")));
    if (samples.empty()) {
      found.add(node, "figures of ", " have no samples");
    } else if (std::abs(median({samples.begin(), samples.end()}) - table.value[row]) >
               1e-9 * std::abs(table.value[row])) {
      found.add(node, "stored figures of ", " differ from their samples, which are what counts");
    }
    if (step < 1 || step > std::ssize(given.steps))
      found.add(node, "figures of ", " come from no step of the plan");
    else if (table.metric[row].starts_with("cg.") && is_cut_short(table, row, given.steps[step - 1]))
      found.add(node, "the samples of ", " span less time than the plan says");
  }
  for (const std::string& node : run.nodes)
    if (const std::set<int>& seen = steps_seen[node]; !seen.contains(-1))
      for (int step = 1; step <= std::ssize(given.steps); ++step)
        if (!seen.contains(step)) found.add(node, "no record of " + describe_step(given.steps[step - 1]) + " on ");
}

void check_nodes(Sentences& sentences, ByNodes& found, const Run& run) {
  std::map<std::pair<std::string, std::string>, std::string> owners;
  std::set<std::string> kinds;
  for (const auto& [node, facts] : run.inventory) {
    if (facts.contains("cpu.model"))
      kinds.insert(fmt::format("{} cores of {}", fact_of(facts, "cpu.cores"), facts.at("cpu.model")));
    for (const auto& [key, value] : facts) {
      if (key.starts_with("gpu.") && key.ends_with(".ecc") && value == "off")
        found.add(node, "GPU memory had no ECC on ");
      if (key != "hostname" && !key.ends_with(".uuid")) continue;
      if (const std::string& owner = owners.try_emplace({key, value}, node).first->second; owner != node)
        found.add(node, "", " may be " + owner + " under another name");
    }
  }
  if (kinds.size() > 1)
    sentences.push_back("the nodes are not alike: " + joined(Sentences(kinds.begin(), kinds.end()), "; "));
  for (const Event& event : run.events) {
    if (event.kind == "repaired")
      sentences.push_back(fmt::format("discarded the first results of {}: {}", event.node, event.detail));
    if (event.kind == "added") sentences.push_back(fmt::format("added {} after the run had begun", event.node));
  }
}

}  // namespace

bool claims_vendor_workload(const Run& run) {
  const std::optional<Workload> workload = workload_of(run.plan);
  return run.name == kVendor || (workload && fact_of(workload->settings, "workload").starts_with(kVendor));
}

std::vector<std::string> departures_from(const std::string& preset, const Run& run) {
  const Workload wanted = workload_of(preset).value_or(Workload{});
  const std::optional<Workload> given = workload_of(run.plan);
  if (!given) return {"it holds no plan, so its figures were not measured by the vendor preset"};
  if (!claims_vendor_workload(run)) return {fmt::format("ran the plan {}, not the vendor preset", run.name)};
  Sentences sentences;
  ByNodes found;
  check_plan(sentences, wanted, *given);
  check_samples(found, run, *given);
  check_nodes(sentences, found, run);
  found.append_to(sentences);
  return sentences;
}

}  // namespace shakedown::history
