#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "acceptance/matching.hpp"
#include "store/run.hpp"

// Link figures, sorted into sets of like ones. A value is held as its cost: the logarithm of a time, or minus that of
// a rate. So more is always worse, and the effects of two faults add up.
namespace shakedown {

inline constexpr std::uint32_t kNoIndex = std::numeric_limits<std::uint32_t>::max();

// The nodes at the ends of links, and the switches that they hang on.
struct Wiring {
  std::vector<std::string> nodes;
  std::vector<std::string> switches;
  std::vector<std::uint32_t> switch_of;  // by node; kNoIndex where it is unknown
};

struct MeasuredLink {
  std::uint32_t from = 0;  // indices into Wiring::nodes
  std::uint32_t to = 0;
  std::uint32_t figure = 0;  // indices into the figures that are being judged
  std::uint32_t retest = kNoIndex;
  double cost = 0;      // NaN if the data arrived damaged
  double alone = 0;     // the cost on retest, if there was one
  bool missed = false;  // a criterion; on retest, if there was one

  bool broken() const { return std::isnan(cost); }
  bool retested() const { return retest != kNoIndex; }
};

// The links of one step of the plan that were measured in the same way, between nodes of the same two classes.
struct LinkSet {
  const Metric* metric = nullptr;
  std::string rail;
  std::string transport;  // that the plan asked for
  bool matrix = false;    // each direction was measured by itself, with many partners
  std::vector<MeasuredLink> links;
  std::size_t pairs = 0;
  double gap = 0;            // the least rise in cost that matters; infinite if there are too few pairs to compare
  double repeatability = 0;  // the standard deviation of the cost between retests of one link

  // Finite even for a rate of zero.
  double cost_of(double value) const {
    const double logarithm = std::log(std::max(value, 1e-15));
    return metric->better == Better::higher ? -logarithm : logarithm;
  }
  double value_of(double cost) const { return std::exp(metric->better == Better::higher ? -cost : cost); }
};

struct LinkSets {
  Wiring wiring;
  std::vector<LinkSet> sets;
};

// Leaves out the figures that say nothing of a link's speed. Of those with damaged data it keeps only a matrix's, since
// a lone pair cannot tell its ends apart, and neither may pass.
LinkSets gather_links(const Run& run, const Matcher& matcher, std::span<const FigureVerdict> figures);

}  // namespace shakedown
