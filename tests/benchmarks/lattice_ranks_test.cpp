#include <gmock/gmock.h>

#include "benchmarks/lattice/measure.hpp"
#include "benchmarks/lattice/trial.hpp"
#include "tests/benchmarks/faulty_backend.hpp"
#include "tests/benchmarks/measure.hpp"

namespace shakedown::qcd {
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

TEST_F(LatticeRanks, AWrongAnswerIsLaidToItsRankAlone) {
  for (const Field field : {Field::direction, Field::residual, Field::odd})
    for (const double error : {0.5, std::nan("")}) {
      const int strike = field == Field::odd ? 18 : 9;
      Faulty backend(
          error,
          [&, steps = 0](const Step& step) mutable {
            return step.out == field && ++steps == strike && ranks.rank() == 1;
          },
          ranks);
      const Trial trial = time_iterations(backend, {.limit = Seconds(0.001)}, 5);
      EXPECT_EQ(verification_of(trial.fault, ranks).outcome,
                ranks.rank() == 1 ? Outcome::wrong_answer : Outcome::not_run);
    }
}

TEST_F(LatticeRanks, TheRatingIsNodesTimesTheMeanAndABoundIsAnotherMetric) {
  for (const int nodes : {1, 856}) {
    Facts given{{"volume", "fermilab"}};
    if (nodes > 1) given["cluster-nodes"] = std::to_string(nodes);
    const auto measured = run("rating", given);
    if (ranks.rank() != 0) continue;
    EXPECT_EQ(measured.at(2).metric, nodes > 1 ? "rating.cluster_upper_bound" : "rating.cluster");
    EXPECT_EQ(measured[2].outcome, Outcome::ok);
    EXPECT_NEAR(measured[2].value / (nodes * (measured[0].value + measured[1].value) / 2), 1, 1e-12);
  }
}

TEST_F(LatticeRanks, WeakScalingGrowsTheLatticeWithTheJob) {
  const auto measured = run("scaling", {{"operator", "dwf"}, {"ls", "2"}, {"volume", "fermilab"}});
  if (ranks.rank() != 0) return;
  ASSERT_EQ(measured.size(), 2U * ranks.size() - 1);
  EXPECT_EQ(measured[0].provenance.at("lattice"), "14x14x14x4");
  EXPECT_EQ(measured[1].provenance.at("lattice"), "14x14x14x8");
  EXPECT_EQ(measured[2].parameters.at("ranks"), "2");
  EXPECT_NEAR(measured[2].value, measured[1].value / 2 / measured[0].value, 1e-9);
}

TEST_F(LatticeRanks, StrongScalingKeepsItAndRefusesOneThatASizeCannotShare) {
  Facts given{{"mode", "strong"}, {"operator", "wilson"}, {"lattice", "6x6x6x6"}};
  EXPECT_THAT(refusal(find_benchmark("scaling"), given, ranks), testing::HasSubstr("cannot be cut into 2"));
  given["lattice"] = "4x4x4x12";
  const auto measured = run("scaling", given);
  if (ranks.rank() != 0) return;
  EXPECT_EQ(measured.back().provenance.at("lattice"), "4x4x4x12");
  EXPECT_EQ(measured.back().outcome, Outcome::ok);
}

TEST_F(LatticeRanks, OneRankHasNoEfficiency) {
  const auto measured = measure(find_benchmark("scaling"),
                                {{"mode", "strong"}, {"lattice", "4x4x4x4"}, {"seconds", "0.01"}, {"threads", "1"}});
  EXPECT_EQ(measured.back().metric, "scaling.efficiency");
  EXPECT_EQ(measured.back().outcome, Outcome::not_run);
}

}  // namespace
}  // namespace shakedown::qcd
