#include "benchmarks/network/pairing.hpp"

#include <algorithm>
#include <map>
#include <random>

namespace shakedown {

std::vector<std::vector<int>> ranks_by_node(std::span<const std::string> nodes) {
  std::map<std::string_view, std::size_t> places;
  std::vector<std::vector<int>> ranks;
  for (int rank = 0; rank < std::ssize(nodes); ++rank) {
    const auto [place, is_new] = places.try_emplace(nodes[rank], ranks.size());
    if (is_new) ranks.emplace_back();
    ranks[place->second].push_back(rank);
  }
  return ranks;
}

std::vector<int> leaders_of(std::span<const std::string> nodes) {
  std::vector<int> leaders;
  for (const std::vector<int>& ranks : ranks_by_node(nodes)) leaders.push_back(ranks.front());
  return leaders;
}

std::vector<Round> pair_by_node(std::span<const std::string> nodes) {
  const std::vector<int> leaders = leaders_of(nodes);
  if (leaders.size() == 1) return {Round{{0, static_cast<int>(nodes.size()) - 1}}};

  std::vector<Round> rounds(1);
  for (std::size_t i = 0; i + 1 < leaders.size(); i += 2) rounds.front().push_back({leaders[i], leaders[i + 1]});
  if (leaders.size() % 2 == 1) rounds.push_back({{leaders.back(), leaders.front()}});
  return rounds;
}

std::vector<int> shuffled(std::vector<int> items, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[random() % left]);
  return items;
}

// The circle method: an odd number of members stand in a circle and pair off across it, and the circle turns once a
// round. The one who is left over meets the member in the middle, if there is one.
std::vector<Round> every_pair(std::vector<int> members, std::size_t most, std::uint64_t seed) {
  if (members.size() < 2) return {};
  members = shuffled(std::move(members), seed);
  const std::size_t circle = members.size() - (members.size() + 1) % 2;
  std::vector<Round> rounds(std::min(circle, most));
  for (std::size_t turn = 0; turn < rounds.size(); ++turn) {
    if (circle < members.size()) rounds[turn].push_back({members[turn], members.back()});
    for (std::size_t step = 1; step <= circle / 2; ++step)
      rounds[turn].push_back({members[(turn + step) % circle], members[(turn + circle - step) % circle]});
  }
  return rounds;
}

}  // namespace shakedown
