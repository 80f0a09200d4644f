#include "kernels/reference.hpp"

#include <algorithm>
#include <vector>

namespace shakedown::qcd::reference {
namespace {

using Complex = std::complex<double>;
using Path = std::vector<Hop>;

constexpr Complex kI{0, 1};
constexpr Complex kMinusI{0, -1};
using SpinMatrix = std::array<std::array<Complex, 4>, 4>;
constexpr std::array<SpinMatrix, kDimensions> kGamma{{
    {{{0, 0, 0, kI}, {0, 0, kI, 0}, {0, kMinusI, 0, 0}, {kMinusI, 0, 0, 0}}},
    {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
    {{{0, 0, kI, 0}, {0, 0, 0, kMinusI}, {kMinusI, 0, 0, 0}, {0, kI, 0, 0}}},
    {{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}},
}};

// -1 for each time that the hop crosses the time boundary.
double boundary_sign(const Extents& lattice, const Coordinate& x, Hop hop) {
  const int t = x[kTime] + (hop.mu == kTime ? hop.steps : 0);
  return (t - wrapped(t, lattice[kTime])) / lattice[kTime] % 2 == 0 ? 1 : -1;
}

// sum(spin `to`) += factor * u * psi(spin `from`)
void add_product(Spinor& sum, int to, Complex factor, const Matrix& u, const Spinor& psi, int from) {
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) sum[3 * to + i] += factor * u[i][j] * psi[3 * from + j];
}

Spinor wilson_hop(const GaugeField& gauge, const SpinorField& psi, const Coordinate& x, int slice) {
  Spinor sum;
  for (int mu = 0; mu < kDimensions; ++mu)
    for (const int sign : {1, -1}) {
      const Hop hop{mu, sign};
      const Matrix u = gauge.link_along(x, hop);
      const Spinor there = psi(moved(x, hop, gauge.lattice), slice);
      for (int a = 0; a < 4; ++a)
        for (int b = 0; b < 4; ++b) {
          const Complex projector = (a == b ? 1.0 : 0.0) - static_cast<double>(sign) * kGamma[mu][a][b];
          add_product(sum, a, -0.5 * boundary_sign(gauge.lattice, x, hop) * projector, u, there, b);
        }
    }
  return sum;
}

// A path that goes sideways along `out`, one step along `forward`, and back the way that it came.
Matrix staple(const GaugeField& gauge, Coordinate x, const Path& out, Hop forward) {
  Path path = out;
  path.push_back(forward);
  for (std::size_t k = out.size(); k-- > 0;) path.push_back({out[k].mu, -out[k].steps});
  Matrix product = kIdentity;
  for (const Hop hop : path) {
    product = product * gauge.link_along(x, hop);
    x = moved(x, hop, gauge.lattice);
  }
  return product;
}

std::vector<Hop> sideways(std::initializer_list<Hop> taken) {
  std::vector<Hop> hops;
  for (int mu = 0; mu < kDimensions; ++mu)
    if (std::ranges::find(taken, mu, &Hop::mu) == taken.end()) hops.insert(hops.end(), {{mu, 1}, {mu, -1}});
  return hops;
}

Matrix fat_link(const GaugeField& gauge, const Coordinate& x, Hop forward, double u0) {
  Matrix sum{};
  const auto add = [&](double weight, const Path& out) {
    add_scaled(sum, weight * std::pow(u0, -2 * static_cast<int>(out.size())), staple(gauge, x, out, forward));
  };
  add(5.0 / 8, {});
  for (const Hop first : sideways({forward})) {
    add(1.0 / 16, {first});
    add(-1.0 / 16, {first, first});
    for (const Hop second : sideways({forward, first})) {
      add(1.0 / 64, {first, second});
      for (const Hop third : sideways({forward, first, second})) add(1.0 / 384, {first, second, third});
    }
  }
  return sum;
}

Spinor asqtad_hop(const GaugeField& gauge, const SpinorField& psi, const Coordinate& x, double u0) {
  Spinor sum;
  const auto add = [&](double weight, const Matrix& u, Hop hop) {
    add_product(sum, 0, weight * boundary_sign(gauge.lattice, x, hop), u, psi(moved(x, hop, gauge.lattice), 0), 0);
  };
  double eta = 1;
  for (int mu = 0; mu < kDimensions; ++mu) {
    for (const int sign : {1, -1}) {
      const auto link = [&](int steps) {
        return gauge.link_along(moved(x, {mu, sign * steps}, gauge.lattice), {mu, sign});
      };
      add(eta * sign, fat_link(gauge, x, {mu, sign}, u0), {mu, sign});
      add(eta * sign * -1 / (24 * u0 * u0), link(0) * link(1) * link(2), {mu, 3 * sign});
    }
    if (x[mu] % 2 != 0) eta = -eta;
  }
  return sum;
}

}  // namespace

Spinor hop(const Action& action, const GaugeField& gauge, const SpinorField& psi, const Coordinate& x, int slice) {
  return action.staggered() ? asqtad_hop(gauge, psi, x, action.u0) : wilson_hop(gauge, psi, x, slice);
}

Spinor diagonal(const Action& action, const SpinorField& psi, const Coordinate& x, int slice) {
  Spinor result = psi(x, slice);
  for (Complex& component : result) component *= action.diagonal();
  if (action.op != Operator::dwf) return result;

  const int last = action.ls - 1;
  const Spinor below = psi(x, slice == 0 ? last : slice - 1);
  const Spinor above = psi(x, slice == last ? 0 : slice + 1);
  for (int k = 0; k < 6; ++k) {
    result[k] += (slice == 0 ? action.mass : -1) * below[k];
    result[6 + k] += (slice == last ? action.mass : -1) * above[6 + k];
  }
  return result;
}

}  // namespace shakedown::qcd::reference
