#pragma once

#include "kernels/action.hpp"

// What the operators cost, for each site of one parity and each slice. docs/lattice.md derives the counts.
namespace shakedown::qcd {

enum class Work { hop, iteration };

// A convention, which leaves out the rebuilding of compressed links.
constexpr double flops_of(Work work, Operator op) {
  if (op == Operator::asqtad) return work == Work::hop ? 1146 : 2 * 1187;
  if (work == Work::hop) return 1320;
  return op == Operator::wilson ? 5664 : 5856;
}

// Each link and each field once for every pass that needs it: the least that must come from memory.
constexpr double reals_moved(Work work, const Action& action, double link_reals) {
  const double links = link_reals / action.slices();
  const double spinor = 2 * action.components();
  if (work == Work::hop) return links + 2 * spinor;
  return action.staggered() ? links + 13 * spinor : 4 * links + 14 * spinor;
}

}  // namespace shakedown::qcd
