#pragma once

#include <optional>
#include <string>
#include <vector>

#include "acceptance/history/differences.hpp"
#include "acceptance/history/history.hpp"

// Figures over time, before any change is sought. All of this points into the History.
namespace shakedown::history {

// Of the nodes that one run measured.
struct FleetPoint {
  int run = 0;
  int nodes = 0;
  double median = 0;
  double low = 0;  // the 10th and 90th percentiles
  double high = 0;
};

// One figure on one class of nodes.
struct Curve {
  const FigureKey* key = nullptr;
  const Metric* metric = nullptr;
  std::string node_class;
  std::vector<NodeId> nodes;  // in rising order
  std::vector<const Line*> lines;
  std::vector<FleetPoint> fleet;
  std::optional<std::size_t> successor;  // the curve that took over when the plan's parameters or the revision changed

  const Line* line_of(NodeId node) const;  // null if it has none
};

// MFlops per node first. Each node belongs to its latest class throughout.
std::vector<Curve> curves_of(const History& history);

// Where curves end because the work changed.
struct Break {
  int run = 0;  // the first with the new work
  std::vector<Difference> differences;
  std::vector<std::string> metrics;
};

std::vector<Break> breaks_of(const std::vector<Curve>& curves);

struct RatingPoint {
  int run = 0;
  int nodes = 0;
  double value = 0;
};

struct RatingCurve {
  const FigureKey* dwf = nullptr;
  bool upper_bound = false;  // from nodes that each worked alone
  std::vector<RatingPoint> points;
};

// After each run, the rating from every node's latest figures, since a run may test only some. A node drops out when it
// fails, or when its figures are `oldest` seconds old.
std::vector<RatingCurve> ratings_of(const History& history, double oldest);

}  // namespace shakedown::history
