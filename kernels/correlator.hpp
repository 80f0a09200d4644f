#pragma once

#include <vector>

#include "kernels/backend.hpp"

namespace shakedown::qcd {

struct PionCorrelator {
  std::vector<double> values;  // for each time slice
  // The worst of its solves, as in Solver::Truth.
  double residual = 0;
  double drift = 0;
};

// From a point source at the origin, with each solve taken as far as the precision allows. Collective.
PionCorrelator pion_correlator(Backend& backend, int most_iterations);

}  // namespace shakedown::qcd
