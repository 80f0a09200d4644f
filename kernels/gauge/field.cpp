#include "kernels/gauge/field.hpp"

#include <numeric>
#include <vector>

namespace shakedown::qcd {
namespace {

double traces_at(const GaugeField& gauge, const Coordinate& x) {
  const std::array here{gauge.link(x, 0), gauge.link(x, 1), gauge.link(x, 2), gauge.link(x, 3)};
  double sum = 0;
  for (int mu = 0; mu < kDimensions; ++mu)
    for (int nu = 0; nu < mu; ++nu) {
      const Matrix loop = here[mu] * gauge.link(moved(x, {mu, 1}, gauge.lattice), nu) *
                          adjoint(here[nu] * gauge.link(moved(x, {nu, 1}, gauge.lattice), mu));
      sum += (loop[0][0] + loop[1][1] + loop[2][2]).real();
    }
  return sum;
}

}  // namespace

double plaquette(const GaugeField& gauge, const Communicator& ranks) {
  // One sum for each (z, t) plane, so that the result does not depend on how the planes are shared out.
  const std::int64_t plane_sites = std::int64_t{gauge.lattice[0]} * gauge.lattice[1];
  const int planes = gauge.lattice[2] * gauge.lattice[3];
  std::vector<double> sums(planes);
#pragma omp parallel for schedule(static)
  for (int plane = ranks.rank(); plane < planes; plane += ranks.size())
    for (std::int64_t site = 0; site < plane_sites; ++site)
      sums[plane] += traces_at(gauge, coordinate_of(plane * plane_sites + site, gauge.lattice));
  ranks.sum(sums);
  return std::accumulate(sums.begin(), sums.end(), 0.0) / (3 * 6 * static_cast<double>(volume(gauge.lattice)));
}

}  // namespace shakedown::qcd
