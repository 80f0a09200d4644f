#pragma once

#include <optional>
#include <string>
#include <vector>

#include "acceptance/history/effects.hpp"
#include "acceptance/history/skipped.hpp"

// What changed in a history, and whether anything is amiss now. A Trend points into its History.
namespace shakedown::history {

struct TrendRules {
  std::optional<double> least_change;  // as a share; by default half of each metric's least gap, and at least 1%
  double untested_after = 14 * 86400;  // seconds before the latest run
  // The whole fleet is always analysed, but only what concerns these nodes is reported. Empty for all.
  std::vector<std::string> nodes;
  std::vector<std::string> excluded;
};

// A fact that changed on some of a change's nodes when it began.
struct Coincidence {
  std::string key;
  std::string before;  // these two are empty if each node has its own, as with serial numbers
  std::string after;
  bool replaced = false;  // it shows that hardware was
  std::vector<std::string> nodes;
};

// One event, which may show in several figures.
struct Change {
  std::vector<Effect> effects;  // the first speaks for all
  std::vector<std::string> nodes;
  std::vector<std::string> standing;  // the nodes on which it stands
  std::vector<Coincidence> inventory;

  const Effect& main() const { return effects.front(); }
  bool is_standing_regression() const { return main().direction() == Direction::worse && !standing.empty(); }
};

// Nodes whose latest values are worse, but too few to establish a change.
struct Suspicion {
  const Curve* curve = nullptr;
  Lurch lurch;
  bool fleet = false;
  std::vector<std::string> nodes;
  bool decides = false;  // stray runs cannot explain it, so the trend does not pass
};

// Nodes that gave no value for the same metrics in the same run.
struct Lapse {
  Mishap example;
  std::vector<std::string> nodes;
  std::vector<std::string> metrics;
};

struct Untested {
  std::optional<int> run;  // the last that gave them a value
  std::vector<std::string> nodes;
};

struct Trend {
  Verdict verdict = Verdict::pass;
  const History* history = nullptr;
  std::vector<bool> concerned;  // by node
  bool narrowed = false;        // nodes were asked for by name
  std::vector<Curve> curves;
  std::vector<RatingCurve> ratings;
  std::vector<Break> breaks;
  std::vector<Change> changes;  // standing regressions first, the widest and largest of them first; then the latest
  std::vector<Suspicion> suspicions;
  std::vector<Lapse> lapses;  // those that stand, then earlier wrong answers
  std::vector<Untested> untested;
  std::vector<Skipped> skipped;
  std::size_t lines = 0;        // of the nodes concerned
  std::size_t short_lines = 0;  // among them: too short to show a step

  // Its parts point at one another.
  Trend() = default;
  Trend(Trend&&) = default;
  Trend& operator=(Trend&&) = default;
};

// The history has at least one run.
Trend find_trend(const History& history, const TrendRules& rules, std::vector<Skipped> skipped = {});

}  // namespace shakedown::history
