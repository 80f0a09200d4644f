#pragma once

#include <functional>
#include <string>

#include "kernels/lattice.hpp"
#include "kernels/su3.hpp"
#include "platform/communicator.hpp"

namespace shakedown::qcd {

// SU(3) links as a function of global coordinate, so that any thread of any rank can have any link and none holds them.
struct GaugeField {
  Extents lattice{};
  std::function<Matrix(const Coordinate&, int mu)> link;
  std::string fingerprint;  // the same for the same links: "seed:1", "xxh3:89ab..."

  // The matrix that carries a vector to x from one step away, forwards or backwards.
  Matrix link_along(const Coordinate& x, Hop hop) const {
    return hop.steps > 0 ? link(x, hop.mu) : adjoint(link(moved(x, hop, lattice), hop.mu));
  }
};

// The mean of Re tr / 3 over all plaquettes. Collective.
double plaquette(const GaugeField& gauge, const Communicator& ranks = {});

}  // namespace shakedown::qcd
