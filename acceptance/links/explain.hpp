#pragma once

#include <cstdint>
#include <vector>

#include "acceptance/links/link_set.hpp"

namespace shakedown {

enum class Culprit {
  node,
  sending,    // one direction of a node
  receiving,  // the other
  uplink,     // the ways out of a switch, or into it
  whole_switch,
  island,  // nodes of no known switch that do well with one another, and badly with the rest
  route,   // between two switches, or within one if they are the same
  pair,    // its ends do well with others, or have met no others
  fabric,  // the usual link misses a criterion
  // The last two are no faults.
  crowding,  // scattered pairs that are slow only while others are sending
  crossing,  // ways between switches are slower than those within one
};

struct Explanation {
  Culprit culprit = Culprit::node;
  // Nodes, or switches where the culprit is one.
  std::uint32_t first = kNoIndex;
  std::uint32_t second = kNoIndex;
  std::vector<std::uint32_t> members;  // of an island
  std::vector<std::uint32_t> links;    // the bad ones, as indices into LinkSet::links
  std::size_t measured = 0;            // the links that it could have touched
  std::uint32_t example = 0;           // a middling one of `links`
  double usual = 0;                    // the cost of a healthy link like that one
  bool beyond_gap = false;             // that one would be bad without any criterion
  bool only_under_load = false;        // most of those that were retested alone did well then
};

// The fewest and smallest parts whose failure accounts for the bad links. A link is bad if it misses a criterion,
// damages data, or is slower than its like by more than the set's gap and by more than its noise can explain.
std::vector<Explanation> explain(const LinkSet& set, const Wiring& wiring);

// Whether a fault that was found in another set lies on this way.
bool lies_on(const Explanation& fault, const MeasuredLink& link, const Wiring& wiring);

}  // namespace shakedown
