// Identities that the tuned operators must obey, on every instruction set or GPU that this machine has.
#include <gmock/gmock.h>
#include <omp.h>

#include <numbers>
#include <numeric>
#include <random>

#include "tests/kernels/problems.hpp"

namespace shakedown::qcd {
namespace {

using Complex = std::complex<double>;

// Seeded, so that a failure repeats.
int pick(int least, int most) {
  static std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  return least + static_cast<int>(random() % (most - least + 1));
}

struct Case {
  Action action;
  Precision precision;
  Extents lattice;
  std::uint64_t seed;

  GaugeField gauge() const { return seeded_gauge_field(lattice, seed); }
  SpinorField field(int which) const { return seeded_spinor_field(action, lattice, seed + which); }
  double tolerance() const { return 200 * epsilon_of(precision); }
};

Case any_case(Operator op) {
  Case chosen{.action = {.op = op,
                         .mass = pick(1, 20) / 20.0,
                         .ls = pick(1, 26),
                         .m5 = pick(10, 19) / 10.0,
                         .u0 = pick(7, 10) / 10.0},
              .precision = pick(0, 1) == 0 ? Precision::single : Precision::double_,
              .lattice = {2, 2, 2, 2},
              .seed = static_cast<std::uint64_t>(pick(0, 1000))};
  const int most_sites = std::max(100, 1500 / chosen.action.slices());
  for (int k = 0; k < 6; ++k) {
    Extents larger = chosen.lattice;
    larger[pick(0, 3)] += 2 * pick(0, 3);
    if (volume(larger) <= most_sites) chosen.lattice = larger;
  }
  return chosen;
}

// M psi on all sites, by the tuned kernels, as a table in the order of index_of() and then slice.
std::vector<Spinor> apply(const Case& c, const GaugeField& gauge, const SpinorField& psi, bool transpose = false) {
  const auto backend = backend_for(c.action, gauge, c.precision);
  std::vector<Spinor> result(volume(c.lattice) * c.action.slices());
  const auto add = [&](Field field) {
    backend->fetch(field);
    for (std::int64_t site = 0; site < volume(c.lattice); ++site) {
      const Coordinate x = coordinate_of(site, c.lattice);
      for (int slice = 0; slice < c.action.slices() && parity_of(x) == parity_of(field); ++slice)
        result[site * c.action.slices() + slice] = backend->read(field, x, slice);
    }
  };
  backend->fill(Field::source, psi);
  backend->fill(Field::odd, psi);
  backend->run(
      {.out = Field::residual, .hop_of = Field::odd, .self = Field::source, .diagonal = true, .transpose = transpose});
  backend->run(
      {.out = Field::odd, .hop_of = Field::source, .self = Field::odd, .diagonal = true, .transpose = transpose});
  add(Field::residual);
  add(Field::odd);
  return result;
}

void for_each_site(const Case& c, const std::function<void(std::size_t, const Coordinate&, int)>& visit) {
  for (std::int64_t k = 0; k < volume(c.lattice) * c.action.slices(); ++k)
    visit(k, coordinate_of(k / c.action.slices(), c.lattice), static_cast<int>(k % c.action.slices()));
}

double distance(const Spinor& a, const Spinor& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += squared(a[k] - b[k]);
  return std::sqrt(sum);
}

Complex dot(const Spinor& a, const Spinor& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Complex(), std::plus(),
                            [](Complex x, Complex y) { return std::conj(x) * y; });
}

Spinor rotated(const Matrix& g, const Spinor& psi) {
  Spinor result;
  for (int k = 0; k < 12; ++k)
    for (int j = 0; j < 3; ++j) result[k] += g[k % 3][j] * psi[k - k % 3 + j];
  return result;
}

// For staggered fields its place is taken by the parity of the site, which makes M's hop anti-Hermitian.
Spinor gamma5(const Action& action, const Coordinate& x, Spinor psi) {
  for (int k = 0; k < 12; ++k)
    if (action.staggered() ? parity_of(x) == kOdd : k >= 6) psi[k] = -psi[k];
  return psi;
}

class Operators : public testing::TestWithParam<std::tuple<std::string, Operator>> {
 protected:
  void SetUp() override {
    USE_DEVICE_OR_SKIP(std::get<0>(GetParam()));
    omp_set_num_threads(1);
  }

  static void check(const std::function<void(const Case&)>& property) {
    for (int trial = 0; trial < 12 && !HasFailure(); ++trial) {
      const Case c = any_case(std::get<1>(GetParam()));
      SCOPED_TRACE(testing::Message() << format_extents(c.lattice) << ", Ls " << c.action.ls << ", reals of "
                                      << bytes_of(c.precision) << " bytes");
      property(c);
    }
  }
};

TEST_P(Operators, AgreeWithTheReference) {
  check([](const Case& c) {
    omp_set_num_threads(pick(1, 3));
    const auto backend = backend_for(c.action, c.gauge(), c.precision);
    EXPECT_EQ(backend->method().instruction_set, std::get<0>(GetParam()));
    EXPECT_EQ(fault_in(*backend, c.action.staggered() ? 48 : volume(c.lattice)), "");
  });
}

TEST_P(Operators, AreGaugeCovariant) {
  check([](const Case& c) {
    const GaugeField gauge = c.gauge();
    const SpinorField psi = c.field(0);
    const auto g = [other = seeded_gauge_field(c.lattice, c.seed + 1)](const Coordinate& x) {
      return other.link(x, 0);
    };
    const GaugeField transformed{c.lattice, [&](const Coordinate& x, int mu) {
                                   return g(x) * gauge.link(x, mu) * adjoint(g(moved(x, {mu, 1}, c.lattice)));
                                 }};
    const auto before = apply(c, gauge, psi);
    const auto after =
        apply(c, transformed, [&](const Coordinate& x, int slice) { return rotated(g(x), psi(x, slice)); });
    double distances = 0;
    for_each_site(
        c, [&](std::size_t k, const Coordinate& x, int) { distances += distance(after[k], rotated(g(x), before[k])); });
    EXPECT_LT(distances / static_cast<double>(after.size()), c.tolerance());
  });
}

// <g5 a, M b> = <M^T a, g5 b>, where the transpose only reflects the fifth dimension.
TEST_P(Operators, AreGamma5Hermitian) {
  check([](const Case& c) {
    const SpinorField a = c.field(1);
    const SpinorField b = c.field(2);
    const auto ma = apply(c, c.gauge(), a, true);
    const auto mb = apply(c, c.gauge(), b);
    Complex difference;
    for_each_site(c, [&](std::size_t k, const Coordinate& x, int slice) {
      difference += dot(gamma5(c.action, x, a(x, slice)), mb[k]) - dot(ma[k], gamma5(c.action, x, b(x, slice)));
    });
    EXPECT_LT(std::abs(difference), c.tolerance() * std::sqrt(ma.size()));
  });
}

// On unit links a plane wave keeps its shape, and |M psi|^2 / |psi|^2 follows from its momentum.
TEST_P(Operators, GiveTheFreeDispersionOfPlaneWaves) {
  check([](Case c) {
    // With these, a domain-wall wave is one in the fifth dimension too, and asqtad has its tree-level weights.
    c.action.u0 = 1;
    if (c.action.op == Operator::dwf) c.action.mass = 1;
    std::array<double, kDimensions + 1> p{};
    for (int mu = 0; mu < kDimensions; ++mu)
      p[mu] = std::numbers::pi * (2 * pick(0, 13) + (mu == kTime ? 1 : 0)) / c.lattice[mu];
    p[4] = c.action.op == Operator::dwf ? std::numbers::pi * (2 * pick(0, 25) + 1) / c.action.ls : 0;

    double scalar = c.action.diagonal() - (c.action.op == Operator::dwf ? std::cos(p[4]) : 0);
    double vector = std::pow(std::sin(p[4]), 2);
    for (int mu = 0; mu < kDimensions; ++mu) {
      if (!c.action.staggered()) scalar -= std::cos(p[mu]);
      vector +=
          std::pow(c.action.staggered() ? 9.0 / 4 * std::sin(p[mu]) - std::sin(3 * p[mu]) / 12 : std::sin(p[mu]), 2);
    }

    const Spinor amplitude = c.field(0)({}, 0);
    const auto wave = [&](const Coordinate& x, int slice) {
      Spinor psi = amplitude;
      for (Complex& z : psi) z *= std::polar(1.0, p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3] + p[4] * slice);
      return psi;
    };
    const auto result = apply(c, {c.lattice, [](const Coordinate&, int) { return kIdentity; }}, wave);
    double norm = 0;
    for (const Spinor& psi : result)
      norm += dot(psi, psi).real() / dot(amplitude, amplitude).real() / static_cast<double>(result.size());
    EXPECT_NEAR(norm, scalar * scalar + vector, 10 * c.tolerance() * (1 + norm));
  });
}

TEST_P(Operators, ReproduceThePublishedCorrelators) {
  SKIP_WITHOUT_REFERENCE_DATA();
  for (const char* lattice : {"l4444", "l4448"}) expect_published_correlator(lattice, std::get<1>(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(On, Operators, testing::Combine(testing::ValuesIn(devices()), testing::ValuesIn(kOperators)),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_" + std::string(name_of(std::get<1>(test.param)));
                         });

// Large enough for several tiles, for prefetching and for stores that pass the caches by.
TEST(LargeLattices, AgreeWithTheReference) {
  USE_DEVICE_OR_SKIP(devices().front());
  for (const Operator op : kOperators) {
    const Extents lattice = op == Operator::dwf ? Extents{12, 14, 10, 16} : Extents{24, 28, 20, 24};
    EXPECT_EQ(fault_in(*backend_for({.op = op}, seeded_gauge_field(lattice, 1), Precision::single), 500), "");
  }
}

TEST(Verification, NamesASiteThatIsWrongOrNotANumber) {
  USE_DEVICE_OR_SKIP(devices().front());
  const Action action{.op = Operator::dwf, .ls = 4};
  const auto backend = backend_for(action, seeded_gauge_field({4, 4, 4, 4}, 1), Precision::single);
  const SpinorField source = seeded_spinor_field(action, {4, 4, 4, 4}, 1);
  for (const double error : {1e-3, std::nan("")}) {
    backend->fill(Field::source, [&](const Coordinate& x, int slice) {
      Spinor psi = source(x, slice);
      if (x == Coordinate{1, 1, 2, 2} && slice == 3) psi[7] += error;
      return psi;
    });
    backend->run(bare_hop(action));
    EXPECT_THAT(find_wrong_hop(*backend, source, 128).value_or(""),
                testing::HasSubstr("slice 3, differs from the reference"));
    EXPECT_TRUE(find_wrong_operator(*backend, source, 128));
  }
}

}  // namespace
}  // namespace shakedown::qcd
