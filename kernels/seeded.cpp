#include "kernels/seeded.hpp"

#include <fmt/format.h>

namespace shakedown::qcd {
namespace {

// The finaliser of SplitMix64.
std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Never 0, so that no row of a link is.
double uniform(std::uint64_t bits) {
  constexpr int kHalfRange = 1 << 23;
  return static_cast<double>(static_cast<int>((bits & 0xffffff) | 1) - kHalfRange) / kHalfRange;
}

inline std::complex<double> random_number(std::uint64_t stream, std::uint64_t position) {
  const std::uint64_t bits = scrambled(stream + position * 0x9e3779b97f4a7c15);
  return {uniform(bits), uniform(bits >> 32)};
}

}  // namespace

GaugeField seeded_gauge_field(const Extents& lattice, std::uint64_t seed) {
  const auto link = [lattice, stream = scrambled(2 * seed)](const Coordinate& x, int mu) {
    std::uint64_t position = (index_of(x, lattice) * kDimensions + mu) * 6;
    Matrix rows;
    for (int i = 0; i < 2; ++i)
      for (auto& entry : rows[i]) entry = random_number(stream, position++);
    return reunitarised(rows);
  };
  return {lattice, link, fmt::format("seed:{}", seed)};
}

SpinorField seeded_spinor_field(const Action& action, const Extents& lattice, std::uint64_t seed) {
  return [action, lattice, stream = scrambled(2 * seed + 1)](const Coordinate& x, int slice) {
    const std::uint64_t position = (index_of(x, lattice) * action.slices() + slice) * action.components();
    Spinor spinor;
    for (int k = 0; k < action.components(); ++k) spinor[k] = random_number(stream, position + k);
    return spinor;
  };
}

}  // namespace shakedown::qcd
