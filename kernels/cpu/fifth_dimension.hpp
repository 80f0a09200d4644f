#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "kernels/lanes.hpp"

namespace shakedown::qcd {

template <class T>
using LaneValues = std::array<T, kMostLanes>;
template <class T>
using LaneIndices = LaneValues<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>;

// Lane l of the result is weight[l] times lane from[l].
template <class T>
struct alignas(64) LaneMove {
  LaneIndices<T> from{};
  LaneValues<T> weight{};
};

// One chirality of the domain-wall D = d - T, where T moves each slice to the next and the last to the first with a
// factor -m. "Next" is up or down the fifth dimension. Most slices follow one in the same lane of another vector.
template <class T>
struct SliceChain {
  SliceChain(const Action& action, const LaneLayout& layout, bool up);

  // Vector number first + k * stride is the k-th of the chain.
  int first;
  int stride;
  T kappa;  // 1 / d
  // The first vector of T psi, from the last of psi.
  LaneMove<T> wrap;
  // To solve y = chi + kappa T y, run the recurrence through the vectors as if the first had nothing before it. Adding
  // each of these moves of the last vector to it, in turn, then makes it exact: a prefix sum over the lanes, and a
  // correction for the slice that comes round.
  std::vector<LaneMove<T>> scan;
};

}  // namespace shakedown::qcd
