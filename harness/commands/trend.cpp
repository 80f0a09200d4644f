#include "harness/commands/trend.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>
#include <sstream>

#include "acceptance/history/occasions.hpp"
#include "harness/commands/earlier_runs.hpp"
#include "harness/commands/output_file.hpp"
#include "harness/progress.hpp"
#include "platform/clock.hpp"
#include "platform/input_error.hpp"
#include "reports/history/trend.hpp"
#include "store/host_list.hpp"
#include "store/pattern.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using namespace history;

TrendRules rules_of(const TrendOptions& options) {
  TrendRules rules;
  if (options.nodes) rules.nodes = at_place("--nodes", [&] { return expand_hosts(*options.nodes); });
  if (options.exclude) rules.excluded = at_place("--exclude", [&] { return expand_hosts(*options.exclude); });
  if (options.untested_after)
    rules.untested_after =
        at_place("--untested-after", [&] { return parse_duration(*options.untested_after).count(); });
  if (options.least_change) {
    const double share = at_place("--least-change", [&] { return parse_quantity(*options.least_change, ""); });
    if (!trimmed(*options.least_change).ends_with('%') || share < 1e-4 || share > 1)
      throw InputError("--least-change: expected a percentage from 0.01% to 100%, such as 2%");
    rules.least_change = share;
  }
  return rules;
}

// A date, or a time before now.
double since_of(const TrendOptions& options) {
  if (!options.since) return -HUGE_VAL;
  const std::string& text = *options.since;
  return at_place("--since", [&] {
    const bool is_date = text.find_first_of("-/") != std::string::npos;
    return is_date ? parse_time(text, Zone::utc_unless_given) : calendar_time() - parse_duration(text).count();
  });
}

// Reads one run at a time, and skips those that it cannot.
class Collector {
 public:
  explicit Collector(const TrendOptions& options)
      : options_(options), since_(since_of(options)), builder_(options.metrics) {
    std::vector<fs::path> unfinished;
    for (const std::string& place : options.runs)
      attempt(place, [&] {
        for (const fs::path& file : find_runs({&place, 1}, &unfinished)) attempt(file, [&] { read(file); });
      });
    for (const fs::path& directory : unfinished) attempt(directory, [&] { read(results_of(directory)); });
  }

  History finish() {
    History history = std::move(builder_).finish();
    if (seen_.empty() && !skipped.empty()) throw InputError("{}", skipped.front().reason);
    if (history.runs.empty()) throw InputError("--since: no run is as recent as {}", format_time(since_));
    const std::vector<std::string> names(metrics_.begin(), metrics_.end());
    for (const std::string& pattern : options_.metrics)
      if (std::ranges::none_of(names, [&](const std::string& name) { return matches_pattern(pattern, name); }))
        throw InputError("--metric: no run has a metric that matches \"{}\"{}", pattern, did_you_mean(pattern, names));
    return history;
  }

  std::vector<fs::path> files;
  std::vector<Skipped> skipped;

 private:
  template <class Action>
  void attempt(const std::string& source, Action action) {
    try {
      action();
    } catch (const InputError& error) {
      if (std::ranges::count(skipped, source, &Skipped::source) == 0) skipped.push_back({source, error.what()});
    }
  }

  void read(const fs::path& file) {
    files.push_back(file);
    const RunOutline outline = read_outline(file);
    const Run& run = outline.run;
    if (!std::isfinite(run.started)) throw InputError("{}: the run has no date", file.string());
    // A copy of a run is no second measurement.
    if (!seen_.emplace(run.started, run.command, run.measurements.size()).second) return;
    const auto add = [&](const RunOutline& occasion) {
      if (occasion.run.started < since_) return;
      metrics_.insert(run.measurements.metric.labels().begin(), run.measurements.metric.labels().end());
      builder_.add(file, occasion);
    };
    is_imported(run) ? for_each_occasion(read_results(file), add) : add(outline);
  }

  const TrendOptions& options_;
  double since_;
  HistoryBuilder builder_;
  std::set<std::string> metrics_;
  std::set<std::tuple<double, std::string, std::size_t>> seen_;
};

void check_nodes(const History& history, const TrendRules& rules) {
  std::vector<std::string> known;
  known.reserve(history.nodes.size());
  for (const NodeHistory& node : history.nodes) known.push_back(node.name);
  std::ranges::sort(known);
  if (!rules.nodes.empty() && std::ranges::none_of(rules.nodes, [&](const std::string& node) {
        return std::ranges::binary_search(known, node);
      }))
    throw InputError("--nodes: no run has {}; they have {}", clipped(fold_hosts(rules.nodes), 200),
                     clipped(fold_hosts(known), 200));
}

}  // namespace

int trend_command(const TrendOptions& options) {
  const TrendRules rules = rules_of(options);
  Collector collector(options);
  const History history = collector.finish();
  check_nodes(history, rules);
  const Trend trend = find_trend(history, rules, collector.skipped);

  const auto save = [&](const char* flag, const std::optional<std::string>& file, auto write) {
    if (!file) return;
    std::ostringstream content;
    write(content, trend);
    write_output(flag, *file, collector.files, content.view());
  };
  save("--html", options.html, write_trend_page);
  save("--prometheus", options.prometheus, write_trend_gauges);
  options.json ? write_trend_json(std::cout, trend) : write_trend_text(std::cout, trend, colour_wanted());
  return exit_status(trend.verdict);
}

}  // namespace shakedown
