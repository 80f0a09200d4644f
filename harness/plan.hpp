#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/benchmark.hpp"
#include "store/criterion.hpp"

namespace shakedown {

// One execution of one benchmark.
struct Step {
  const Benchmark* benchmark = nullptr;
  Arguments arguments;
  Seconds timeout{};
  std::string place;  // where it was written: "site.toml:14"
};

// What to measure and what to demand of it. The format is in docs/plans.md.
struct Plan {
  std::string name;
  std::vector<Step> steps;
  std::vector<Criterion> criteria;
  int retests = 2;

  // Steps are numbered from 1, in jobs as in messages.
  const Step& step(int number) const { return steps.at(number - 1); }
};

// All of these throw InputError, with the place.

// Messages call the text `source`, and its relative paths start at `folder`.
Plan parse_plan(std::string_view text, const std::string& source, const std::filesystem::path& folder);
Plan load_plan(const std::string& preset_or_file);
std::vector<Criterion> load_criteria(const std::filesystem::path& file, std::span<const Metric> metrics);

// That every criterion is on a metric that the plan measures, and that every step can run on such a node.
void check_plan(const Plan& plan, const Topology& topology);

// The same plan, depending on no other file, folder or default time-out.
std::string plan_to_toml(const Plan& plan);

// Each metric once.
std::vector<Metric> planned_metrics(const Plan& plan);
std::vector<Metric> all_metrics();

}  // namespace shakedown
