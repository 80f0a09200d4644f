// The whole burn-in on one core, with a made-up sysfs that changes while it runs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "benchmarks/burnin/watch.hpp"
#include "platform/sensors.hpp"
#include "platform/threads.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kDimms = "sys/devices/system/edac/mc/mc0/";
const std::string kMonitor = "sys/class/hwmon/hwmon1/";

class BurnIn : public testing::Test {
 protected:
  BurnIn() {
    for (const char* name : {"ce_count", "dimm0/dimm_ce_count"}) sysfs.write(kDimms + name, "7\n");
    for (const char* name : {"ue_count", "dimm0/dimm_ue_count", "dimm1/dimm_ce_count", "dimm1/dimm_ue_count"})
      sysfs.write(kDimms + name, "0\n");
    sysfs.write(kDimms + "dimm1/dimm_label", "DIMM_B1\n");
    sysfs.write(kMonitor + "name", "coretemp\n");
    sysfs.write(kMonitor + "temp1_label", "Package id 0\n");
    sysfs.write(kMonitor + "temp1_input", "71000\n");
    sysfs.write(kMonitor + "temp1_crit", "98000\n");
    sysfs.write(kMonitor + "temp2_input", "255000\n");
    sysfs.write("sys/class/hwmon/hwmon0/name", "power_meter\n");
    sysfs.write("sys/class/hwmon/hwmon0/device/power1_average", "612000000\n");
    sysfs.write(cpu + "cpufreq/scaling_cur_freq", "2400000\n");
    sysfs.write(cpu + "thermal_throttle/core_throttle_count", "3\n");
    setenv("HWLOC_FSROOT", sysfs.path().c_str(), 1);
  }
  ~BurnIn() override { unsetenv("HWLOC_FSROOT"); }

  // `between` is called with the number of each cycle, as it ends.
  void burn(Facts given, const std::function<void(int)>& between) {
    given.insert({{"threads", "1"}, {"memory", "1 MiB"}, {"gpus", "0"}, {"cycle", "0.1"}, {"seconds", "1h"}});
    int cycles = 0;
    const auto record = [&](const Measurement& measurement) {
      measurements.push_back(measurement);
      if (measurement.metric == "burnin.edac_errors") between(++cycles);
    };
    const Benchmark& burnin = find_benchmark("burnin");
    run_benchmark(burnin, Arguments(burnin.parameters, given), {}, {.record = record});
  }

  // Ends the run, whatever the speed of the machine.
  void overheat() const { sysfs.write(kMonitor + "temp1_input", "98000\n"); }

  std::vector<double> series(const std::string& metric) const {
    std::vector<double> values;
    for (const Measurement& piece : measurements)
      if (piece.metric == "burnin." + metric) values.push_back(piece.value);
    return values;
  }

  // "PART OUTCOME CAUSE: DETAIL"
  std::vector<std::string> faults() const {
    std::vector<std::string> found;
    for (const Measurement& one : measurements)
      if (one.outcome != Outcome::ok)
        found.push_back(
            fmt::format("{} {} {}: {}", one.part, to_string(one.outcome), one.provenance.at(kCause), one.detail));
    return found;
  }

  const Core core = Topology::here().cores().front();
  const std::string cpu = fmt::format("sys/devices/system/cpu/cpu{}/", core.cpu);
  const ScratchFolder sysfs;
  std::vector<Measurement> measurements;
};

const auto kOverheated = AllOf(HasSubstr("coretemp hwmon1 Package id 0 error critical_temperature"), HasSubstr("98 C"));

TEST_F(BurnIn, AHealthyNodeGivesEverySeriesAndNoFindingForOldCounts) {
  burn({{"seconds", "0.5"}, {"cycle", "0.5"}}, [](int) {});
  EXPECT_THAT(faults(), IsEmpty());
  for (const char* metric : {"hop_rate", "solve_rate", "memory_rate", "core_rate", "checks"})
    EXPECT_THAT(series(metric), AllOf(testing::Not(IsEmpty()), Each(testing::Gt(0)))) << metric;
  for (const auto& [metric, value] :
       {std::pair{"celsius", 71}, {"watts", 612}, {"megahertz", 2400}, {"throttles", 0}, {"edac_errors", 0}})
    EXPECT_THAT(series(metric), AllOf(testing::Not(IsEmpty()), Each(value))) << metric;
}

TEST_F(BurnIn, RisingEdacCountsNameTheDimmOnceAndNothingElse) {
  // One cycle, in which the counts rise.
  const Benchmark& burnin = find_benchmark("burnin");
  const Facts given{{"threads", "1"}, {"memory", "1 MiB"}, {"gpus", "0"}, {"seconds", "0.01"}};
  const auto rise = [&](std::string_view /*progress*/) {
    sysfs.write(kDimms + "ce_count", "9\n");
    sysfs.write(kDimms + "dimm1/dimm_ce_count", "2\n");
  };
  run_benchmark(burnin, Arguments(burnin.parameters, given), {},
                {.record = [&](const Measurement& one) { measurements.push_back(one); }, .progress = rise});
  EXPECT_THAT(faults(), ElementsAre(HasSubstr("mc0/dimm1 error rising_errors: mc0/dimm1 (DIMM_B1) has counted 2 new")));
  EXPECT_THAT(series("edac_errors"), ElementsAre(2));
}

TEST_F(BurnIn, ErrorsInTheMemorysLastCheckCountToo) {
  const Benchmark& burnin = find_benchmark("burnin");
  const Facts given{{"threads", "1"}, {"memory", "1 MiB"}, {"gpus", "0"}, {"seconds", "0.01"}};
  const auto rise = [&](std::string_view progress) {
    if (progress == "checking the memory") sysfs.write(kDimms + "dimm1/dimm_ce_count", "2\n");
  };
  run_benchmark(burnin, Arguments(burnin.parameters, given), {},
                {.record = [&](const Measurement& one) { measurements.push_back(one); }, .progress = rise});
  EXPECT_THAT(faults(), ElementsAre(HasSubstr("mc0/dimm1 error rising_errors")));
}

TEST_F(BurnIn, CorrectedErrorsCanBeAllowedButNoUncorrectedOne) {
  burn({{"allowed-errors", "1"}}, [&](int cycle) {
    sysfs.write(kDimms + "dimm1/dimm_ce_count", "1\n");
    sysfs.write(kDimms + "dimm0/dimm_ue_count", "1\n");
    if (cycle == 2) overheat();
  });
  EXPECT_THAT(faults(), ElementsAre(HasSubstr("mc0/dimm0 wrong_answer uncorrected_errors"), kOverheated));
}

TEST_F(BurnIn, NamesACoreThatKeepsThrottlingAndStopsAtTheCriticalTemperature) {
  burn({}, [&](int cycle) {
    sysfs.write(cpu + "thermal_throttle/core_throttle_count", std::to_string(3 + 5 * cycle));
    if (cycle == 4) overheat();
  });
  EXPECT_THAT(faults(), ElementsAre(HasSubstr(part_of(core) + " error throttled"), kOverheated));
  EXPECT_EQ(series("throttles").at(1), 5);
  EXPECT_EQ(series("celsius").back(), 98);
}

TEST_F(BurnIn, StopsAtALowerTemperatureIfAsked) {
  burn({{"max-celsius", "70"}}, [](int) {});
  EXPECT_THAT(faults(), ElementsAre(HasSubstr("read 71 C, where 70 C is critical")));
}

TEST_F(BurnIn, ALinkAboveAGpuIsSlowOnlyIfItStaysSoUnderLoad) {
  const std::string devices = "sys/bus/pci/devices/";
  std::filesystem::create_directories(sysfs.path() / devices);
  std::string folder = "sys/devices/pci00ff:00";
  for (const std::string address : {"00ff:00:01.0", "00ff:01:00.0", "00ff:02:00.0", "00ff:03:00.0"}) {
    folder += "/" + address;
    for (const std::string state : {"/max", "/current"}) {
      sysfs.write(folder + state + "_link_width", "16\n");
      sysfs.write(folder + state + "_link_speed", "32.0 GT/s PCIe\n");
    }
    std::filesystem::create_directory_symlink("../../../../" + folder, sysfs.path() / devices / address);
  }
  Benchmark watching = find_benchmark("burnin");
  for (const int slow_polls : {2, 5}) {
    watching.run = [&](Context& context) {
      burnin::Logbook log(context);
      burnin::GpuWatch watch(log, {.pci = "00ff:03:00.0"}, Seconds(1));
      for (int poll = 0; poll < 6; ++poll) {
        sysfs.write(devices + "00ff:01:00.0/current_link_speed", poll < slow_polls ? "2.5 GT/s\n" : "32.0 GT/s\n");
        watch.poll();
      }
      watch.end_cycle();
    };
    EXPECT_THAT(faults(), IsEmpty());
    measurements = measure(watching, {{"memory", "1 MiB"}, {"gpus", "0"}});
  }
  EXPECT_THAT(faults(), ElementsAre(AllOf(HasSubstr("gpu 00ff:03:00.0 error slow_link"), HasSubstr("at 2.5 GT/s"))));
}

TEST(Sensors, TheSocketsEnergyCounterMayWrapRound) {
  const ScratchFolder sysfs;
  const std::string socket = "sys/class/powercap/intel-rapl:0/";
  sysfs.write(socket + "name", "package-0\n");
  sysfs.write(socket + "max_energy_range_uj", "1000\n");
  sysfs.write(socket + "energy_uj", "900\n");
  PowerGauge gauge{SystemFiles(sysfs.path())};
  sysfs.write(socket + "energy_uj", "100\n");
  EXPECT_THAT(gauge.watts(), testing::Optional(AllOf(testing::Gt(0), testing::Lt(1000))));
  EXPECT_EQ(gauge.watts(), std::nullopt);
}

TEST(BurnInArguments, AreRefusedBeforeAnyWork) {
  const Benchmark& burnin = find_benchmark("burnin");
  EXPECT_THAT(refusal(burnin, {{"memory", "1000 TiB"}}), HasSubstr("does not fit in memory"));
  EXPECT_THAT(refusal(burnin, {{"sites-per-gpu", "3x4x4x4"}}), HasSubstr("sites-per-gpu"));
  EXPECT_THAT(refusal(burnin, {{"cycle", "5m"}}), HasSubstr("cycle"));
  EXPECT_THAT(burnin.hazards(Arguments(burnin.parameters, {})), IsEmpty());
  EXPECT_EQ(burnin.hazards(Arguments(burnin.parameters, {{"unison", "true"}})).size(), 1U);
}

TEST(BurnInArguments, ByDefaultTakeAllOfTheMemoryBudget) {
  const Benchmark& burnin = find_benchmark("burnin");
  const Resources node{.cores = 128, .node_cores = 128, .memory_budget = std::uint64_t{400} << 30};
  const std::uint64_t bytes = burnin.memory(Arguments(burnin.parameters, {}), node);
  EXPECT_LE(bytes, node.memory_budget);
  EXPECT_GT(bytes, node.memory_budget / 100 * 99);
}

TEST(Parts, EachCoreAndDomainGetsItsOwnVerifiedFigure) {
  const auto parts = [](const char* benchmark, Facts given) {
    given["seconds"] = "0.01";
    std::vector<std::string> found;
    for (const Measurement& one : measure(find_benchmark(benchmark), given)) {
      EXPECT_EQ(one.outcome, Outcome::ok) << one.detail;
      EXPECT_GE(one.value, 0);
      if (!one.part.empty()) found.push_back(one.part);
    }
    return found;
  };
  std::vector<std::string> cores;
  for (const Core& core : Topology::here().cores()) cores.push_back(part_of(core));
  std::vector<std::string> domains;
  for (const NumaDomain& domain : Topology::here().numa_domains()) domains.push_back(domain.name());
  EXPECT_EQ(parts("cores", {}), cores);
  EXPECT_EQ(parts("noise", {}), cores);
  EXPECT_EQ(parts("latency", {{"size", "1 MiB"}}), domains);
}

}  // namespace
}  // namespace shakedown
