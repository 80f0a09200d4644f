#pragma once

#include <optional>

#include "kernels/lattice.hpp"

namespace shakedown::qcd {

// A lattice cut into equal boxes with even extents, one for each rank. Ranks are numbered like the sites of the grid.
struct Decomposition {
  // Throws InputError if the grid does not cut the lattice so.
  explicit Decomposition(const Extents& whole, const Extents& rank_grid = {1, 1, 1, 1}, int rank = 0);

  Extents lattice;
  Extents grid;
  Extents local{};
  Coordinate position;  // of this rank, in the grid
  Coordinate origin{};  // of its box, in the lattice

  bool split(int mu) const { return grid[mu] > 1; }
  int rank_at(Hop offset) const { return static_cast<int>(index_of(moved(position, offset, grid), grid)); }

  Coordinate to_global(const Coordinate& x) const { return translated(x, origin, lattice); }
  Coordinate to_local(const Coordinate& x) const {
    return {x[0] - origin[0], x[1] - origin[1], x[2] - origin[2], x[3] - origin[3]};
  }
  bool owns(const Coordinate& global) const;
};

// The grid whose boxes have the least surface to exchange.
std::optional<Extents> best_grid(const Extents& lattice, int ranks);
// The same, but throws InputError if there is none.
Extents choose_grid(const Extents& lattice, int ranks);

// A lattice of `copies` boxes, put together so that it stays as near to a cube as it can.
Extents tiled_with(Extents box, int copies);

}  // namespace shakedown::qcd
