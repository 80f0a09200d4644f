#pragma once

#include <cstddef>
#include <cstdint>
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

// Given each rank's node, the ranks of each node. Nodes come in the order of their first ranks.
std::vector<std::vector<int>> ranks_by_node(std::span<const std::string> nodes);

// The first rank of each node.
std::vector<int> leaders_of(std::span<const std::string> nodes);

// One or two rounds that put the first rank of every node in a pair with another node's. On a single node, its first
// and last ranks, which are the furthest apart.
std::vector<Round> pair_by_node(std::span<const std::string> nodes);

// The same order for the same seed, with any standard library.
std::vector<int> shuffled(std::vector<int> items, std::uint64_t seed);

// Rounds in which every one of N `members` meets every other once: N - 1, or N if N is odd, when each sits out one.
// Only the first `most` are given. The seed decides who meets when.
std::vector<Round> every_pair(std::vector<int> members, std::size_t most, std::uint64_t seed);

}  // namespace shakedown
