#include <gmock/gmock.h>

#include "benchmarks/lattice/trial.hpp"
#include "benchmarks/lattice/workload.hpp"
#include "tests/benchmarks/faulty_backend.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/gauge_files.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown::qcd {
namespace {

using testing::HasSubstr;

TEST(Dslash, RecordsAVerifiedRateAndHowItWasMeasured) {
  for (const Operator op : {Operator::wilson, Operator::dwf, Operator::asqtad}) {
    const std::string name(name_of(op));
    const auto measured =
        measure(find_benchmark("dslash"), {{"operator", name}, {"lattice", "4x6x4x8"}, {"seconds", "0.01"}});
    ASSERT_EQ(measured.size(), 1U);
    EXPECT_EQ(measured[0].metric, "dslash." + name + ".rate");
    EXPECT_EQ(measured[0].outcome, Outcome::ok) << measured[0].detail;
    EXPECT_EQ(measured[0].parameters.at("lattice"), "4x6x4x8");
    for (const char* key :
         {"link_reals", "flop_convention", "ranks", "threads", "instruction_set", "kernel_revision", "halo_wait_share"})
      EXPECT_TRUE(measured[0].provenance.contains(key)) << key;
    EXPECT_NEAR(std::stod(measured[0].provenance.at("roofline_share")),
                measured[0].value / std::stod(measured[0].provenance.at("roofline_flop_rate")), 0.01);
  }
}

TEST(Cg, RateAndIterationTimeAgreeWithTheStatedCount) {
  for (const auto& [op, flops] : {std::pair{"wilson", 5664 * 128}, {"dwf", 5856 * 128 * 6}, {"asqtad", 1187 * 256}}) {
    const auto measured =
        measure(find_benchmark("cg"),
                {{"operator", op}, {"lattice", "4x4x4x4"}, {"ls", "6"}, {"seconds", "0.01"}, {"iterations", "100000"}});
    ASSERT_EQ(measured.size(), 2U);
    EXPECT_EQ(measured[0].outcome, Outcome::ok) << measured[0].detail;
    EXPECT_NEAR(measured[0].samples[0].value * measured[1].samples[0].value, flops, 1e-3);
    EXPECT_LT(std::stod(measured[0].provenance.at("true_residual")), 1e-4);
  }
}

TEST(Lattices, ThatCannotWorkAreRefused) {
  const Benchmark& cg = find_benchmark("cg");
  const ScratchFolder folder;
  const std::string file = milc_file(seeded_gauge_field({4, 4, 4, 4}, 1));
  EXPECT_THAT(refusal(cg, {{"lattice", "8x8x8x9"}}), HasSubstr("the t extent, 9, is odd"));
  EXPECT_THAT(refusal(cg, {{"lattice", "4096x4096x4096x4096"}, {"ls", "1024"}}), HasSubstr("does not fit in memory"));
  EXPECT_THAT(refusal(cg, {{"lattice", "8x8x8x8"}, {"grid", "1x1x1x2"}}), HasSubstr("needs 2 ranks"));
  EXPECT_THAT(refusal(cg, {{"lattice", "8x8x8x8"}, {"volume", "fermilab"}}), HasSubstr("not both"));
  EXPECT_THAT(refusal(cg, {{"lattice", "8x8x8x8"}, {"gauge", folder.write("good", file)}}), HasSubstr("holds 4x4x4x4"));
  EXPECT_THAT(refusal(cg, {{"gauge", folder.write("bad", file.substr(0, file.size() - 4) + "oops")}}),
              HasSubstr("bad: corrupt"));
}

TEST(Lattices, ByDefaultHaveTheSameSitesForEachCoreOnEveryMachine) {
  const auto sites = [](Operator op, const Facts& given, int ranks, int cores) {
    return volume(workload_of(op, Arguments(find_benchmark("cg").parameters, given), {.ranks = ranks, .cores = cores})
                      .lattice) /
           cores;
  };
  for (const auto& [ranks, cores] : {std::pair{1, 1}, {2, 56}, {8, 192}, {421, 13472}, {9973, 957408}}) {
    EXPECT_EQ(sites(Operator::dwf, {}, ranks, cores), 32768);
    EXPECT_EQ(sites(Operator::dwf, {{"volume", "fermilab"}}, ranks, cores), 14 * 7 * 7 * 16);
    EXPECT_EQ(sites(Operator::asqtad, {{"volume", "fermilab"}}, ranks, cores), 14 * 14 * 14 * 14);
  }
}

TEST(Placement, IsARankForEachDomainThatCanShareTheLattice) {
  const auto placed = [](const Facts& given) {
    const Benchmark& cg = find_benchmark("cg");
    const Placement placement =
        placement_of(cg, Arguments(cg.parameters, given), Topology::synthetic("numa:4 core:6 pu:2"));
    return std::pair(placement.ranks, placement.threads);
  };
  EXPECT_EQ(placed({}), std::pair(4, 6));
  EXPECT_EQ(placed({{"lattice", "6x6x6x6"}}), std::pair(1, 24));
  EXPECT_EQ(placed({{"grid", "1x2x2x2"}}), std::pair(8, 3));
}

TEST(Physics, ASolveThatDoesNotConvergeGivesNoFigure) {
  const ScratchFolder folder;
  Facts given{{"gauge", folder.write("links", nersc_file(seeded_gauge_field({4, 2, 2, 4}, 1)))},
              {"operator", "asqtad"}};
  const auto converged = measure(find_benchmark("physics"), given);
  ASSERT_EQ(converged.size(), 5U);
  EXPECT_EQ(converged.back().parameters.at("t"), "3");
  EXPECT_EQ(converged.back().outcome, Outcome::ok);
  given["max-iterations"] = "3";
  EXPECT_EQ(measure(find_benchmark("physics"), given).back().outcome, Outcome::not_run);
}

constexpr StoppingRule kBrief{.limit = Seconds(0.005)};

TEST(Trials, OfHopsNoticeOneBadNumberOutsideTheirSample) {
  Faulty always_nan(std::nan(""), [](const Step&) { return true; });
  EXPECT_THAT(time_hops(always_nan, kBrief).fault.value_or(""), HasSubstr("nan"));
  Faulty once(0.01, [hops = 0](const Step&) mutable { return ++hops == 2; });
  EXPECT_THAT(time_hops(once, kBrief).fault.value_or(""), HasSubstr("the same hop gave"));
}

TEST(Trials, OfSolvesNoticeOneBadNumber) {
  const auto fault = [](Field field, double error, const std::function<bool(int)>& when) {
    Faulty backend(error, [&, steps = 0](const Step& step) mutable { return step.out == field && when(++steps); });
    return time_iterations(backend, kBrief, 5).fault.value_or("none");
  };
  const auto once = [](int step) { return step == 9; };
  EXPECT_EQ(fault(Field::residual, 0, once), "none");
  EXPECT_THAT(fault(Field::residual, 0.5, [](int step) { return step % 5 == 3; }), HasSubstr("away from the solver's"));
  EXPECT_THAT(fault(Field::residual, std::nan(""), once), HasSubstr("nan"));
  EXPECT_THAT(fault(Field::direction, 0.5, once), HasSubstr("the same solve gave"));
}

}  // namespace
}  // namespace shakedown::qcd
