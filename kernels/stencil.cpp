#include "kernels/stencil.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>
#include <unordered_map>

namespace shakedown::qcd {
namespace {

constexpr std::size_t kMostCrossings = 1 << 11;
constexpr std::uint32_t kMostGhostSites = 1 << 27;

// How many boxes of this extent away a position lies.
int boxes_away(int position, int extent) {
  return position >= 0 && position < extent ? 0 : (position - wrapped(position, extent)) / extent;
}

}  // namespace

double halo_share(const Action& action, const Decomposition& decomposition) {
  double share = 0;
  for (int mu = 0; mu < kDimensions; ++mu)
    if (decomposition.split(mu)) share += (action.staggered() ? 8.0 : 1.0) / decomposition.local[mu];
  return share;
}

Stencil::Stencil(const Action& action, const Decomposition& decomposition, SiteLanes lanes, const SweepOrder& order)
    : action_(action), decomposition_(decomposition), lanes_(std::move(lanes)) {
  order_sites(order);
  place_sites();
  for (const Parity parity : {kEven, kOdd}) {
    link_neighbours(parity);
    // Three steps lead through a rank that is two sites thick, to the next.
    for (int mu = 0; mu < kDimensions; ++mu)
      for (const int offset : {1, -1, 2, -2})
        if (decomposition_.split(mu)) plan_face(parity, {mu, offset});
    if (crossings_.size() > kMostCrossings || halves_[parity].ghost_sites > kMostGhostSites)
      throw std::length_error("the halo of this lattice is too large for its tables; use a grid with thicker boxes");
  }
}

bool Stencil::on_boundary(const Coordinate& first_lane) const {
  const int reach = -hop_number(hops() - 1).steps;
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (!decomposition_.split(mu)) continue;
    for (const Coordinate& shift : lanes_.shifts) {
      const int position = wrapped(first_lane[mu] + shift[mu], decomposition_.local[mu]);
      if (position < reach || position >= decomposition_.local[mu] - reach) return true;
    }
  }
  return false;
}

void Stencil::order_sites(const SweepOrder& order) {
  std::array<std::vector<Coordinate>, 2> late;
  auto overlapping = static_cast<std::int64_t>(order.overlap * static_cast<double>(volume(lanes_.box)));
  order.for_each_site(lanes_.box, [&](const Coordinate& x) {
    (--overlapping < 0 || on_boundary(x) ? late[parity_of(x)] : halves_[parity_of(x)].sites).push_back(x);
  });
  for (const Parity parity : {kEven, kOdd}) {
    std::vector<Coordinate>& sites = halves_[parity].sites;
    halves_[parity].interior = sites.size();
    sites.insert(sites.end(), late[parity].begin(), late[parity].end());
  }
}

void Stencil::place_sites() {
  places_.resize(volume(decomposition_.local));
#pragma omp parallel for
  for (std::uint32_t block = 0; block < blocks(); ++block)
    for (const Parity parity : {kEven, kOdd})
      for (int lane = 0; lane < lanes(); ++lane)
        places_[index_of(site_at(parity, block, lane), decomposition_.local)] = {block, static_cast<unsigned>(lane)};

  for (int shift = 0; shift < lanes(); ++shift)
    for (int lane = 0; lane < lanes(); ++lane)
      shifted_lanes_[shift][lane] =
          static_cast<int>(place_of(translated(lanes_.shifts[shift], lanes_.shifts[lane], decomposition_.local)).lane);
}

bool Stencil::negative(const Coordinate& x, Hop hop) const {
  int flips = 0;
  if (hop.mu == kTime)
    flips += boxes_away(decomposition_.origin[kTime] + x[kTime] + hop.steps, decomposition_.lattice[kTime]);
  if (action_.staggered()) {
    flips += hop.steps < 0 ? 1 : 0;
    for (int nu = 0; nu < hop.mu; ++nu) flips += x[nu];
  }
  return flips % 2 != 0;
}

Crossing Stencil::crossing_of(std::span<const Coordinate> sites, Hop hop, int shift) const {
  Crossing crossing{.shift = shift};
  for (int lane = 0; lane < lanes(); ++lane) {
    if (negative(sites[lane], hop)) crossing.negative |= 1U << lane;
    if (decomposition_.split(hop.mu) && boxes_away(sites[lane][hop.mu] + hop.steps, decomposition_.local[hop.mu]) != 0)
      crossing.remote |= 1U << shifted_lane(shift, lane);
  }
  return crossing;
}

std::uint64_t Stencil::number_of(const Crossing& crossing) {
  std::uint64_t number = 0;
#pragma omp critical
  {
    number = std::ranges::find(crossings_, crossing) - crossings_.begin();
    if (number == crossings_.size()) crossings_.push_back(crossing);
  }
  return number;
}

void Stencil::link_neighbours(Parity parity) {
  std::vector<Neighbour>& neighbours = halves_[parity].neighbours;
  neighbours.resize(std::size_t{blocks() + 1} * hops());
#pragma omp parallel
  {
    std::map<Crossing, std::uint64_t> seen;
    std::vector<Coordinate> sites(lanes());
#pragma omp for
    for (std::uint32_t block = 0; block < blocks(); ++block) {
      for (int lane = 0; lane < lanes(); ++lane) sites[lane] = site_at(parity, block, lane);
      for (int number = 0; number < hops(); ++number) {
        const Place place = place_of(moved(sites[0], hop_number(number), decomposition_.local));
        const auto [entry, added] = seen.try_emplace(crossing_of(sites, hop_number(number), place.lane));
        if (added) entry->second = number_of(entry->first);
        neighbours[std::size_t{block} * hops() + number] = {place.block, 0, entry->second};
      }
    }
  }
}

void Stencil::plan_face(Parity parity, Hop rank_offset) {
  HalfStencil& half = halves_[parity];
  const int mu = rank_offset.mu;
  const std::uint32_t start = half.ghost_sites;
  // A short and a long hop that read the same lanes share them.
  std::unordered_map<std::uint64_t, std::uint32_t> planned;
  for (std::uint32_t block = half.interior; block < blocks(); ++block)
    for (int number = 2 * mu + (rank_offset.steps < 0 ? 1 : 0); number < hops(); number += 8) {
      Neighbour& neighbour = half.neighbours[std::size_t{block} * hops() + number];
      const Crossing& crossing = crossings_[neighbour.crossing];
      if (crossing.remote == 0) continue;
      // If one lane reads from two ranks away, all do.
      const int away = boxes_away(half.sites[block][mu] + hop_number(number).steps, decomposition_.local[mu]);
      if (std::max(1, std::abs(away)) != std::abs(rank_offset.steps)) continue;

      const std::uint32_t source = neighbour.block;
      const auto [entry, added] = planned.try_emplace(std::uint64_t{source} << 32 | crossing.remote, half.ghost_sites);
      if (added) {
        half.ghosts.push_back({source, half.ghost_sites, static_cast<std::uint16_t>(neighbour.crossing),
                               static_cast<std::uint16_t>(number)});
        half.ghost_sites += std::popcount(crossing.remote);
      }
      neighbour.ghost = entry->second;
      // With no lane of its own to give, the far side of the box need not be brought into cache.
      if (std::popcount(crossing.remote) == lanes()) neighbour.block = 0;
    }
  if (half.ghost_sites > start)
    half.faces.push_back({decomposition_.rank_at(rank_offset), decomposition_.rank_at({mu, -rank_offset.steps}), start,
                          half.ghost_sites - start});
}

}  // namespace shakedown::qcd
