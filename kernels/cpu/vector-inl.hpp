// SIMD vectors as the number type of the site arithmetic. Included inside the namespace of each instruction set.

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/site/colour-inl.hpp"

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
constexpr std::size_t kWidth = hn::MaxLanes(Tag<T>());

template <class T>
SHAKEDOWN_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

// The k-th vector from `start`.
template <class T>
SHAKEDOWN_INLINE Vec<T> load(const T* start, std::size_t k = 0) {
  return hn::Load(Tag<T>(), start + k * kWidth<T>);
}

template <class T>
SHAKEDOWN_INLINE void store(Vec<T> value, T* start, std::size_t k = 0) {
  hn::Store(value, Tag<T>(), start + k * kWidth<T>);
}

// Past the caches if `stream`; a loop that streams must end with hwy::FlushStream().
template <class T>
SHAKEDOWN_INLINE void store_or_stream(bool stream, Vec<T> value, T* start, std::size_t k) {
  if (stream)
    hn::Stream(value, Tag<T>(), start + k * kWidth<T>);
  else
    store(value, start, k);
}

// The k-th group of six vectors from `start`.
template <class T>
SHAKEDOWN_INLINE Colours<Vec<T>> load_colours(const T* start, std::size_t k = 0) {
  start += 6 * k * kWidth<T>;
  return {{{load(start, 0), load(start, 1)}, {load(start, 2), load(start, 3)}, {load(start, 4), load(start, 5)}}};
}

// Calls visit(k, real) on the six reals, in the order in which they are stored.
template <class C, class Visit>
SHAKEDOWN_INLINE void for_each_real(C& colours, const Visit& visit) {
  SHAKEDOWN_UNROLL
  for (int colour = 0; colour < 3; ++colour) {
    visit(2 * colour, colours[colour].re);
    visit(2 * colour + 1, colours[colour].im);
  }
}

template <class T>
SHAKEDOWN_INLINE Colours<Vec<T>> zero_colours() {
  const Complex<Vec<T>> zero{splat(T{0}), splat(T{0})};
  return {zero, zero, zero};
}

template <class T>
SHAKEDOWN_INLINE Vec<T> permuted(Vec<T> value, const LaneIndices<T>& from) {
  return hn::TableLookupLanes(value, hn::SetTableIndices(Tag<T>(), from.data()));
}

template <class T>
SHAKEDOWN_INLINE Vec<T> moved(Vec<T> value, const LaneMove<T>& move) {
  return permuted<T>(value, move.from) * load(move.weight.data());
}

template <class T>
SHAKEDOWN_INLINE auto remote_lanes(const LaneCrossing<T>& crossing) {
  return load(crossing.remote.data()) == splat(T{1});
}

// Replaces the remote lanes with those packed at `ghost`, which must have a vector's length to spare after them.
template <class T>
SHAKEDOWN_INLINE void take_remote_lanes(Colours<Vec<T>>& colours, const T* ghost, const LaneCrossing<T>& crossing) {
  for_each_real(colours, [&](int k, Vec<T>& real) SHAKEDOWN_INLINE_LAMBDA {
    const Vec<T> packed = hn::LoadU(Tag<T>(), ghost + std::ptrdiff_t{k} * crossing.remote_lanes);
    real = hn::IfThenElse(remote_lanes(crossing), permuted<T>(packed, crossing.unpack), real);
  });
}

// Writes nothing past them, where another thread may be packing.
template <class T>
SHAKEDOWN_INLINE void pack_remote_lanes(const Colours<Vec<T>>& colours, T* ghost, const LaneCrossing<T>& crossing) {
  const std::size_t lanes = crossing.remote_lanes;
  if (lanes == kWidth<T>) {
    for_each_real(colours,
                  [&](int k, Vec<T> real) SHAKEDOWN_INLINE_LAMBDA { hn::StoreU(real, Tag<T>(), ghost + k * lanes); });
    return;
  }
  std::array<T, 6 * kWidth<T>> packed;
  for_each_real(colours, [&](int k, Vec<T> real) SHAKEDOWN_INLINE_LAMBDA {
    hn::StoreU(permuted<T>(real, crossing.pack), Tag<T>(), &packed[k * lanes]);
  });
  std::memcpy(ghost, packed.data(), 6 * lanes * sizeof(T));
}

// Asks for one of `Parts` parts of the `Bytes` at `start`. Requests spread through the arithmetic keep memory busy;
// a burst of them stalls it.
template <std::size_t Bytes, int Parts = 1>
SHAKEDOWN_INLINE void prefetch(const void* start, int part = 0) {
  constexpr std::size_t kLines = ((Bytes + 63) / 64 + Parts - 1) / Parts;
  SHAKEDOWN_UNROLL
  for (std::size_t line = 0; line < kLines; ++line)
    __builtin_prefetch(static_cast<const char*>(start) + part * (Bytes / Parts) + 64 * line);
}
