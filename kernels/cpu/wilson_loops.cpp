// The Wilson and domain-wall hop, compiled for each instruction set.
#include <hwy/cache_control.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "kernels/cpu/sweep.hpp"
#include "kernels/site/inline.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/wilson_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::qcd::HWY_NAMESPACE {
namespace {

#include "kernels/cpu/vector-inl.hpp"
// These build on it.
#include "kernels/cpu/epilogue-inl.hpp"
#include "kernels/site/wilson-inl.hpp"

template <class T>
constexpr std::size_t kSpinorLength = 24 * kWidth<T>;

// One real of the links of `Sites` site lanes, repeated for each slice lane.
template <std::size_t Sites, class T>
SHAKEDOWN_INLINE Vec<T> load_link_real(const T* reals) {
  if constexpr (Sites == kWidth<T>) {
    return load(reals);
  } else if constexpr (Sites == 1) {
    return splat(*reals);
  } else if constexpr (Sites * sizeof(T) == 16) {
    return hn::LoadDup128(Tag<T>(), reals);
  } else {
    double pair = 0;
    static_assert(Sites * sizeof(T) == sizeof pair);
    std::memcpy(&pair, reals, sizeof pair);
    return hn::BitCast(Tag<T>(), splat(pair));
  }
}

template <int Hop, class T>
SHAKEDOWN_INLINE HalfSpinor<Vec<T>> project_at(const T* spinor) {
  return project<Hop>([&](int spin) SHAKEDOWN_INLINE_LAMBDA { return load_colours(spinor, spin); });
}

// The sweep advances along t, so the next block's neighbour in that direction is always worth prefetching.
constexpr int kLeadingHop = 2 * kTime;

// The other spinors that the next block will need from memory.
template <class T>
struct Ahead {
  std::array<const T*, 12> spinors;
  int count = 0;
};

// One vector of one block, as add_wilson_hops() sees it.
template <class T, Operator Op, std::size_t Sites>
struct Site {
  static constexpr int kRows = stored_rows(Op, 0);
  static constexpr std::size_t kLinksLength = link_offset(Op, 8) * Sites;
  static constexpr std::size_t kLinksAhead = Op == Operator::wilson ? kLinksLength * 3 / 4 : kLinksLength * 2;

  const Sweep<T>& sweep;
  const Neighbour* neighbours;
  const T* links;
  const Ahead<T>& ahead;
  std::size_t vectors;
  std::size_t vector;

  template <int Hop>
  SHAKEDOWN_INLINE HalfSpinor<Vec<T>> half_spinor() const {
    const T* leading = sweep.in + (neighbours[8 + kLeadingHop].block * vectors + vector) * kSpinorLength<T>;
    prefetch<kSpinorLength<T> * sizeof(T), 8>(leading, Hop);
    for (int k = 0; k < ahead.count; ++k)
      prefetch<kSpinorLength<T> * sizeof(T), 8>(ahead.spinors[k] + vector * kSpinorLength<T>, Hop);
    const Neighbour neighbour = neighbours[Hop];
    HalfSpinor<Vec<T>> half = project_at<Hop>(sweep.in + (neighbour.block * vectors + vector) * kSpinorLength<T>);
    if (neighbour.crossing != 0) {
      const LaneCrossing<T>& crossing = sweep.crossings[neighbour.crossing];
      if (crossing.remote_lanes != 0) {
        const T* ghost = sweep.ghosts + neighbour.ghost * sweep.ghost_site_reals + 12 * vector * crossing.remote_lanes;
        // The next block's ghosts usually follow.
        prefetch<kSpinorLength<T> * sizeof(T) / 2>(ghost + 12 * vectors * crossing.remote_lanes);
        take_remote_lanes(half[0], ghost, crossing);
        take_remote_lanes(half[1], ghost + 6 * crossing.remote_lanes, crossing);
      }
      const auto cross = [&](int, Vec<T>& real) SHAKEDOWN_INLINE_LAMBDA {
        if constexpr (Sites > 1) real = permuted<T>(real, crossing.move.from);
        if constexpr (hop_number(Hop).mu == kTime) real = real * load(crossing.move.weight.data());
      };
      for_each_real(half[0], cross);
      for_each_real(half[1], cross);
    }
    return half;
  }

  template <int Hop>
  SHAKEDOWN_INLINE auto link() const {
    return [this](int i) SHAKEDOWN_INLINE_LAMBDA { return link_row(Hop, i); };
  }

  SHAKEDOWN_INLINE Colours<Vec<T>> link_row(int hop, int i) const {
    const T* row = links + (link_offset(Op, hop) + 6 * i) * Sites;
    if (Op == Operator::wilson || i == 0)
      prefetch<(Op == Operator::wilson ? 6 : 18) * Sites * sizeof(T)>(row + kLinksAhead);
    const auto real = [&](int k) SHAKEDOWN_INLINE_LAMBDA { return load_link_real<Sites>(row + k * Sites); };
    return {{{real(0), real(1)}, {real(2), real(3)}, {real(4), real(5)}}};
  }
};

template <class T>
SHAKEDOWN_INLINE void look_ahead(const Sweep<T>& sweep, std::uint32_t block, Ahead<T>& ahead) {
  const Epilogue<T>& epilogue = sweep.epilogue;
  const std::size_t length = epilogue.vectors * kSpinorLength<T>;
  ahead.count = 0;
  for (unsigned cold = sweep.cold[block] & ~(1U << kLeadingHop); cold != 0; cold &= cold - 1)
    ahead.spinors[ahead.count++] =
        sweep.in + sweep.half->neighbours[std::size_t{block} * 8 + std::countr_zero(cold)].block * length;
  if (epilogue.self) ahead.spinors[ahead.count++] = epilogue.self + block * length;
  if (epilogue.solution) {
    ahead.spinors[ahead.count++] = epilogue.solution + block * length;
    ahead.spinors[ahead.count++] = epilogue.direction + block * length;
  }
  if (epilogue.keeps || !epilogue.stream) ahead.spinors[ahead.count++] = epilogue.out + block * length;
}

template <int Hop, class T>
void pack_projected(const Sweep<T>& sweep, const Ghost& ghost, const T* block) {
  const LaneCrossing<T>& crossing = sweep.crossings[ghost.crossing];
  T* packed = sweep.outgoing + ghost.ghost * sweep.ghost_site_reals;
  for (int vector = 0; vector < sweep.epilogue.vectors; ++vector)
    for (const Colours<Vec<T>>& colours : project_at<Hop>(block + vector * kSpinorLength<T>)) {
      prefetch<6 * kWidth<T> * sizeof(T)>(packed + 2 * kSpinorLength<T>);
      pack_remote_lanes(colours, packed, crossing);
      packed += 6 * crossing.remote_lanes;
    }
}

template <class T>
void pack_ghost(const Sweep<T>& sweep, const Ghost& ghost, const T* block) {
  static constexpr std::array kByHop{pack_projected<0, T>, pack_projected<1, T>, pack_projected<2, T>,
                                     pack_projected<3, T>, pack_projected<4, T>, pack_projected<5, T>,
                                     pack_projected<6, T>, pack_projected<7, T>};
  kByHop[ghost.hop](sweep, ghost, block);
}

template <class T>
double pack(const Sweep<T>& sweep, Range range, T* /*scratch*/) {
  const std::vector<Ghost>& ghosts = sweep.half->ghosts;
  const std::size_t length = sweep.epilogue.vectors * kSpinorLength<T>;
  for (std::uint32_t k = range.begin; k < range.end; ++k) {
    const T* ahead = sweep.in + ghosts[std::min(k + 2, range.end - 1)].block * length;
    for (std::size_t offset = 0; offset < length; offset += kSpinorLength<T>)
      prefetch<kSpinorLength<T> * sizeof(T)>(ahead + offset);
    pack_ghost(sweep, ghosts[k], sweep.in + ghosts[k].block * length);
  }
  return 0;
}

template <class T, Operator Op, std::size_t Sites>
double hop(const Sweep<T>& sweep, Range blocks, T* scratch) {
  using BlockSite = Site<T, Op, Sites>;
  const Epilogue<T>& epilogue = sweep.epilogue;
  const std::size_t vectors = Op == Operator::dwf ? epilogue.vectors : 1;
  const bool stream = epilogue.plain && epilogue.stream;
  double norm = 0;
  Ahead<T> ahead;
  for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
    if (sweep.cold) look_ahead(sweep, std::min<std::uint32_t>(block + 1, blocks.end - 1), ahead);
    T* out = epilogue.plain ? epilogue.out + block * vectors * kSpinorLength<T> : scratch;
    for (std::size_t vector = 0; vector < vectors; ++vector, out += kSpinorLength<T>) {
      FullSpinor<Vec<T>> sum{zero_colours<T>(), zero_colours<T>(), zero_colours<T>(), zero_colours<T>()};
      add_wilson_hops(sum, BlockSite{sweep, &sweep.half->neighbours[8 * block],
                                     sweep.links + block * BlockSite::kLinksLength, ahead, vectors, vector});
      const auto put = [&](bool past_caches) SHAKEDOWN_INLINE_LAMBDA {
        SHAKEDOWN_UNROLL
        for (int spin = 0; spin < 4; ++spin)
          for_each_real(sum[spin], [&](int k, Vec<T> real) SHAKEDOWN_INLINE_LAMBDA {
            store_or_stream(past_caches, real, out, 6 * spin + k);
          });
      };
      stream ? put(true) : put(false);
    }
    if (epilogue.plain) continue;
    norm += finish_block<24>(epilogue, block, scratch);
    if (sweep.own_ghosts)
      for (const std::uint32_t number : (*sweep.own_ghosts)[block])
        pack_ghost(sweep, sweep.next_half->ghosts[number], scratch);
  }
  if (sweep.epilogue.stream) hwy::FlushStream();
  return norm;
}

template <class T>
Loop<T> hop_for(const Action& action, const LaneLayout& layout) {
  if (action.op == Operator::wilson) return hop<T, Operator::wilson, kWidth<T>>;
  if constexpr (kWidth<T> >= 16)
    if (layout.site_lanes() == 4) return hop<T, Operator::dwf, 4>;
  if constexpr (kWidth<T> >= 8)
    if (layout.site_lanes() == 2) return hop<T, Operator::dwf, 2>;
  return hop<T, Operator::dwf, 1>;
}

template <class T>
Loops<T> loops(const Action& action, const LaneLayout& layout) {
  return {.pack = pack<T>, .hop = hop_for<T>(action, layout), .no_hop = sweep_without_hop<24, T>};
}

LoopsByPrecision all_loops(const Action& action, const LaneLayout& layout) {
  return {loops<float>(action, layout), loops<double>(action, layout)};
}

}  // namespace
}  // namespace shakedown::qcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::qcd {

HWY_EXPORT(all_loops);

LoopsByPrecision wilson_loops(const Action& action, const LaneLayout& layout) {
  return HWY_DYNAMIC_DISPATCH(all_loops)(action, layout);
}

}  // namespace shakedown::qcd
#endif
