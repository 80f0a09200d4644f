#include "harness/commands/compare.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "acceptance/history/departures.hpp"
#include "harness/commands/earlier_runs.hpp"
#include "harness/commands/output_file.hpp"
#include "harness/plan.hpp"
#include "harness/progress.hpp"
#include "harness/run_directory.hpp"
#include "platform/input_error.hpp"
#include "reports/history/comparison.hpp"
#include "store/results_file.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using namespace history;

struct Entrant {
  std::string name;
  std::string path;
};

// "acme" for bids/acme/, bids/acme/results.h5 and bids/acme.h5.
std::string name_from(const std::string& text) {
  std::error_code no_directory;
  fs::path path = fs::absolute(text, no_directory).lexically_normal();
  if (!path.has_filename() || path.filename() == RunDirectory("").results()) path = path.parent_path();
  const std::string name = path.extension() == ".h5" ? path.stem() : path.filename();
  return name.empty() ? text : name;
}

std::vector<Entrant> entrants_of(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) throw InputError("compare needs at least two runs");
  std::vector<Entrant> entrants;
  for (const std::string& argument : arguments) {
    std::error_code unreadable;
    const std::size_t sign = argument.find('=');
    const bool named = sign != 0 && sign < argument.find('/') && !fs::exists(argument, unreadable);
    entrants.push_back(named ? Entrant{argument.substr(0, sign), argument.substr(sign + 1)}
                             : Entrant{name_from(argument), argument});
  }
  const std::vector<Entrant> briefly = entrants;
  for (Entrant& entrant : entrants)
    if (std::ranges::count(briefly, entrant.name, &Entrant::name) > 1) entrant.name = entrant.path;
  for (const Entrant& entrant : entrants)
    if (std::ranges::count(entrants, entrant.name, &Entrant::name) > 1)
      throw InputError("{} is given twice", entrant.path);
  return entrants;
}

}  // namespace

int compare_command(const CompareOptions& options) {
  Scoring scoring = options.scoring ? parse_scoring(read_input(*options.scoring), *options.scoring) : Scoring{};
  if (options.reference) scoring.reference = *options.reference;
  const std::string preset = plan_to_toml(load_plan("vendor"));

  std::vector<Metric> metrics = all_metrics();
  std::vector<System> systems;
  std::vector<Skipped> skipped;
  std::vector<fs::path> inputs;
  if (options.scoring) inputs.emplace_back(*options.scoring);
  bool tender = false;
  for (const auto& [name, path] : entrants_of(options.runs)) try {
      const Run run = read_results(inputs.emplace_back(results_of(path)));
      const auto terms = scoring.systems.find(name);
      System& system =
          systems.emplace_back(summarise(run, terms == scoring.systems.end() ? SystemTerms{} : terms->second, metrics));
      system.name = name;
      system.source = path;
      system.departures = departures_from(preset, run);
      tender = tender || claims_vendor_workload(run);
    } catch (const InputError& error) {
      skipped.push_back({path, error.what()});
      if (name == scoring.reference) throw InputError("the reference cannot be read: {}", error.what());
    }
  if (systems.size() < 2) {
    std::vector<std::string> reasons;
    reasons.reserve(skipped.size());
    for (const Skipped& run : skipped) reasons.push_back(run.reason);
    throw InputError("{}; that leaves nothing to compare", joined(reasons, "; "));
  }
  check_weights(scoring, metrics);
  // Nobody departs from a preset that nobody was asked to run.
  if (!tender)
    for (System& system : systems) system.departures.clear();

  const Comparison comparison = compare_systems(std::move(systems), metrics, scoring, std::move(skipped));
  if (options.html) {
    std::ostringstream page;
    write_comparison_page(page, comparison);
    write_output("--html", *options.html, inputs, page.view());
  }
  options.json ? write_comparison_json(std::cout, comparison)
               : write_comparison_text(std::cout, comparison, colour_wanted());
  return exit_status(comparison.verdict);
}

}  // namespace shakedown
