#include "kernels/decomposition.hpp"

#include <algorithm>
#include <vector>

#include "platform/input_error.hpp"

namespace shakedown::qcd {
namespace {

bool cuts_evenly(int extent, int parts) { return extent % (2 * parts) == 0; }

// Halo sites for each site of a box, in proportion. Each cut dimension costs a little for its messages.
double surface(const Extents& lattice, const Extents& grid) {
  double sum = 0;
  for (int mu = 0; mu < kDimensions; ++mu)
    if (grid[mu] > 1) sum += static_cast<double>(grid[mu]) / lattice[mu] + 1e-6;
  return sum;
}

}  // namespace

Decomposition::Decomposition(const Extents& whole, const Extents& rank_grid, int rank)
    : lattice(whole), grid(rank_grid), position(coordinate_of(rank, rank_grid)) {
  check_lattice(lattice);
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (!cuts_evenly(lattice[mu], grid[mu]))
      throw InputError("grid {} does not cut the {} extent of lattice {} into equal, even parts", format_extents(grid),
                       "xyzt"[mu], format_extents(lattice));
    local[mu] = lattice[mu] / grid[mu];
    origin[mu] = position[mu] * local[mu];
  }
}

bool Decomposition::owns(const Coordinate& global) const {
  for (int mu = 0; mu < kDimensions; ++mu)
    if (global[mu] / local[mu] != position[mu]) return false;
  return true;
}

std::optional<Extents> best_grid(const Extents& lattice, int ranks) {
  const auto cuts = [&](int mu, int ranks_left) {
    std::vector<int> parts;
    for (int n = 1; n <= ranks_left; ++n)
      if (ranks_left % n == 0 && cuts_evenly(lattice[mu], n)) parts.push_back(n);
    return parts;
  };
  // Among equals the first wins, which cuts t, then z: their faces lie together in memory.
  std::optional<Extents> best;
  for (const int x : cuts(0, ranks))
    for (const int y : cuts(1, ranks / x))
      for (const int z : cuts(2, ranks / x / y)) {
        const Extents grid{x, y, z, ranks / x / y / z};
        if (cuts_evenly(lattice[kTime], grid[kTime]) &&
            (!best || surface(lattice, grid) < surface(lattice, *best) - 1e-9))
          best = grid;
      }
  return best;
}

Extents choose_grid(const Extents& lattice, int ranks) {
  check_lattice(lattice);
  const std::optional<Extents> best = best_grid(lattice, ranks);
  if (!best)
    throw InputError("lattice {} cannot be cut into {} equal boxes with even extents; change it or the number of ranks",
                     format_extents(lattice), ranks);
  return *best;
}

Extents tiled_with(Extents box, int copies) {
  std::vector<int> primes;
  for (int prime = 2; copies > 1; ++prime)
    for (; copies % prime == 0; copies /= prime) primes.push_back(prime);
  for (; !primes.empty(); primes.pop_back()) {
    int shortest = kTime;
    for (int mu = kTime; mu >= 0; --mu)
      if (box[mu] < box[shortest]) shortest = mu;
    box[shortest] *= primes.back();
  }
  return box;
}

}  // namespace shakedown::qcd
