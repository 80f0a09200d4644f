#include "kernels/solver.hpp"

#include <omp.h>

#include <cfenv>

#include "kernels/reference.hpp"
#include "tests/kernels/problems.hpp"

namespace shakedown::qcd {
namespace {

class Solves : public testing::TestWithParam<Operator> {
 protected:
  static constexpr Extents kLattice{4, 6, 2, 4};

  void SetUp() override { USE_DEVICE_OR_SKIP(devices().front()); }

  std::unique_ptr<Backend> prepared(Precision precision, int threads) const {
    omp_set_num_threads(threads);
    auto backend = backend_for(action, gauge, precision);
    backend->fill(Field::source, source);
    return backend;
  }

  Action action{.op = GetParam(), .ls = 6};
  GaugeField gauge = seeded_gauge_field(kLattice, 3);
  SpinorField source = seeded_spinor_field(action, kLattice, 3);
};

TEST_P(Solves, SatisfyTheReferenceOperatorOnBothParities) {
  const auto backend = prepared(Precision::double_, 2);
  Solver solver(*backend);
  EXPECT_LE(solver.iterate(1e-13, 5000).residual, 1e-13);
  EXPECT_LT(solver.finish().residual, 1e-12);

  backend->fetch(Field::solution);
  backend->fetch(Field::odd);
  const SpinorField x = [&](const Coordinate& site, int slice) {
    return backend->read(parity_of(site) == kEven ? Field::solution : Field::odd, site, slice);
  };
  for (std::int64_t index = 0; index < volume(kLattice); ++index) {
    const Coordinate site = coordinate_of(index, kLattice);
    const int slice = static_cast<int>(index % action.slices());
    const Spinor hop = reference::hop(action, gauge, x, site, slice);
    const Spinor diagonal = reference::diagonal(action, x, site, slice);
    const Spinor b = parity_of(site) == kEven ? source(site, slice) : Spinor{};
    for (std::size_t k = 0; k < b.size(); ++k) ASSERT_LT(std::abs(hop[k] + diagonal[k] - b[k]), 1e-10);
  }
}

TEST_P(Solves, RepeatBitForBit) {
  const auto solve = [&](Backend& backend) {
    Solver solver(backend);
    solver.iterate(0, 8);
    backend.fetch(Field::solution);
    return std::pair(solver.finish().residual, backend.read(Field::solution, {2, 4, 1, 3}, 0));
  };
  const auto backend = prepared(Precision::single, 3);
  const auto first = solve(*backend);
  EXPECT_EQ(solve(*backend), first);
  EXPECT_EQ(solve(*prepared(Precision::single, 3)), first);
}

TEST_P(Solves, DoNotDependOnTheThreadsBeyondRounding) {
  const auto residual = [&](int threads) {
    return Solver(*prepared(Precision::double_, threads)).iterate(0, 8).residual;
  };
  EXPECT_NEAR(residual(5) / residual(1), 1, 1e-10);
}

TEST_P(Solves, StopBeforeAnyDenormal) {
  const auto backend = prepared(Precision::single, 1);
  if (backend->queue_depth() > 1) GTEST_SKIP() << "denormals cost a GPU nothing";
  Solver solver(*backend);
  std::feclearexcept(FE_UNDERFLOW);
  EXPECT_LT(solver.iterate(attainable_residual(Precision::single), 100000).iterations, 2000);
  EXPECT_EQ(std::fetestexcept(FE_UNDERFLOW), 0);
  EXPECT_LT(solver.finish().drift, 200 * epsilon_of(Precision::single));
}

TEST_P(Solves, ShowADamagedSolutionInTheDrift) {
  const auto backend = prepared(Precision::double_, 1);
  Solver solver(*backend);
  solver.iterate(0, 3);
  backend->fetch(Field::solution);
  backend->fill(Field::solution, [&](const Coordinate& x, int slice) {
    Spinor psi = backend->read(Field::solution, x, slice);
    if (x == Coordinate{}) psi[0] += 1e-6;
    return psi;
  });
  EXPECT_GT(solver.finish().drift, 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Of, Solves, testing::ValuesIn(kOperators),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace shakedown::qcd
