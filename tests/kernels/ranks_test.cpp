// The operators on a lattice that is cut between ranks.
#include <omp.h>

#include <map>

#include "kernels/solver.hpp"
#include "tests/kernels/problems.hpp"

namespace shakedown::qcd {
namespace {

class Ranks : public testing::Test {
 protected:
  void SetUp() override {
    omp_set_num_threads(1);
    USE_DEVICE_OR_SKIP(devices().front());
  }

  // Every way to lay the ranks out.
  std::vector<Extents> grids() const {
    std::vector<Extents> all;
    const Extents range{ranks.size(), ranks.size(), ranks.size(), ranks.size()};
    for (std::int64_t k = 0; k < volume(range); ++k) {
      Extents grid = coordinate_of(k, range);
      for (int& count : grid) ++count;
      if (volume(grid) == ranks.size()) all.push_back(grid);
    }
    return all;
  }

  Communicator ranks = Communicator::world();
};

TEST_F(Ranks, AgreeWithTheReferenceOnEveryGrid) {
  // Boxes thinner than asqtad's reach, boxes with an interior, and boxes whose lanes cross the cuts.
  const std::array<Extents, 5> boxes{{{2, 2, 2, 2}, {4, 2, 6, 4}, {8, 8, 2, 2}, {6, 6, 4, 2}, {2, 4, 8, 10}}};
  const std::vector<std::string> sets = devices();
  std::size_t turn = 0;
  for (const Extents& grid : grids())
    for (std::size_t repeat = 0; repeat < 1 + 24 / grids().size(); ++repeat)
      for (const Operator op : kOperators) {
        ++turn;
        Extents lattice = boxes[turn % boxes.size()];
        for (int mu = 0; mu < kDimensions; ++mu) lattice[mu] *= grid[mu];
        use_device(sets[turn % 7 < 4 ? 0 : turn % sets.size()]);
        const Action action{.op = op, .ls = std::array{16, 12, 8, 3, 24, 5, 1}[turn % 7]};
        const auto backend = backend_for(action, seeded_gauge_field(lattice, turn),
                                         turn % 4 == 0 ? Precision::double_ : Precision::single, grid, ranks);
        EXPECT_EQ(fault_in(*backend, 24), "")
            << name_of(op) << " on " << format_extents(lattice) << ", grid " << format_extents(grid);
      }
}

// The norms see every site, and the source is the same however it is shared out.
TEST_F(Ranks, SolveAsOneRankDoesWithThreadsInside) {
  Extents lattice{8, 4, 8, 8};
  const Extents grid = ranks.size() == 3 ? Extents{1, 3, 1, 1} : choose_grid(lattice, ranks.size());
  lattice[1] *= grid[1];
  omp_set_num_threads(2);
  for (const Operator op : kOperators) {
    const Action action{.op = op, .ls = 4};
    const auto residual = [&](const Extents& cuts, const Communicator& among) {
      const auto backend = backend_for(action, seeded_gauge_field(lattice, 1), Precision::double_, cuts, among);
      backend->fill(Field::source, seeded_spinor_field(action, lattice, 1));
      Solver solver(*backend);
      solver.iterate(0, 3);
      return solver.finish().residual;
    };
    const double alone = ranks.sum(ranks.rank() == 0 ? residual({1, 1, 1, 1}, {}) : 0);
    const double shared = residual(grid, ranks);
    EXPECT_NEAR(shared / alone, 1, 1e-11) << name_of(op);
    EXPECT_EQ(residual(grid, ranks), shared) << name_of(op);
  }
}

TEST_F(Ranks, ReproduceThePublishedCorrelators) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const std::map<int, std::vector<std::pair<std::string, Extents>>> cases{
      {2, {{"l4444", {2, 1, 1, 1}}, {"l4444", {1, 2, 1, 1}}, {"l4444", {1, 1, 2, 1}}, {"l4448", {1, 1, 1, 2}}}},
      {4, {{"l4444", {2, 1, 2, 1}}, {"l4448", {1, 1, 1, 4}}}},
      {8, {{"l4444", {2, 2, 2, 1}}, {"l4448", {1, 2, 2, 2}}}}};
  if (!cases.contains(ranks.size())) GTEST_SKIP() << "these lattices cannot be cut into " << ranks.size();
  for (const auto& [lattice, grid] : cases.at(ranks.size()))
    for (const Operator op : kOperators) expect_published_correlator(lattice, op, grid, ranks);
}

}  // namespace
}  // namespace shakedown::qcd
