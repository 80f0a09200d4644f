#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/cpu/fifth_dimension.hpp"
#include "kernels/stencil.hpp"

// What the CPU back end hands to the loops that are compiled for each instruction set.
//
// A field is [block][vector][spin][colour][re, im][lane]. Links are [block][hop][row][colour][re, im][site lane], each
// already turned to act at its block. A Ghost is [vector][half spin][colour][re, im][slice lane][remote site lane].
namespace shakedown::qcd {

// Links that serve many slices are not worth compressing, and fat links cannot be.
constexpr int stored_rows(Operator op, int hop) {
  return op == Operator::dwf || (op == Operator::asqtad && hop < 8) ? 3 : 2;
}

// The reals of a site's links that come before those of `hop`.
constexpr int link_offset(Operator op, int hop) {
  return 6 * (std::min(hop, 8) * stored_rows(op, 0) + std::max(hop - 8, 0) * stored_rows(op, 8));
}

// A Crossing, spread over all lanes of a vector.
template <class T>
struct alignas(64) LaneCrossing {
  LaneMove<T> move;         // the permutation and the signs
  LaneIndices<T> back{};    // the inverse permutation
  LaneValues<T> remote{};   // 1 in the neighbour's lanes that come from the ghost zone
  LaneIndices<T> pack{};    // those lanes, in order
  LaneIndices<T> unpack{};  // the place of each in that order
  int remote_lanes = 0;
};

// A Step in numbers and addresses, given the bare sum over hops: out = scale * (sum + self_weight * self) + keep * out.
template <class T>
struct Epilogue {
  T* out = nullptr;
  const T* self = nullptr;
  T* solution = nullptr;  // if it advances
  const T* direction = nullptr;
  int vectors = 1;
  T self_weight = 0;
  T couple_weight = 0;
  // For the upper and the lower spins, where D or its inverse reaches along the fifth dimension.
  std::array<const SliceChain<T>*, 2> couple{};
  std::array<const SliceChain<T>*, 2> invert{};
  std::array<T, 2> scale{};
  T keep = 0;
  T alpha = 0;
  bool keeps = false;   // if not, `out` is never read, so no NaN in it survives
  bool plain = false;   // out = sum, and no more
  bool stream = false;  // `out` is too large for the caches, so store past them
  bool norm = false;

  bool operator==(const Epilogue&) const = default;
};

// Row r of a ragged table is entries[starts[r]] up to entries[starts[r + 1]].
struct RaggedRows {
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> entries;

  std::span<const std::uint32_t> operator[](std::size_t row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }
};

// Where asqtad's hop to the even sites is added up: each thread has its own sum for each block or Ghost that it
// reaches.
struct ScatterPlan {
  struct Targets {
    std::uint32_t block;
    std::uint32_t ghost;
  };
  std::vector<Targets> targets;  // for each Neighbour
  std::uint32_t sums = 0;
  RaggedRows sums_of;  // for each even block, and after those for each place in the ghost zone
};

template <class T>
struct Sweep {
  const HalfStencil* half = nullptr;
  const LaneCrossing<T>* crossings = nullptr;
  const std::uint16_t* cold = nullptr;  // for each block, a bit for each hop whose neighbour is unlikely to be in cache
  const T* links = nullptr;
  const T* in = nullptr;
  T* outgoing = nullptr;
  T* ghosts = nullptr;
  std::size_t ghost_site_reals = 0;
  Epilogue<T> epilogue;
  // The Ghosts that belong to each block of the output. Wilson loops that are given them pack them for the next hop,
  // and asqtad finds there what other ranks have scattered.
  const RaggedRows* own_ghosts = nullptr;
  const HalfStencil* next_half = nullptr;  // which lists them

  // For asqtad alone.
  T naik = 0;
  const T* scattered = nullptr;
  const ScatterPlan* plan = nullptr;
  T* sums = nullptr;

  bool operator==(const Sweep&) const = default;
};

struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  // Part `which` of `parts`, which differ in size by at most one.
  Range part(int which, int parts) const {
    const auto edge = [&](int k) { return static_cast<std::uint32_t>(begin + std::uint64_t{end - begin} * k / parts); };
    return {edge(which), edge(which + 1)};
  }
};

// Works on a range of blocks or of Ghosts, with room for one block of a field in `scratch`, and returns the squared
// norm of what it stored.
template <class T>
using Loop = double (*)(const Sweep<T>& sweep, Range range, T* scratch);

template <class T>
struct Loops {
  Loop<T> pack;     // Ghosts of `in`, into `outgoing`
  Loop<T> hop;      // the hop of `in` and the epilogue; for asqtad, either may be left out, and `scattered` follows
  Loop<T> no_hop;   // the epilogue alone
  Loop<T> unsum;    // asqtad: the sums of Ghosts, into `outgoing`
  Loop<T> collect;  // asqtad: the sums of blocks and the epilogue

  bool operator==(const Loops&) const = default;
};

using LoopsByPrecision = std::tuple<Loops<float>, Loops<double>>;

// For the instruction set in use.
LoopsByPrecision wilson_loops(const Action& action, const LaneLayout& layout);
LoopsByPrecision staggered_loops();

}  // namespace shakedown::qcd
