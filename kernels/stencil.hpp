#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/lanes.hpp"
#include "kernels/sweep_order.hpp"

namespace shakedown::qcd {

// The most sites that one rank may hold: what a Neighbour can count.
constexpr std::int64_t kMostLocalSites = std::int64_t{1} << 27;

// What a hop must do besides reading its neighbour. Each mask has a bit for each site lane.
struct Crossing {
  int shift = 0;               // lane l reads lane Stencil::shifted_lane(shift, l)
  std::uint32_t remote = 0;    // the lanes of the neighbour that are read from the ghost zone instead
  std::uint32_t negative = 0;  // the lanes of the result that change sign: boundary condition and staggered phase

  auto operator<=>(const Crossing&) const = default;
};

// A block is the sites that share a vector.
struct Neighbour {
  std::uint64_t block : 26;     // of the other parity
  std::uint64_t ghost : 27;     // where its remote lanes start in the ghost zone, counted in sites
  std::uint64_t crossing : 11;  // 0 if there is nothing more to do
};

// The remote lanes of a block. All ranks have the same layout, so what a rank reads from one side at `ghost` is what it
// must send to the other side, of its own `block`, at the same place.
struct Ghost {
  std::uint32_t block;
  std::uint32_t ghost;
  std::uint16_t crossing;
  std::uint16_t hop;
};

// A stretch of the ghost zone, in sites, and the ranks with which it is exchanged.
struct Face {
  int from_rank;
  int to_rank;
  std::uint32_t start;
  std::uint32_t sites;
};

// What a hop to one parity needs to know.
struct HalfStencil {
  std::vector<Coordinate> sites;      // each block's first lane; blocks are stored in the order in which they are swept
  std::uint32_t interior = 0;         // the blocks before this one read no ghosts
  std::vector<Neighbour> neighbours;  // [block][hop], and a spare block for looking ahead
  std::vector<Ghost> ghosts;
  std::vector<Face> faces;
  std::uint32_t ghost_sites = 0;
};

// The geometry of one rank, for any back end: where each site is stored, its neighbours and its ghost zones.
class Stencil {
 public:
  struct Place {
    std::uint32_t block : 28;
    std::uint32_t lane : 4;
  };

  Stencil(const Action& action, const Decomposition& decomposition, SiteLanes lanes, const SweepOrder& order);

  const Decomposition& decomposition() const { return decomposition_; }
  const HalfStencil& half(Parity parity) const { return halves_[parity]; }
  const std::vector<Crossing>& crossings() const { return crossings_; }
  int hops() const { return action_.hops(); }
  int lanes() const { return static_cast<int>(lanes_.shifts.size()); }
  // Of each parity.
  std::uint32_t blocks() const { return halves_[kEven].sites.size(); }

  std::size_t ghost_sites() const { return std::max(halves_[kEven].ghost_sites, halves_[kOdd].ghost_sites); }

  // Coordinates here are local.
  Place place_of(const Coordinate& x) const { return places_[index_of(x, decomposition_.local)]; }
  Coordinate site_at(Parity parity, std::uint32_t block, int lane) const {
    return translated(halves_[parity].sites[block], lanes_.shifts[lane], decomposition_.local);
  }
  int shifted_lane(int shift, int lane) const { return shifted_lanes_[shift][lane]; }

 private:
  bool on_boundary(const Coordinate& first_lane) const;
  void order_sites(const SweepOrder& order);
  void place_sites();
  bool negative(const Coordinate& x, Hop hop) const;
  Crossing crossing_of(std::span<const Coordinate> sites, Hop hop, int shift) const;
  std::uint64_t number_of(const Crossing& crossing);
  void link_neighbours(Parity parity);
  void plan_face(Parity parity, Hop rank_offset);

  Action action_;
  Decomposition decomposition_;
  SiteLanes lanes_;
  std::array<HalfStencil, 2> halves_;
  std::vector<Place> places_;
  std::vector<Crossing> crossings_{Crossing{}};
  std::array<std::array<int, kMostLanes>, kMostLanes> shifted_lanes_{};
};

// What a Stencil of that many sites and blocks, of both parities, holds.
inline double stencil_bytes(const Action& action, double sites, double blocks) {
  return sites * sizeof(Stencil::Place) +
         blocks * static_cast<double>(sizeof(Coordinate) + action.hops() * sizeof(Neighbour));
}

// The most that a ghost zone holds, as a share of a field.
double halo_share(const Action& action, const Decomposition& decomposition);

}  // namespace shakedown::qcd
