#pragma once

#include "kernels/cpu/sweep.hpp"

// What the CPU loops look up, worked out once from a Stencil.
namespace shakedown::qcd {

template <class T>
std::vector<LaneCrossing<T>> spread_crossings(const Stencil& stencil, const LaneLayout& layout);

// For each block, the hops whose neighbour none of the `window` blocks before it has read.
std::vector<std::uint16_t> find_cold_hops(const Stencil& stencil, Parity parity, std::uint32_t window);

// A thread sweeps its part of the interior and its part of the boundary, always the same ones.
struct Share {
  Share(const HalfStencil& half, int thread, int threads)
      : interior(Range{0, half.interior}.part(thread, threads)),
        boundary(Range{half.interior, static_cast<std::uint32_t>(half.sites.size())}.part(thread, threads)),
        ghosts(Range{0, static_cast<std::uint32_t>(half.ghosts.size())}.part(thread, threads)) {}

  void for_each_block(const auto& visit) const {
    for (const Range range : {interior, boundary})
      for (std::size_t block = range.begin; block < range.end; ++block) visit(block);
  }

  Range interior;
  Range boundary;
  Range ghosts;
};

// For each block of one parity, the Ghosts that the hop to the other parity makes of it.
RaggedRows ghosts_by_block(const Stencil& stencil, Parity parity);

ScatterPlan plan_scatter(const Stencil& stencil, int threads);

}  // namespace shakedown::qcd
