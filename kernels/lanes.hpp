#pragma once

#include <vector>

#include "kernels/action.hpp"
#include "kernels/decomposition.hpp"

namespace shakedown::qcd {

constexpr int kMostLanes = 16;

// The sites that share a SIMD vector: a site of `box` and its translates by `shifts`, which together cover the rank's
// lattice once. The shifts form a group and keep parity. So the neighbours of a vector's sites also share a vector,
// at worst in another order, and no extent needs padding.
struct SiteLanes {
  Extents box{};
  std::vector<Coordinate> shifts;
};

// As many lanes as the extents allow, up to `most`, placed so that few hops change lane.
SiteLanes choose_site_lanes(const Decomposition& decomposition, int most);

// How the `width` lanes of a vector are shared between slices of the fifth dimension and sites.
// Lane = slice_lane * site_lanes + site_lane, and slice = slice_lane * vectors + vector. Lanes left over hold zeros.
struct LaneLayout {
  int width = 1;
  int slice_lanes = 1;
  int used_slice_lanes = 1;
  int vectors = 1;  // for each real component of a site
  SiteLanes sites;

  int site_lanes() const { return width / slice_lanes; }
  double filled() const { return static_cast<double>(used_slice_lanes * sites.shifts.size()) / width; }
};

// Domain wall has its slices in the lanes as far as Ls allows, since they share their links.
LaneLayout choose_lane_layout(const Action& action, const Decomposition& decomposition, int width);

}  // namespace shakedown::qcd
