// The asqtad hop, compiled for each instruction set.
//
// Its speed is that at which memory delivers the links, and a solver's two hops use the same ones: H from odd to even
// is minus the adjoint of H from even to odd. So links are kept at the odd sites only. Each odd block gathers from its
// neighbours and then, with its links still in cache, scatters the result back to them.
#include <hwy/cache_control.h>

#include <array>
#include <bit>
#include <cstring>

#include "kernels/cpu/sweep.hpp"
#include "kernels/site/inline.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/staggered_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::qcd::HWY_NAMESPACE {
namespace {

#include "kernels/cpu/vector-inl.hpp"
// These build on it.
#include "kernels/cpu/epilogue-inl.hpp"
#include "kernels/site/staggered-inl.hpp"

constexpr int kHops = 16;
constexpr int kFirstLongHop = 8;
constexpr std::size_t kCollectAhead = 4;
template <class T>
constexpr std::size_t kVectorLength = 6 * kWidth<T>;
template <class T>
constexpr std::size_t kLinksLength = link_offset(Operator::asqtad, kHops) * kWidth<T>;

template <class T>
SHAKEDOWN_INLINE void store_colours(const Colours<Vec<T>>& colours, T* start) {
  for_each_real(colours, [&](int k, Vec<T> real) SHAKEDOWN_INLINE_LAMBDA { store(real, start, k); });
}

template <class T>
SHAKEDOWN_INLINE void scale_colours(Colours<Vec<T>>& colours, T factor) {
  for_each_real(colours, [&](int, Vec<T>& real) SHAKEDOWN_INLINE_LAMBDA { real = real * splat(factor); });
}

template <class T>
SHAKEDOWN_INLINE void prefetch_block(const T* field, std::size_t block) {
  prefetch<kVectorLength<T> * sizeof(T)>(field + block * kVectorLength<T>);
}

template <class T>
SHAKEDOWN_INLINE void prefetch_vectors_of(const Sweep<T>& sweep, std::size_t block) {
  for (unsigned cold = sweep.cold[block]; cold != 0; cold &= cold - 1) {
    const std::size_t entry = block * kHops + std::countr_zero(cold);
    if (sweep.in) prefetch_block(sweep.in, sweep.half->neighbours[entry].block);
    if (sweep.scattered) prefetch_block<T>(sweep.sums, sweep.plan->targets[entry].block);
  }
  if (sweep.in) prefetch_block<T>(sweep.epilogue.out, block);
}

// The links of one block. Reading a row asks for half a row, or a whole one, of the next block's.
template <class T, int Passes>
struct Links {
  const T* start;
  int pass;

  SHAKEDOWN_INLINE auto rows_of(int hop) const {
    return [*this, offset = link_offset(Operator::asqtad, hop) * kWidth<T>](int i) SHAKEDOWN_INLINE_LAMBDA {
      const std::size_t row = offset + i * kVectorLength<T>;
      prefetch<kVectorLength<T> * sizeof(T) / Passes>(start + kLinksLength<T> +
                                                      (pass * kLinksLength<T> + row) / Passes);
      return load_colours(start + row);
    };
  }
};

template <int FirstHop, class T, int Passes>
SHAKEDOWN_INLINE void gather_eight(Colours<Vec<T>>& sum, const Sweep<T>& sweep, std::size_t block,
                                   const Links<T, Passes>& links) {
  for (int hop = FirstHop; hop < FirstHop + 8; ++hop) {
    const Neighbour neighbour = sweep.half->neighbours[block * kHops + hop];
    const LaneCrossing<T>& crossing = sweep.crossings[neighbour.crossing];
    Colours<Vec<T>> psi = load_colours(sweep.in, neighbour.block);
    if (crossing.remote_lanes != 0) [[unlikely]]
      take_remote_lanes(psi, sweep.ghosts + neighbour.ghost * sweep.ghost_site_reals, crossing);
    for_each_real(psi, [&](int, Vec<T>& real) SHAKEDOWN_INLINE_LAMBDA { real = moved(real, crossing.move); });
    add_link_times<stored_rows(Operator::asqtad, FirstHop)>(sum, links.rows_of(hop), psi);
  }
}

template <int FirstHop, class T, int Passes>
SHAKEDOWN_INLINE void scatter_eight(const Colours<Vec<T>>& psi, const Sweep<T>& sweep, std::size_t block,
                                    const Links<T, Passes>& links) {
  for (int hop = FirstHop; hop < FirstHop + 8; ++hop) {
    const LaneCrossing<T>& crossing = sweep.crossings[sweep.half->neighbours[block * kHops + hop].crossing];
    const ScatterPlan::Targets targets = sweep.plan->targets[block * kHops + hop];
    Colours<Vec<T>> share = zero_colours<T>();
    add_adjoint_times<stored_rows(Operator::asqtad, FirstHop)>(share, links.rows_of(hop), psi);
    const Vec<T> signs = load(crossing.move.weight.data());
    for_each_real(share,
                  [&](int, Vec<T>& real) SHAKEDOWN_INLINE_LAMBDA { real = permuted<T>(real * signs, crossing.back); });

    const auto subtract_from = [&](std::size_t target) SHAKEDOWN_INLINE_LAMBDA {
      T* sum = sweep.sums + target * kVectorLength<T>;
      for_each_real(share, [&](int k, Vec<T> real) SHAKEDOWN_INLINE_LAMBDA { store(load(sum, k) - real, sum, k); });
    };
    if (crossing.remote_lanes != 0) [[unlikely]] {
      subtract_from(targets.ghost);
      for_each_real(share, [&](int, Vec<T>& real)
                               SHAKEDOWN_INLINE_LAMBDA { real = hn::IfThenZeroElse(remote_lanes(crossing), real); });
    }
    subtract_from(targets.block);
  }
}

template <class T, int Passes>
double gather_and_scatter(const Sweep<T>& sweep, Range blocks, T* scratch) {
  const Epilogue<T>& epilogue = sweep.epilogue;
  double norm = 0;
  for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
    const T* links = sweep.links + block * kLinksLength<T>;
    if (sweep.cold) prefetch_vectors_of(sweep, std::min<std::size_t>(block + 1, blocks.end - 1));
    if (sweep.in) {
      Colours<Vec<T>> sum = zero_colours<T>();
      gather_eight<kFirstLongHop>(sum, sweep, block, Links<T, Passes>{links, 0});
      scale_colours(sum, sweep.naik);
      gather_eight<0>(sum, sweep, block, Links<T, Passes>{links, 0});
      store_colours(sum, epilogue.plain ? epilogue.out + block * kVectorLength<T> : scratch);
      if (!epilogue.plain) norm += finish_block<6>(epilogue, block, scratch);
    }
    if (sweep.scattered) {
      Colours<Vec<T>> psi = load_colours(sweep.scattered, block);
      scatter_eight<0>(psi, sweep, block, Links<T, Passes>{links, Passes - 1});
      scale_colours(psi, sweep.naik);
      scatter_eight<kFirstLongHop>(psi, sweep, block, Links<T, Passes>{links, Passes - 1});
    }
  }
  if (sweep.epilogue.stream) hwy::FlushStream();
  return norm;
}

template <class T>
double hop(const Sweep<T>& sweep, Range blocks, T* scratch) {
  return (sweep.in && sweep.scattered ? gather_and_scatter<T, 2> : gather_and_scatter<T, 1>)(sweep, blocks, scratch);
}

// Adds up all threads' sums of a row of the plan, and leaves them zero for the next hop.
template <class T>
SHAKEDOWN_INLINE Colours<Vec<T>> take_sums(const Sweep<T>& sweep, std::size_t row) {
  Colours<Vec<T>> total = zero_colours<T>();
  for (const std::size_t number : sweep.plan->sums_of[row]) {
    T* sum = sweep.sums + number * kVectorLength<T>;
    for_each_real(total, [&](int k, Vec<T>& real) SHAKEDOWN_INLINE_LAMBDA { real = real + load(sum, k); });
    store_colours(zero_colours<T>(), sum);
  }
  return total;
}

template <class T>
double collect(const Sweep<T>& sweep, Range blocks, T* scratch) {
  double norm = 0;
  for (std::uint32_t block = blocks.begin; block < blocks.end; ++block) {
    if (const std::size_t next = block + kCollectAhead; next < blocks.end) {
      for (const std::size_t number : sweep.plan->sums_of[next]) prefetch_block<T>(sweep.sums, number);
      for (const T* field : std::array<const T*, 3>{sweep.epilogue.out, sweep.epilogue.self, sweep.epilogue.solution})
        if (field) prefetch_block(field, next);
    }
    Colours<Vec<T>> total = take_sums(sweep, block);
    for (const std::uint32_t number : (*sweep.own_ghosts)[block]) {
      const Ghost& ghost = sweep.half->ghosts[number];
      Colours<Vec<T>> share = zero_colours<T>();
      take_remote_lanes(share, sweep.ghosts + ghost.ghost * sweep.ghost_site_reals, sweep.crossings[ghost.crossing]);
      for (int colour = 0; colour < 3; ++colour) add_rotated<0>(total[colour], share[colour]);
    }
    store_colours(total, scratch);
    norm += finish_block<6>(sweep.epilogue, block, scratch);
  }
  if (sweep.epilogue.stream) hwy::FlushStream();
  return norm;
}

template <class T, bool FromSums>
double pack(const Sweep<T>& sweep, Range ghosts, T* /*scratch*/) {
  for (std::uint32_t k = ghosts.begin; k < ghosts.end; ++k) {
    const Ghost& ghost = sweep.half->ghosts[k];
    pack_remote_lanes(
        FromSums ? take_sums(sweep, sweep.half->sites.size() + ghost.ghost) : load_colours(sweep.in, ghost.block),
        sweep.outgoing + ghost.ghost * sweep.ghost_site_reals, sweep.crossings[ghost.crossing]);
  }
  return 0;
}

template <class T>
constexpr Loops<T> kLoops{pack<T, false>, hop<T>, sweep_without_hop<6, T>, pack<T, true>, collect<T>};

LoopsByPrecision all_loops() { return {kLoops<float>, kLoops<double>}; }

}  // namespace
}  // namespace shakedown::qcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::qcd {

HWY_EXPORT(all_loops);

LoopsByPrecision staggered_loops() { return HWY_DYNAMIC_DISPATCH(all_loops)(); }

}  // namespace shakedown::qcd
#endif
