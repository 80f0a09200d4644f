#pragma once

#include <array>
#include <complex>
#include <functional>
#include <string_view>

#include "kernels/lattice.hpp"

namespace shakedown::qcd {

enum class Operator { wilson, dwf, asqtad };
constexpr std::array<std::string_view, 3> kOperatorNames{"wilson", "dwf", "asqtad"};
inline std::string_view name_of(Operator op) { return kOperatorNames[static_cast<int>(op)]; }

enum class Precision { single, double_ };
inline int bytes_of(Precision precision) { return precision == Precision::single ? 4 : 8; }
inline double epsilon_of(Precision precision) { return precision == Precision::single ? 0x1p-23 : 0x1p-52; }

// A Dirac operator M = D + H, where D acts within a four-dimensional site and the hop H joins sites of opposite parity.
// docs/lattice.md has the definitions.
struct Action {
  Operator op = Operator::wilson;
  double mass = 0.1;
  int ls = 16;         // domain wall only
  double m5 = 1.8;     // domain wall only
  double u0 = 0.8441;  // asqtad only

  constexpr bool staggered() const { return op == Operator::asqtad; }
  constexpr int slices() const { return op == Operator::dwf ? ls : 1; }
  // Complex numbers at a site of a slice.
  constexpr int components() const { return staggered() ? 3 : 12; }
  constexpr int hops() const { return staggered() ? 16 : 8; }

  // The part of D that is a multiple of the identity.
  double diagonal() const {
    if (staggered()) return 2 * mass;
    return op == Operator::dwf ? 5 - m5 : 4 + mass;
  }
  // H is this times the bare sum over hops.
  constexpr double hop_factor() const { return staggered() ? 1 : -0.5; }
  // The weight of asqtad's three-link hop.
  double naik() const { return -1 / (24 * u0 * u0); }
};

// Component 3 * spin + colour. A staggered field has only the first three.
using Spinor = std::array<std::complex<double>, 12>;

// A fermion field as a function of global coordinate and slice. Many threads may call it at once.
using SpinorField = std::function<Spinor(const Coordinate&, int slice)>;

}  // namespace shakedown::qcd
