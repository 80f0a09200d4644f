#include <gmock/gmock.h>

#include "tests/benchmarks/measure.hpp"

namespace shakedown {
namespace {

class LatticeRanks : public testing::Test {
 protected:
  // Empty but on rank 0.
  std::vector<Measurement> run(const std::string& name, Facts given) const {
    given.insert({{"seconds", "0.01"}, {"iterations", "2"}, {"threads", "1"}});
    return measure(find_benchmark(name), given, ranks);
  }

  Communicator ranks = Communicator::world();
};

TEST_F(LatticeRanks, ANodesRateIsThatOfAllItsRanks) {
  const auto measured = run("cg", {{"operator", "asqtad"}, {"lattice", "4x4x4x12"}});
  if (ranks.rank() != 0) return;
  ASSERT_EQ(measured.size(), 2U);
  EXPECT_EQ(measured[0].outcome, Outcome::ok) << measured[0].detail;
  EXPECT_NEAR(measured[0].samples[0].value * measured[1].samples[0].value, 1187 * 768, 1e-3);
  EXPECT_GT(std::stod(measured[0].provenance.at("halo_wait_share")), 0);
  EXPECT_GT(std::stod(measured[0].provenance.at("reduction_wait_share")), 0);
}

TEST_F(LatticeRanks, TheRatingIsNodesTimesTheMeanAndSaysWhenItIsABound) {
  const auto measured = run("rating", {{"volume", "fermilab"}, {"cluster-nodes", "856"}});
  if (ranks.rank() != 0) return;
  ASSERT_EQ(measured.size(), 3U);
  EXPECT_EQ(measured[2].outcome, Outcome::ok);
  EXPECT_NEAR(measured[2].value / (856 * (measured[0].value + measured[1].value) / 2), 1, 1e-12);
  EXPECT_EQ(measured[2].parameters.at("basis"), "upper bound");
}

TEST_F(LatticeRanks, WeakScalingGrowsTheLatticeWithTheJob) {
  const auto measured = run("scaling", {{"operator", "dwf"}, {"ls", "2"}, {"volume", "fermilab"}});
  if (ranks.rank() != 0) return;
  ASSERT_EQ(measured.size(), 2U * ranks.size());
  EXPECT_EQ(measured[0].provenance.at("lattice"), "14x14x14x4");
  EXPECT_EQ(measured[2].provenance.at("lattice"), "14x14x14x8");
  EXPECT_EQ(measured[3].parameters.at("ranks"), "2");
  EXPECT_NEAR(measured[1].value, 1, 1e-12);
  EXPECT_NEAR(measured[3].value, measured[2].value / 2 / measured[0].value, 1e-9);
}

TEST_F(LatticeRanks, StrongScalingKeepsItAndOwnsUpToSizesThatCannotShareIt) {
  const auto measured = run("scaling", {{"mode", "strong"}, {"operator", "wilson"}, {"lattice", "4x4x4x8"}});
  if (ranks.rank() != 0) return;
  EXPECT_EQ(measured.at(2).provenance.at("lattice"), "4x4x4x8");
  EXPECT_EQ(measured.back().outcome, ranks.size() == 3 ? Outcome::not_run : Outcome::ok);
}

}  // namespace
}  // namespace shakedown
