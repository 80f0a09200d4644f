#include "kernels/correlator.hpp"

#include <cmath>

#include "kernels/solver.hpp"

namespace shakedown::qcd {
namespace {

// A domain-wall quark enters with its upper spins on the first slice and its lower spins on the last, and leaves the
// other way round.
bool upper(int component) { return component < 6; }

double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

void add_time_slices(Backend& backend, std::vector<double>& sums) {
  backend.fetch(Field::solution);
  backend.fetch(Field::odd);
  const Action& action = backend.problem().action;
  const Decomposition& decomposition = backend.problem().decomposition;
  const std::int64_t slice_sites = volume(decomposition.local) / decomposition.local[kTime];
#pragma omp parallel for
  for (int t = 0; t < decomposition.local[kTime]; ++t)
    for (std::int64_t site = 0; site < slice_sites; ++site) {
      const Coordinate x = decomposition.to_global(coordinate_of(t * slice_sites + site, decomposition.local));
      const Field field = parity_of(x) == kEven ? Field::solution : Field::odd;
      const Spinor first = backend.read(field, x, 0);
      const Spinor last = backend.read(field, x, action.slices() - 1);
      for (int k = 0; k < action.components(); ++k) sums[x[kTime]] += squared(upper(k) ? last[k] : first[k]);
    }
}

}  // namespace

PionCorrelator pion_correlator(Backend& backend, int most_iterations) {
  const Problem& problem = backend.problem();
  PionCorrelator pion{std::vector<double>(problem.gauge.lattice[kTime])};
  for (int component = 0; component < problem.action.components(); ++component) {
    const int source_slice = upper(component) ? 0 : problem.action.slices() - 1;
    backend.fill(Field::source, [&](const Coordinate& x, int slice) {
      Spinor spinor;
      if (x == Coordinate{} && slice == source_slice) spinor[component] = 1;
      return spinor;
    });
    Solver solver(backend);
    solver.iterate(attainable_residual(problem.precision), most_iterations);
    const Solver::Truth truth = solver.finish();
    pion.residual = worse(pion.residual, truth.residual);
    pion.drift = worse(pion.drift, truth.drift);
    add_time_slices(backend, pion.values);
  }
  problem.ranks.sum(pion.values);
  return pion;
}

}  // namespace shakedown::qcd
