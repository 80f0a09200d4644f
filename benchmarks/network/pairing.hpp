#pragma once

#include <span>
#include <string>
#include <vector>

namespace shakedown {

struct RankPair {
  int first = 0;
  int second = 0;

  bool operator==(const RankPair&) const = default;
};

// Pairs to be measured at the same time.
using Round = std::vector<RankPair>;

// Given each rank's node, one or two rounds that put the first rank of every node in a pair with another node's. On a
// single node, its first and last ranks, which are the furthest apart.
std::vector<Round> pair_by_node(std::span<const std::string> nodes);

}  // namespace shakedown
