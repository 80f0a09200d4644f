#include <cstdlib>

#include "benchmarks/lattice/workload.hpp"
#include "kernels/seeded.hpp"
#include "platform/gpu/bus.hpp"
#include "tests/gauge_files.hpp"
#include "tests/gpu/node.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

const std::string kSmall = " --device gpu --sites-per-gpu 4x4x4x4";
const std::string kDslash = "dslash --operator wilson" + kSmall;
const std::string kRate = "dslash.wilson.rate";
const std::string kDslashStep =
    "[[benchmark]]\nname = 'dslash'\noperator = 'wilson'\ndevice = 'gpu'\nsites-per-gpu = '4x4x4x4'\nseconds = 0.01\n";

TEST_F(GpuNode, TheBusShowsGpusAndTheirNearestCores) {
  setenv("HWLOC_XMLFILE", environment.at("HWLOC_XMLFILE").c_str(), 1);
  const std::vector<BusGpu> gpus = gpus_on_bus(Topology::here());
  unsetenv("HWLOC_XMLFILE");
  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[0].pci, "0000:01:00.0");
  EXPECT_EQ(gpus[0].cores, std::vector{Topology::here().cores()[domains - 1]});
  EXPECT_EQ(gpus[1].cores, std::vector{Topology::here().cores()[0]});
}

TEST(VisibleDevices, AreCountedUpToTheFirstBadEntry) {
  const std::map<std::string, std::size_t> counts{{"", 0},    {"-1", 0},     {"NoDevFiles", 0}, {"4", 0},
                                                  {"3,0", 2}, {"0,-1,1", 1}, {"GPU-1f,2", 2},   {"MIG-a,MIG-b", 1}};
  for (const auto& [variable, count] : counts) EXPECT_EQ(gpus_left_visible(variable, 4), count) << variable;
}

TEST(GpuLattices, ByDefaultHaveTheSameSitesForEachGpu) {
  const Arguments arguments(find_benchmark("cg").parameters, {{"device", "gpu"}});
  for (const int ranks : {1, 3, 8, 512}) {
    const qcd::Workload workload = qcd::workload_of(qcd::Operator::dwf, arguments, {.ranks = ranks, .cores = 1024});
    EXPECT_EQ(qcd::volume(workload.lattice), std::int64_t{ranks} << 20);
    EXPECT_EQ(workload.of_one_rank().lattice, (qcd::Extents{32, 32, 32, 32}));
  }
}

TEST_F(GpuNode, WithoutALauncherEachGpuIsMeasuredInTurnFromItsNearestCore) {
  const BenchResult result = bench(kDslash);
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_EQ(result.outcomes(kRate), (Words{kFirst + " ok", kSecond + " ok"}));
  const Measurement& first = result.at(kRate, kFirst);
  EXPECT_EQ(first.parameters,
            (Facts{{"device", "gpu"}, {"gpus", "1"}, {"precision", "single"}, {"sites_per_gpu", "4x4x4x4"}}));
  EXPECT_THAT(first.provenance, IsSupersetOf(Facts{{"uuid", kFirstUuid}, {"ecc", "on"}, {"threads", "1"}}));
  EXPECT_EQ(first.provenance.at("first_cpu"), std::to_string(Topology::here().cores()[domains - 1].cpu));
  EXPECT_EQ(result.at(kRate, kSecond).provenance.at("first_cpu"), std::to_string(Topology::here().cores()[0].cpu));
  const double link_bytes = 8 * 4 * std::stod(first.provenance.at("link_reals"));
  EXPECT_NEAR(std::stod(first.provenance.at("roofline_flop_rate")) / std::stod(first.provenance.at("copy_bandwidth")),
              1320 / (link_bytes + 2 * 96), 1e-3);
}

TEST_F(GpuNode, PowerGivesTheRateForEachWatt) {
  install(1, 1);
  const Measurement rate = bench(kDslash + " --seconds 2").at(kRate, kFirst);
  EXPECT_NEAR(std::stod(rate.provenance.at("per_watt_flop_rate")), rate.value / 250, 1);
}

TEST_F(GpuNode, RanksMeasureTheirGpusAloneAndThenTogether) {
  for (const std::string halos : {"staged", "direct"}) {
    const BenchResult result = bench("cg --operator asqtad" + kSmall + (halos == "direct" ? " --direct-halos" : ""), 2);
    EXPECT_EQ(result.outcomes("cg.asqtad.rate"), (Words{kFirst + " ok", kSecond + " ok", "node ok"})) << result.error;
    EXPECT_THAT(result.at("cg.asqtad.rate", "").parameters,
                IsSupersetOf(Facts{{"device", "gpu"}, {"gpus", "2"}, {"halos", halos}}));
  }
}

TEST_F(GpuNode, AFaultyGpuIsNamedAndTheOtherIsStillMeasured) {
  for (const auto& [fault, outcome] : Facts{{"error", " error"}, {"hang", " timeout"}, {"idle", " wrong_answer"}}) {
    environment["EMULATED_GPU_FAULT"] = "0:" + fault;
    const BenchResult result = bench(kDslash);
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.outcomes(kRate), (Words{kFirst + outcome, kSecond + " ok"}));
    EXPECT_THAT(result.at(kRate, kFirst).detail, HasSubstr(kFirstUuid));
  }
  EXPECT_EQ(bench(kDslash, 2).outcomes(kRate), (Words{kFirst + " wrong_answer", kSecond + " ok", "node not_run"}));
}

TEST_F(GpuNode, AGpuThatFailsOnlyAmongOthersEndsTheJobAndIsNamed) {
  environment["EMULATED_GPU_FAULT"] = "0:late";
  const Completed run = run_plan(kDslashStep);
  EXPECT_EQ(run.ending.status, 1);
  EXPECT_THAT(run.output, AllOf(HasSubstr(kFirst + " (" + kFirstUuid), HasSubstr(kSecond)));
}

TEST_F(GpuNode, AGpuThatIsExpectedAndAbsentNeverPasses) {
  install(0, 0);
  EXPECT_EQ(bench("dslash --device gpu").status, 3);
  EXPECT_THAT(bench(kDslash).at(kRate, "").detail, HasSubstr("no CUDA-capable device"));
  install(1, 0);
  environment["EMULATED_GPUS"] = "unbuilt";
  EXPECT_EQ(bench(kDslash + " --if-present").outcomes(kRate), Words{kFirst + " not_run"});
  install(2, 1);
  const BenchResult result = bench(kDslash + " --if-present");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.outcomes(kRate), (Words{kSecond + " error", kFirst + " ok"}));
  environment["CUDA_VISIBLE_DEVICES"] = "0,1";
  EXPECT_EQ(bench(kDslash).status, 1);
  environment["CUDA_VISIBLE_DEVICES"] = "0";
  EXPECT_EQ(bench(kDslash).status, 0);
  EXPECT_THAT(bench(kDslash, 2).outcomes(kRate), AllOf(Contains(kFirst + " ok"), Not(Contains("node ok"))));
}

TEST_F(GpuNode, InAPresetANodeWithoutGpusTakesOneLine) {
  const std::string plan = "[[benchmark]]\nname = 'memory'\narray-size = '64 KiB'\nseconds = 0.01\n" + kDslashStep +
                           "if-present = true\n[[benchmark]]\nname = 'gpu-health'\nif-present = true\n"
                           "[[benchmark]]\nname = 'gpu-transfer'\nif-present = true\n";
  install(0, 0);
  const Completed without = run_plan(plan);
  EXPECT_EQ(without.ending.status, 0) << without.output << without.error;
  EXPECT_THAT(without.output, AllOf(HasSubstr("gpu.count"), Not(HasSubstr("dslash"))));
  EXPECT_EQ(without.output.find("gpu"), without.output.rfind("gpu")) << without.output;
  install(1, 0);
  EXPECT_EQ(run_plan(plan).ending.status, 1);
}

TEST_F(GpuNode, APlanHasARankForEachGpuAndKeepsTheirFiguresFromCpuCriteria) {
  const std::string plan = "retests = 0\n" + kDslashStep + "[[criterion]]\nmetric = '" + kRate + "'\n";
  EXPECT_EQ(run_plan(plan + "min = '1 flop/s'\n").ending.status, 3);
  EXPECT_EQ(run_plan(plan + "min = '1 flop/s'\nparameters = { device = 'gpu', gpus = 2 }\n").ending.status, 0);
  EXPECT_THAT(run({EMULATED_PROGRAM, "report", "out", "--format", "json"}).output,
              AllOf(HasSubstr("gpu.0000:02:00.0.uuid"), HasSubstr("serial-7"), HasSubstr("\"1.2.3\"")));
  install(1, 1);
  EXPECT_THAT(run_plan(plan + "min = '900 TFlop/s'\nparameters = { device = 'gpu' }\n").output,
              AllOf(HasSubstr(kFirst + ": " + kRate), HasSubstr(kFirstUuid)));
}

TEST_F(GpuNode, TheRatingNeedsARankForEachGpu) {
  const std::string rating = "rating --iterations 2 --device gpu --sites-per-gpu 4x2x2x4";
  const BenchResult result = bench(rating, 2);
  EXPECT_EQ(result.status, 0) << result.error;
  const double mean = (result.at("rating.dwf", "").value + result.at("rating.asqtad", "").value) / 2;
  EXPECT_NEAR(result.at("rating.cluster", "").value / mean, 1, 1e-9);
  EXPECT_EQ(result.at("rating.cluster", "").parameters.at("device"), "gpu");
  EXPECT_EQ(bench(rating).outcomes("rating.cluster"), Words{"node not_run"});
}

TEST_F(GpuNode, ScalingGrowsOverTheGpus) {
  const BenchResult result = bench("scaling --operator wilson --iterations 2" + kSmall, 2);
  EXPECT_EQ(result.outcomes("scaling.rate"), (Words{kFirst + " ok", kSecond + " ok", "node ok", "node ok"}));
  EXPECT_EQ(result.at("scaling.efficiency", "").parameters.at("gpus"), "2");
}

TEST_F(GpuNode, ThePionIsTheCpus) {
  folder.write("links", qcd::nersc_file(qcd::seeded_gauge_field({2, 2, 2, 4}, 1)));
  const std::string physics = "physics --gauge links --operator wilson --mass 5";
  const double expected = bench(physics).at("physics.pion", "").value;
  EXPECT_NEAR(bench(physics + " --device gpu").at("physics.pion", kSecond).value / expected, 1, 1e-9);
  EXPECT_NEAR(bench(physics + " --device gpu", 2).at("physics.pion", "").value / expected, 1, 1e-9);
  environment["EMULATED_GPU_FAULT"] = "1:error";
  EXPECT_EQ(bench("physics --gauge links --device gpu").status, 1);
}

TEST_F(GpuNode, ArgumentsThatCannotWorkAreRefused) {
  const Facts refusals{{"dslash --direct-halos", "only for device gpu"},
                       {"dslash --device gpu --instruction-set portable", "only for device cpu"},
                       {"dslash --device gpu --ls 200", "at most 128"},
                       {"dslash --device gpu --sites-per-gpu 4x4x4x5", "odd"},
                       {"dslash --device gpu", "does not fit in"},
                       {kDslash + " --lattice 4x4x4x4", "not both"}};
  for (const auto& [line, words] : refusals) {
    const BenchResult result = bench(line);
    EXPECT_EQ(result.status, 2) << line;
    EXPECT_THAT(result.error, HasSubstr(words));
  }
}

TEST_F(GpuNode, TransfersCoverEveryDomainAndPair) {
  install(3, 3);
  const std::string transfer = "gpu-transfer --size 4099";
  const BenchResult sound = bench(transfer);
  EXPECT_EQ(sound.status, 0) << sound.error;
  EXPECT_EQ(std::ssize(sound.outcomes("gpu.host_to_device")), 3 * domains);
  EXPECT_EQ(std::ssize(sound.outcomes("gpu.device_to_host")), 3 * domains);
  EXPECT_EQ(sound.outcomes("gpu.peer_bandwidth").size(), 6U);

  for (const auto& [fault, outcome] : Facts{{"corrupt", " wrong_answer"}, {"hang", " timeout"}}) {
    environment["EMULATED_GPU_FAULT"] = "0:" + fault;
    const BenchResult faulty = bench(transfer);
    EXPECT_THAT(faulty.outcomes("gpu.memory_bandwidth"), IsSupersetOf({kFirst + outcome, kSecond + " ok"}));
    EXPECT_THAT(faulty.outcomes("gpu.peer_bandwidth"),
                IsSupersetOf({kSecond + " to 0000:01:00.0 not_run", kSecond + " to 0000:03:00.0 ok"}));
  }
}

// The tests and the sanitizer need a real card, so scripts stand in for them.
TEST_F(GpuNode, TheCheckScriptTabulatesAndPassesOnlyIfEveryStepDid) {
  install(1, 1);
  std::filesystem::create_symlink(EMULATED_PROGRAM, folder.path() / "shakedown");
  const auto script = [&](const std::string& name, const std::string& body) {
    std::filesystem::permissions(folder.write(name, "#!/bin/sh\n" + body), std::filesystem::perms::owner_all);
  };
  environment["PATH"] = folder.path().string() + ":" + std::getenv("PATH");
  script("gpu_test", "echo 'there is no GPU'");
  script("compute-sanitizer", "exit 0");
  const Words check{GPU_CHECK, "--programs", ".", "--sites", "2x2x2x4", "--size", "4096", "--seconds", "0.01"};
  const Completed skipped = run(check);
  EXPECT_EQ(skipped.ending.status, 3) << skipped.output << skipped.error;
  EXPECT_THAT(skipped.output, testing::ContainsRegex("0000:01:00.0 +cg.asqtad +double +[0-9.]+ +[0-9.]+ +[0-9.]+%"));
  script("gpu_test", "exit 0");
  EXPECT_EQ(run(check).ending.status, 0);
  environment["EMULATED_GPU_FAULT"] = "0:error";
  EXPECT_EQ(run(check).ending.status, 1);
}

}  // namespace
}  // namespace shakedown
