#pragma once

#include <cstddef>
#include <functional>

#include "kernels/lattice.hpp"

namespace shakedown::qcd {

// The order in which a box is stored and swept: along t, one tile after another, so that neighbours are still in cache.
struct SweepOrder {
  Extents tile{};
  // Within a tile, the sites of each cell are together.
  Extents cell{kLargestExtent, kLargestExtent, kLargestExtent, kLargestExtent};
  // In this share of the box, the blocks that read no ghosts go first, to be worked on while the halos travel. Their
  // neighbours must then be fetched a second time for the others.
  double overlap = 1;

  void for_each_site(const Extents& box, const std::function<void(const Coordinate&)>& visit) const;
};

// The largest tile of which a time slice of one parity fits in `slice_bytes`. It is longest along x, where neighbours
// are nearest in memory.
Extents tile_for(const Extents& box, std::size_t block_bytes, std::size_t slice_bytes);

}  // namespace shakedown::qcd
