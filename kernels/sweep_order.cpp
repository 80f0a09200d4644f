#include "kernels/sweep_order.hpp"

#include <algorithm>

namespace shakedown::qcd {
namespace {

struct Box {
  Coordinate start{};
  Extents size{};
};

// Cuts it into as few parts as have at most the extents `most`, and evenly.
void for_each_part(const Box& whole, const Extents& most, const auto& visit) {
  Extents parts{};
  for (int mu = 0; mu < kDimensions; ++mu) parts[mu] = (whole.size[mu] + most[mu] - 1) / most[mu];
  for (std::int64_t number = 0; number < volume(parts); ++number) {
    const Coordinate which = coordinate_of(number, parts);
    Box part;
    for (int mu = 0; mu < kDimensions; ++mu) {
      const auto edge = [&](std::int64_t k) { return static_cast<int>(k * whole.size[mu] / parts[mu]); };
      part.start[mu] = whole.start[mu] + edge(which[mu]);
      part.size[mu] = edge(which[mu] + 1) - edge(which[mu]);
    }
    visit(part);
  }
}

}  // namespace

void SweepOrder::for_each_site(const Extents& box, const std::function<void(const Coordinate&)>& visit) const {
  for_each_part({.size = box}, tile, [&](const Box& one_tile) {
    for_each_part(one_tile, cell, [&](const Box& one_cell) {
      for (std::int64_t index = 0; index < volume(one_cell.size); ++index)
        visit(translated(coordinate_of(index, one_cell.size), one_cell.start, box));
    });
  });
}

Extents tile_for(const Extents& box, std::size_t block_bytes, std::size_t slice_bytes) {
  Extents tiles{1, 1, 1, 1};
  Extents tile = box;
  while (volume(tile) / tile[kTime] / 2 * block_bytes > slice_bytes) {
    const std::array lengths{tile[0], 2 * tile[1], 2 * tile[2] + 1};
    const auto mu = std::ranges::max_element(lengths) - lengths.begin();
    if (tile[mu] <= 2) break;
    tile[mu] = (box[mu] + tiles[mu]) / (tiles[mu] + 1);
    ++tiles[mu];
  }
  return tile;
}

}  // namespace shakedown::qcd
