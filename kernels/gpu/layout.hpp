#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/site/inline.hpp"

// How fields lie in a GPU's memory. The reals of an element are cut into 16-byte chunks, and each chunk has a plane of
// its own, so that the threads of a warp read neighbouring chunks.
//
//   field        [chunk][site][slice]
//   links        [chunk][site], with the reals of all hops in one run, so that none is padding
//   neighbours   [chunk][site]
//   ghost zone   [ghost][chunk][slice], so that a face is one message
namespace shakedown::qcd::gpu {

#include "kernels/site/colour-inl.hpp"

template <class T>
struct alignas(16) Chunk {
  static constexpr int kSize = 16 / sizeof(T);
  static constexpr int needed_for(int count) { return (count + kSize - 1) / kSize; }

  std::array<T, kSize> values;
};

enum class Space { global, shared };

// From global memory. Left to itself, nvcc reads the values one by one.
template <class T>
SHAKEDOWN_INLINE Chunk<T> load_chunk(const Chunk<T>* chunk) {
#ifdef __CUDACC__
  if constexpr (std::is_same_v<T, double>) {
    const double2 two = __ldca(reinterpret_cast<const double2*>(chunk));
    return {{two.x, two.y}};
  } else {
    const auto four =
        __ldca(reinterpret_cast<const std::conditional_t<std::is_same_v<T, float>, float4, uint4>*>(chunk));
    return {{four.x, four.y, four.z, four.w}};
  }
#else
  return *chunk;
#endif
}

// One element of an array of planes. `C` is a Chunk, or a const one.
template <class C>
struct Element {
  C* first;
  std::size_t plane;

  constexpr auto& operator[](int k) const { return first[k / C::kSize * plane].values[k % C::kSize]; }

  // `Groups` times six reals, from real number `Start` on.
  template <int Groups, int Start = 0, Space From = Space::global>
  SHAKEDOWN_INLINE auto load() const {
    constexpr int kFirst = Start / C::kSize;
    constexpr int kCount = C::needed_for(Start + 6 * Groups) - kFirst;
    std::array<std::remove_const_t<C>, kCount> chunks;
    SHAKEDOWN_UNROLL
    for (int k = 0; k < kCount; ++k)
      chunks[k] = From == Space::global ? load_chunk(first + (kFirst + k) * plane) : first[(kFirst + k) * plane];
    const auto real = [&](int k) SHAKEDOWN_INLINE_LAMBDA {
      return chunks[(Start + k) / C::kSize - kFirst].values[(Start + k) % C::kSize];
    };
    std::array<Colours<decltype(real(0))>, Groups> groups;
    SHAKEDOWN_UNROLL
    for (int k = 0; k < 3 * Groups; ++k) groups[k / 3][k % 3] = {real(2 * k), real(2 * k + 1)};
    return groups;
  }

  template <class T, std::size_t Spins>
  SHAKEDOWN_INLINE void store(const std::array<Colours<T>, Spins>& spins) const {
    constexpr int kReals = 6 * Spins;
    constexpr int kCount = C::needed_for(kReals);
    SHAKEDOWN_UNROLL
    for (int number = 0; number < kCount; ++number) {
      C chunk{};
      SHAKEDOWN_UNROLL
      for (int k = 0; k < C::kSize; ++k) {
        const int real = number * C::kSize + k;
        if (real >= kReals) continue;
        const Complex<T>& z = spins[real / 6][real / 2 % 3];
        chunk.values[k] = real % 2 == 0 ? z.re : z.im;
      }
      first[number * plane] = chunk;
    }
  }
};

template <class C>
Element(C*, std::size_t) -> Element<C>;

// A neighbour is the number of a site of the other parity, or of a ghost, with these flags.
constexpr std::uint32_t kNegative = 1U << 31;
constexpr std::uint32_t kRemote = 1U << 30;
constexpr std::uint32_t kNumber = kRemote - 1;

// Only fat links are not in SU(3).
constexpr int stored_rows(bool staggered, int hop) { return staggered && hop < 8 ? 3 : 2; }
// The reals of a site's links that come before those of `hop`.
constexpr int link_offset(bool staggered, int hop) { return 12 * hop + (staggered ? 6 * (hop < 8 ? hop : 8) : 0); }

}  // namespace shakedown::qcd::gpu
