#include "benchmarks/network/pairing.hpp"

#include <set>

namespace shakedown {

std::vector<Round> pair_by_node(std::span<const std::string> nodes) {
  const int ranks = static_cast<int>(nodes.size());
  std::set<std::string> seen;
  std::vector<int> leaders;
  for (int rank = 0; rank < ranks; ++rank)
    if (seen.insert(nodes[rank]).second) leaders.push_back(rank);
  if (leaders.size() == 1) return {Round{{0, ranks - 1}}};

  std::vector<Round> rounds(1);
  for (std::size_t i = 0; i + 1 < leaders.size(); i += 2) rounds.front().push_back({leaders[i], leaders[i + 1]});
  if (leaders.size() % 2 == 1) rounds.push_back({{leaders.back(), leaders.front()}});
  return rounds;
}

}  // namespace shakedown
