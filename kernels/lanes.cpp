#include "kernels/lanes.hpp"

#include <algorithm>
#include <optional>

namespace shakedown::qcd {
namespace {

// Cuts each dimension into `parts`. A shift by an odd part would change parity, so it also goes half-way along a part
// of another dimension whose half is odd too. Gives nothing if the cuts leave no such dimension.
std::optional<SiteLanes> cut_into(const Decomposition& decomposition, const Extents& parts) {
  const Extents& local = decomposition.local;
  SiteLanes lanes{.shifts = {Coordinate{}}};
  for (int mu = 0; mu < kDimensions; ++mu) lanes.box[mu] = local[mu] / parts[mu];

  // Where a rank is two sites thick, lanes an odd distance apart would reach two different ranks in one long hop.
  const auto thin = [&](int mu) { return decomposition.split(mu) && local[mu] == 2; };
  std::optional<int> partner;
  for (int mu = kTime; mu >= 0; --mu)
    if (lanes.box[mu] % 4 == 2 && !thin(mu) && (!partner || !decomposition.split(mu))) partner = mu;

  for (int mu = 0; mu < kDimensions; ++mu) {
    Coordinate generator{};
    generator[mu] = lanes.box[mu];
    if (lanes.box[mu] % 2 != 0) {
      if (!partner || thin(mu)) return std::nullopt;
      generator[*partner] = lanes.box[*partner] / 2;
    }
    const std::size_t earlier = lanes.shifts.size();
    for (std::size_t k = 0; k < earlier * (parts[mu] - 1); ++k)
      lanes.shifts.push_back(translated(lanes.shifts[k], generator, local));
  }
  return lanes;
}

// The share of hops that change lane. Lanes along a dimension that is cut between ranks count for much more: they
// multiply the vectors that must wait for the halo.
double crossings(const Decomposition& decomposition, const SiteLanes& lanes) {
  double share = 0;
  for (int mu = 0; mu < kDimensions; ++mu)
    if (std::ranges::any_of(lanes.shifts, [&](const Coordinate& shift) { return shift[mu] != 0; }))
      share += (decomposition.split(mu) ? 16.0 : 1.0) / lanes.box[mu];
  return share;
}

}  // namespace

SiteLanes choose_site_lanes(const Decomposition& decomposition, int most) {
  SiteLanes best{decomposition.local, {Coordinate{}}};
  const Extents range{most, most, most, most};
  for (std::int64_t candidate = 0; candidate < volume(range); ++candidate) {
    Extents parts = coordinate_of(candidate, range);
    bool divides = true;
    for (int mu = 0; mu < kDimensions; ++mu) divides &= decomposition.local[mu] % ++parts[mu] == 0;
    if (!divides || volume(parts) > most || volume(parts) < std::ssize(best.shifts)) continue;
    const std::optional<SiteLanes> lanes = cut_into(decomposition, parts);
    if (lanes && (lanes->shifts.size() > best.shifts.size() ||
                  crossings(decomposition, *lanes) < crossings(decomposition, best) - 1e-9))
      best = *lanes;
  }
  return best;
}

LaneLayout choose_lane_layout(const Action& action, const Decomposition& decomposition, int width) {
  if (action.staggered()) {
    // Threads share out t, and their sums overlap three sites deep, so t is spared lanes as if ranks cut it.
    Decomposition shared = decomposition;
    if (shared.local[kTime] >= 16) shared.grid[kTime] *= 2;
    return {.width = width, .sites = choose_site_lanes(shared, width)};
  }
  if (action.op != Operator::dwf) return {.width = width, .sites = choose_site_lanes(decomposition, width)};

  LaneLayout best;
  for (int lanes = width; lanes >= std::min(width, 4); lanes /= 2) {
    int used = lanes;
    while (action.ls % used != 0) --used;
    const LaneLayout layout{width, lanes, used, action.ls / used, choose_site_lanes(decomposition, width / lanes)};
    if (lanes == width || layout.filled() > best.filled()) best = layout;
  }
  return best;
}

}  // namespace shakedown::qcd
