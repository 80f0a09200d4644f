#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/layout.hpp"
#include "kernels/stencil.hpp"
#include "kernels/step.hpp"

// A Step, with a thread for each slice (x) of each site (y). The slices of a site are neighbours in a warp, so that one
// read of a link serves them all.
namespace shakedown::qcd::gpu {

#include "kernels/site/staggered-inl.hpp"
#include "kernels/site/wilson-inl.hpp"

// What a hop reads, and what its halo is packed from.
template <class T>
struct HopArguments {
  const Chunk<T>* in = nullptr;
  const Chunk<T>* links = nullptr;
  const Chunk<std::uint32_t>* neighbours = nullptr;
  const Chunk<T>* ghosts = nullptr;
  std::size_t sites = 0;
  std::size_t slices = 1;
  T naik = 0;

  constexpr std::size_t plane() const { return sites * slices; }
};

// Spins or rows that are in registers, as the site arithmetic reads them.
template <class T, std::size_t Count>
SHAKEDOWN_INLINE auto reader(const std::array<Colours<T>, Count>& groups) {
  return [groups](int k) SHAKEDOWN_INLINE_LAMBDA { return groups[k]; };
}

template <class T, bool Staggered>
constexpr int kGhostChunks = Chunk<T>::needed_for(Staggered ? 6 : 12);

// One slice of one site, as the site arithmetic sees it. Only on the `Boundary` can a neighbour be a ghost.
template <class T, bool Staggered, bool Boundary>
struct Site {
  static constexpr int kRows = 2;
  static constexpr std::size_t kNeighbourChunks = Staggered ? 4 : 2;

  const HopArguments<T>& hop;
  std::size_t site;
  int slice;
  std::array<Chunk<std::uint32_t>, kNeighbourChunks> neighbours;

  SHAKEDOWN_INLINE Site(const HopArguments<T>& arguments, std::size_t number, int fifth)
      : hop(arguments), site(number), slice(fifth) {
    SHAKEDOWN_UNROLL
    for (std::size_t k = 0; k < kNeighbourChunks; ++k)
      neighbours[k] = load_chunk(hop.neighbours + k * hop.sites + site);
  }

  SHAKEDOWN_INLINE std::uint32_t neighbour(int number) const { return neighbours[number / 4].values[number % 4]; }
  SHAKEDOWN_INLINE Element<const Chunk<T>> spinor(std::uint32_t entry) const {
    if (Boundary && (entry & kRemote) != 0)
      return {hop.ghosts + (entry & kNumber) * hop.slices * kGhostChunks<T, Staggered> + slice, hop.slices};
    return {hop.in + (entry & kNumber) * hop.slices + slice, hop.plane()};
  }
  template <int Hop>
  SHAKEDOWN_INLINE auto link() const {
    return reader(
        Element{hop.links + site, hop.sites}.template load<stored_rows(Staggered, Hop), link_offset(Staggered, Hop)>());
  }

  SHAKEDOWN_INLINE static Colours<T> scaled(const Colours<T>& psi, T factor) {
    return {{{factor * psi[0].re, factor * psi[0].im},
             {factor * psi[1].re, factor * psi[1].im},
             {factor * psi[2].re, factor * psi[2].im}}};
  }
  SHAKEDOWN_INLINE static T sign(std::uint32_t entry) { return (entry & kNegative) != 0 ? -1 : 1; }

  template <int Hop>
  SHAKEDOWN_INLINE HalfSpinor<T> half_spinor() const {
    const std::uint32_t entry = neighbour(Hop);
    const HalfSpinor<T> half = Boundary && (entry & kRemote) != 0
                                   ? spinor(entry).template load<2>()
                                   : project<Hop>(reader(spinor(entry).template load<4>()));
    if constexpr (hop_number(Hop).mu != kTime)
      return half;
    else
      return {scaled(half[0], sign(entry)), scaled(half[1], sign(entry))};
  }

  template <int Hop = 0>
  SHAKEDOWN_INLINE void add_staggered_hops(Colours<T>& sum) const {
    const std::uint32_t entry = neighbour(Hop);
    const T weight = sign(entry) * (Hop < 8 ? 1 : hop.naik);
    add_link_times<stored_rows(true, Hop)>(sum, link<Hop>(), scaled(spinor(entry).template load<1>()[0], weight));
    if constexpr (Hop < 15) add_staggered_hops<Hop + 1>(sum);
  }
};

// With the bare sum over hops: out = scale * [D^-1] (sum + self_weight * self) + keep * out.
template <class T>
struct EpilogueArguments {
  Chunk<T>* out = nullptr;
  const Chunk<T>* self = nullptr;
  Chunk<T>* solution = nullptr;  // if it advances
  const Chunk<T>* direction = nullptr;
  const double* factors = nullptr;  // by Factor, where the last reduction left them
  Factor scale = Factor::one;
  Factor keep = Factor::zero;
  std::array<T, 2> weight{};  // further factors of scale, for the upper and the lower spins
  T self_weight = 0;

  // For domain wall. The upper spins take from the slice `below`, which is 1 or -1 away, and the lower from the other.
  int below = 1;
  T couple_weight = 0;         // if D acts on self: of that slice,
  T wrap_weight = 0;           // and of one that comes round the end
  const T* inverse = nullptr;  // if D^-1 acts: the weight of a slice, by how far below it is

  // Each `group` sites have their own partial norm, whatever the shape of the launch, so that it cannot change the sum.
  double* norms = nullptr;
  int group = 1;
};

template <class T, bool Staggered, bool Boundary>
struct StepKernel {
  static constexpr int kSpins = Staggered ? 1 : 4;
  static constexpr int kPhases = 3;
  using Registers = std::array<Colours<T>, kSpins>;

  HopArguments<T> hop;
  EpilogueArguments<T> epilogue;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  // A norm for each thread, and then its spinor if D^-1 acts.
  constexpr std::size_t shared_bytes(int threads) const {
    return (threads + 1) / 2 * sizeof(Chunk<double>) + (epilogue.inverse ? threads * sizeof(Registers) : 0);
  }
  constexpr bool meets_before(int phase) const {
    return phase == 1 ? epilogue.inverse || epilogue.couple_weight != 0 : epilogue.norms != nullptr;
  }

  template <int Phase>
  SHAKEDOWN_INLINE void run(const Thread& thread, Registers& v) const {
    const std::size_t site = std::size_t{begin} + thread.row();
    if (site >= end) return;
    if constexpr (Phase == 0) gather(thread, site, v);
    if constexpr (Phase == 1) finish(thread, site * hop.slices + thread.x, v);
    if constexpr (Phase == 2) add_norms(thread, site);
  }

 private:
  // v += weight * psi, on `Spins` spins from number `First` on.
  template <int Spins = kSpins, int First = 0, Space From = Space::global, class C>
  SHAKEDOWN_INLINE static void add(Registers& v, T weight, const Element<C>& psi) {
    const auto terms = psi.template load<Spins, 6 * First, From>();
    SHAKEDOWN_UNROLL
    for (int k = 0; k < 3 * Spins; ++k) {
      Complex<T>& sum = v[First + k / 3][k % 3];
      sum = {sum.re + weight * terms[k / 3][k % 3].re, sum.im + weight * terms[k / 3][k % 3].im};
    }
  }

  SHAKEDOWN_INLINE static Element<Chunk<T>> shared_spinor(const Thread& thread, int slice) {
    auto* spinors = static_cast<Chunk<T>*>(thread.shared) + (thread.count() + 1) / 2;
    return {spinors + thread.y * thread.shape.width + slice, static_cast<std::size_t>(thread.count())};
  }

  SHAKEDOWN_INLINE void gather(const Thread& thread, std::size_t site, Registers& v) const {
    v = {};
    if (hop.in) {
      const Site<T, Staggered, Boundary> here{hop, site, thread.x};
      if constexpr (Staggered)
        here.add_staggered_hops(v[0]);
      else
        add_wilson_hops(v, here);
    }
    const auto self = [&](int slice) SHAKEDOWN_INLINE_LAMBDA {
      return Element{epilogue.self + site * hop.slices + slice, hop.plane()};
    };
    if (epilogue.self) add(v, epilogue.self_weight, self(thread.x));
    if constexpr (!Staggered) {
      const int slices = thread.shape.width;
      if (epilogue.couple_weight != 0) {
        const auto weight = [&](int from) {
          return from < 0 || from == slices ? epilogue.wrap_weight : epilogue.couple_weight;
        };
        const int below = thread.x - epilogue.below;
        const int above = thread.x + epilogue.below;
        add<2, 0>(v, weight(below), self((below + slices) % slices));
        add<2, 2>(v, weight(above), self((above + slices) % slices));
      }
      if (epilogue.inverse) shared_spinor(thread, thread.x).store(v);
    }
  }

  SHAKEDOWN_INLINE void finish(const Thread& thread, std::size_t element, Registers& v) const {
    if constexpr (!Staggered)
      if (epilogue.inverse) {
        v = {};
        for (int slice = 0; slice < thread.shape.width; ++slice) {
          const std::ptrdiff_t below = std::ptrdiff_t{thread.x - slice} * epilogue.below;
          add<2, 0, Space::shared>(v, epilogue.inverse[below], shared_spinor(thread, slice));
          add<2, 2, Space::shared>(v, epilogue.inverse[-below], shared_spinor(thread, slice));
        }
      }

    const auto factor = [&](Factor which) SHAKEDOWN_INLINE_LAMBDA {
      return static_cast<T>(epilogue.factors[static_cast<int>(which)]);
    };
    const T scale = factor(epilogue.scale);
    SHAKEDOWN_UNROLL
    for (int spin = 0; spin < kSpins; ++spin)
      v[spin] = Site<T, Staggered, Boundary>::scaled(v[spin], scale * epilogue.weight[spin / 2]);
    const Element out{epilogue.out + element, hop.plane()};
    if (epilogue.keep != Factor::zero) add(v, factor(epilogue.keep), out);
    out.store(v);

    if (epilogue.norms) {
      T norm = 0;
      SHAKEDOWN_UNROLL
      for (int k = 0; k < 3 * kSpins; ++k)
        norm += v[k / 3][k % 3].re * v[k / 3][k % 3].re + v[k / 3][k % 3].im * v[k / 3][k % 3].im;
      static_cast<double*>(thread.shared)[thread.number()] = norm;
    }
    if (epilogue.solution) {
      const Element solution{epilogue.solution + element, hop.plane()};
      v = solution.template load<kSpins>();
      add(v, factor(Factor::alpha), Element{epilogue.direction + element, hop.plane()});
      solution.store(v);
    }
  }

  SHAKEDOWN_INLINE void add_norms(const Thread& thread, std::size_t site) const {
    if (!epilogue.norms || thread.x != 0 || thread.y % epilogue.group != 0) return;
    const int sites =
        end - site < static_cast<std::size_t>(epilogue.group) ? static_cast<int>(end - site) : epilogue.group;
    double sum = 0;
    for (int k = 0; k < sites * thread.shape.width; ++k)
      sum += static_cast<const double*>(thread.shared)[thread.number() + k];
    epilogue.norms[thread.row() / epilogue.group] = sum;
  }
};

// Fills the outgoing zone, with a thread for each slice (x) of each Ghost (y).
template <class T, bool Staggered>
struct PackKernel {
  static constexpr int kPhases = 1;
  struct Registers {};

  HopArguments<T> hop;
  const Ghost* ghosts = nullptr;
  std::uint32_t count = 0;
  Chunk<T>* outgoing = nullptr;

  static constexpr bool meets_before(int /*phase*/) { return false; }

  template <int Phase>
  SHAKEDOWN_INLINE void run(const Thread& thread, Registers& /*unused*/) const {
    if (thread.row() >= count) return;
    const Ghost ghost = ghosts[thread.row()];
    const Element from{hop.in + ghost.block * hop.slices + thread.x, hop.plane()};
    const Element to{outgoing + ghost.ghost * hop.slices * kGhostChunks<T, Staggered> + thread.x, hop.slices};
    if constexpr (Staggered)
      to.store(from.template load<1>());
    else
      store_projected(ghost.hop, from, to);
  }

 private:
  template <int Hop = 0>
  SHAKEDOWN_INLINE static void store_projected(int hop, const Element<const Chunk<T>>& from,
                                               const Element<Chunk<T>>& to) {
    if (hop == Hop) to.store(project<Hop>(reader(from.template load<4>())));
    if constexpr (Hop < 7) store_projected<Hop + 1>(hop, from, to);
  }
};

}  // namespace shakedown::qcd::gpu
