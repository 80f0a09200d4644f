#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace shakedown::qcd {

constexpr int kDimensions = 4;
constexpr int kTime = 3;

// In the order x, y, z, t.
using Coordinate = std::array<int, kDimensions>;
using Extents = Coordinate;

// Limits that keep a volume within 64 bits, with room to count bytes.
constexpr int kLargestExtent = 1 << 24;
constexpr double kLargestVolume = 0x1p48;

enum Parity : int { kEven, kOdd };

inline Parity other(Parity parity) { return parity == kEven ? kOdd : kEven; }
inline Parity parity_of(const Coordinate& x) { return (x[0] + x[1] + x[2] + x[3]) % 2 == 0 ? kEven : kOdd; }

inline std::int64_t volume(const Extents& extents) {
  return std::int64_t{extents[0]} * extents[1] * extents[2] * extents[3];
}

// x runs fastest.
inline std::int64_t index_of(const Coordinate& x, const Extents& extents) {
  return x[0] + extents[0] * (x[1] + extents[1] * (x[2] + std::int64_t{extents[2]} * x[3]));
}

inline Coordinate coordinate_of(std::int64_t index, const Extents& extents) {
  Coordinate x{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    x[mu] = static_cast<int>(index % extents[mu]);
    index /= extents[mu];
  }
  return x;
}

// Into [0, extent), for positions that are at most a few extents outside.
inline int wrapped(int position, int extent) {
  while (position < 0) position += extent;
  while (position >= extent) position -= extent;
  return position;
}

inline Coordinate translated(Coordinate x, const Coordinate& by, const Extents& extents) {
  for (int mu = 0; mu < kDimensions; ++mu) x[mu] = wrapped(x[mu] + by[mu], extents[mu]);
  return x;
}

// A straight move from a site to one that an operator couples it to.
struct Hop {
  int mu = 0;
  int steps = 1;
};

// Hops are numbered +x, -x, +y ... -t by one step, and then the same by three steps.
constexpr Hop hop_number(int number) { return {number / 2 % kDimensions, (number < 8 ? 1 : 3) * (1 - number % 2 * 2)}; }

inline Coordinate moved(Coordinate x, Hop hop, const Extents& extents) {
  x[hop.mu] = wrapped(x[hop.mu] + hop.steps, extents[hop.mu]);
  return x;
}

// "16x16x16x32". Throws InputError, which calls the text `what`, unless it holds four positive numbers within the
// limits.
Extents parse_extents(std::string_view text, std::string_view what);
std::string format_extents(const Extents& extents);

// Throws InputError unless every extent is even and it is within the limits.
void check_lattice(const Extents& lattice);

}  // namespace shakedown::qcd
