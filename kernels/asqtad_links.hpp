#pragma once

#include <functional>

#include "kernels/action.hpp"
#include "kernels/decomposition.hpp"
#include "kernels/gauge/field.hpp"

namespace shakedown::qcd {

// Takes a local coordinate, the number of a hop, and the matrix that carries a vector to that site along that hop.
// Many threads call it at once.
using LinkSink = std::function<void(const Coordinate&, int hop, const Matrix&)>;

// Gives `sink` the sixteen links of each of this rank's sites of one parity: fat links for the short hops, and the
// plain product of three links for the long ones. Phases, signs and the Naik weight are left to the hop.
void make_asqtad_links(const GaugeField& gauge, double u0, Precision precision, const Decomposition& decomposition,
                       Parity parity, const LinkSink& sink);

// What it needs meanwhile.
double asqtad_scratch_bytes(Precision precision, const Decomposition& decomposition);

}  // namespace shakedown::qcd
