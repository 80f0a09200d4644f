#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/criteria.hpp"
#include "benchmarks/benchmark.hpp"
#include "harness/site.hpp"

namespace shakedown {

inline constexpr std::size_t kMostSteps = 1000;

// One execution of one benchmark.
struct Step {
  const Benchmark* benchmark = nullptr;
  Arguments arguments;
  Seconds timeout{};
  std::string place;  // where it was written: "site.toml:14"
  Scope scope = Scope::each_node;
  std::string node_class;  // for this class only, unless empty
  Facts portable;          // the arguments, with $TMPDIR left for each node to fill in
  Facts environment;       // for its ranks
  Words launcher;          // in place of the site's, unless empty
  int chain = 0;           // if it is one link of a chain of jobs, the number of the chain's first step
  bool stability = false;  // it is one of the stability phase's mix, and of no other phase

  // Whether the benchmark has such a parameter. The harness fills in "timeout" and "hosts".
  bool takes(const std::string& parameter) const;
  // A long run has had time to show its speed, and no second one clears a sag.
  bool can_be_retested() const { return !benchmark->divisible && !stability; }
  // Gives a parameter another value.
  void set(const std::string& parameter, const std::string& text);
};

// How long the machine is kept full, and the seed of its mix of jobs.
struct StabilitySettings {
  Seconds duration{};
  int seed = 1;
};

// What to measure and what to demand of it. The format is in docs/plans.md.
struct Plan {
  std::string name;
  std::string workload;  // the name and version of a fixed workload, if it is one
  std::vector<Step> steps;
  Contract contract;
  int retests = 2;
  int group_size = 2;
  bool needs_criteria = false;
  StabilitySettings stability;
  Site site;

  // Steps are numbered from 1, in jobs as in messages.
  const Step& step(int number) const { return steps.at(number - 1); }
};

// All of these throw InputError, with the place.

// The text of a TOML file of at most 1 MiB.
std::string read_input(const std::filesystem::path& file);

// Messages call the text `source`, and its relative paths start at `folder`.
Plan parse_plan(std::string_view text, const std::string& source, const std::filesystem::path& folder);
Plan load_plan(const std::string& preset_or_file);
Contract load_contract(const std::filesystem::path& file, std::span<const Metric> metrics);

// [scheduler], [[class]] and [[switch]] from a plan file, whose other tables are ignored.
Site load_site(const std::filesystem::path& file);

// That every criterion is on a metric that the plan measures, and that every class named is one of the site's.
void check_plan(const Plan& plan);
// That a step can run alone on such a node.
void check_step(const Step& step, const Topology& topology);

// The same plan, depending on no other file, folder or default time-out.
std::string plan_to_toml(const Plan& plan);

// Each metric once.
std::vector<Metric> planned_metrics(const Plan& plan);
std::vector<Metric> all_metrics();
// Both of these.
std::vector<Metric> known_metrics(const Plan& plan);

}  // namespace shakedown
