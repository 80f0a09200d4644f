#pragma once

#include <cstdint>

#include "kernels/action.hpp"
#include "kernels/gauge/field.hpp"

// Random fields whose values depend only on the seed and the global coordinate, never on threads or ranks.
namespace shakedown::qcd {

GaugeField seeded_gauge_field(const Extents& lattice, std::uint64_t seed);

// Real and imaginary parts are uniform in (-1, 1), and exact in single precision.
SpinorField seeded_spinor_field(const Action& action, const Extents& lattice, std::uint64_t seed);

}  // namespace shakedown::qcd
