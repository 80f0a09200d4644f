#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/history/skipped.hpp"
#include "acceptance/history/system.hpp"
#include "acceptance/judgement.hpp"

// Systems side by side. The first is the reference, and every vector of cells or scores has an entry for each system.
namespace shakedown::history {

enum class Basis { node, core, gpu, watt, gpu_watt, price };
inline constexpr std::array kBases{Basis::node, Basis::core, Basis::gpu, Basis::watt, Basis::gpu_watt, Basis::price};

std::string_view to_string(Basis basis);

// How many of these a node has, where that is known and means something for the figure.
std::optional<double> divisor_of(Basis basis, const System& system, const SystemFigure* figure = nullptr);

struct Measure {
  double value = 0;            // in the metric's unit; a score is a pure number
  std::optional<Ratio> ratio;  // to the reference's value
};
using Measures = std::map<Basis, Measure>;

struct Cell {
  const SystemFigure* figure = nullptr;  // null if the system lacks it
  Measures per;
};

struct Row {
  FigureKey key;
  Metric metric;
  std::vector<Cell> cells;
  double weight = 0;          // its share of the score
  bool inside_sweep = false;  // neither the first nor the last size of one
};

struct Score {
  Measures per;        // empty if there is none
  std::string remark;  // why there is none, or what lowered it
  // What an hour on a node, core or GPU is worth in hours on one of the reference's cores.
  std::map<Basis, Ratio> core_hours;
};

// Figures that a system and the reference do not share.
struct Mismatch {
  enum class Kind { unlike, only_reference, only_system };

  std::size_t system = 0;
  Kind kind = Kind::unlike;
  std::vector<Difference> differences;  // from the reference's to the system's
  std::vector<std::string> metrics;
};

struct Comparison {
  Verdict verdict = Verdict::pass;
  std::vector<System> systems;
  std::vector<bool> paired;  // the system is the reference's machines at another time
  std::vector<Row> rows;     // MFlops per node first. Those that fewer than two systems have are here only if scored
  std::vector<Score> scores;
  std::vector<Mismatch> mismatches;
  std::vector<std::string> differing;  // keys of System::configuration
  std::vector<std::string> notes;
  std::vector<Skipped> skipped;
  std::string currency;

  // Its cells point into its systems.
  Comparison() = default;
  Comparison(Comparison&&) = default;
  Comparison& operator=(Comparison&&) = default;
};

// `metrics` are those that summarise() collected. An InputError if scoring.reference is none of the systems.
Comparison compare_systems(std::vector<System> systems, std::span<const Metric> metrics, const Scoring& scoring,
                           std::vector<Skipped> skipped = {});

}  // namespace shakedown::history
