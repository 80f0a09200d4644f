#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/measurement.hpp"

namespace shakedown {

// In rising order of gravity: the verdict of a whole is the greatest among its parts.
enum class Verdict : std::uint8_t { pass, incomplete, fail };

std::string_view to_string(Verdict verdict);

// 0 for pass, 1 for fail, 3 for incomplete.
int exit_status(Verdict verdict);

// One step's attempts at one metric, with one set of parameters and peers, on one part of one node.
struct FigureVerdict {
  double value = std::numeric_limits<double>::quiet_NaN();  // the median of the attempts that gave a value
  std::uint32_t row = 0;                                    // the attempt in Run::measurements that stands for it
  Outcome outcome = Outcome::not_run;
  Verdict verdict = Verdict::pass;
  bool judged = false;  // its value was held against a criterion, not only recorded
};

// Something wrong with a node, with all that a vendor's ticket needs.
struct Finding {
  Verdict verdict = Verdict::fail;  // pass for a remark that decides nothing
  // An outcome's name, "below_min", "above_max", "not_finite", "intermittent", "unmeasured" or "unjudged".
  std::string cause;
  std::string part;
  std::string metric;
  Facts parameters;
  std::optional<double> measured;  // in the metric's base unit
  std::optional<double> expected;
  std::string message;  // all of the above as a sentence, without the node and part
  std::string command;  // reproduces the measurement
};

// A finding with the node that it is about, or kClusterNode if it is no one node's.
struct Blame {
  std::string node;
  Finding finding;
};

struct NodeVerdict {
  std::string name;
  Verdict verdict = Verdict::incomplete;
  std::vector<Finding> findings;  // the gravest first
};

// How the whole run stands against one criterion.
struct CriterionVerdict {
  Verdict verdict = Verdict::pass;
  std::size_t met = 0;  // figures
  std::size_t missed = 0;
  std::size_t broken = 0;            // figures that failed without a value, as by a wrong answer
  std::size_t unmeasured = 0;        // other figures without a value, and selected nodes without a figure
  std::optional<std::size_t> worst;  // the index of the figure with the least margin
  double margin = 0;                 // of that figure, as a share of the limit: negative if missed
};

// Indices in here refer to the run that was judged.
struct Judgement {
  Verdict verdict = Verdict::incomplete;
  std::vector<NodeVerdict> nodes;          // the selected nodes in their order, then any others that were measured
  std::vector<CriterionVerdict> criteria;  // one for each of Run::criteria
  std::vector<FigureVerdict> figures;      // sorted by metric, parameters, node and part
};

}  // namespace shakedown
