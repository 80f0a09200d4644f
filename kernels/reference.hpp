#pragma once

#include "kernels/action.hpp"
#include "kernels/gauge/field.hpp"

// The operators as their definitions read, a site at a time in double precision. They share no arithmetic, table or
// layout with the tuned kernels, which they are there to check.
namespace shakedown::qcd::reference {

// (H psi)(x) in one slice.
Spinor hop(const Action& action, const GaugeField& gauge, const SpinorField& psi, const Coordinate& x, int slice);

// (D psi)(x) in one slice.
Spinor diagonal(const Action& action, const SpinorField& psi, const Coordinate& x, int slice);

}  // namespace shakedown::qcd::reference
