#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/metric.hpp"

// The buyer's side of a comparison. The format is in docs/compare.md.
namespace shakedown::history {

// It is shared equally among the figures that it matches.
struct Weight {
  std::string metric;  // may be a pattern
  Facts parameters;
  double weight = 1;
  std::string place;  // where it was written
};

// All for one node.
struct Particulars {
  std::optional<double> price;
  std::optional<double> watts;
  std::optional<double> cores;
  std::optional<double> gpus;
};

struct SystemTerms {
  Particulars per_node;
  std::vector<std::string> excluded;  // nodes
};

struct Scoring {
  std::string reference;  // the first system, if empty
  std::string currency;
  std::vector<Weight> weights;  // MFlops per node, if empty
  std::map<std::string, SystemTerms> systems;
};

// An InputError with the place. Messages call the text `source`.
Scoring parse_scoring(std::string_view text, const std::string& source);

// An InputError if a weight matches none of these metrics.
void check_weights(const Scoring& scoring, std::span<const Metric> metrics);

}  // namespace shakedown::history
