#include "tests/gpu/node.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string kHealth = "gpu-health --sites-per-gpu 2x2x2x4";

TEST_F(GpuNode, HealthyCardsPassWhateverTheyCountedBefore) {
  const BenchResult result = bench(kHealth, 2);
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_EQ(result.at("gpu.count", "").value, 2);
  const std::map<std::string, double> expected{
      {"ecc_enabled", 1},     {"ecc_corrected", 0}, {"ecc_uncorrected", 0},   {"xid_events", 0}, {"remapped_rows", 3},
      {"pcie_generation", 5}, {"pcie_width", 16},   {"hardware_slowdown", 0}, {"nvlinks", 4},    {"nvlink_errors", 0},
      {"celsius", 61},        {"watts", 250},       {"megahertz", 1400}};
  for (const auto& [name, value] : expected) EXPECT_EQ(result.at("gpu." + name, kSecond).value, value) << name;
}

TEST_F(GpuNode, EachFaultFailsTheCardThatHasIt) {
  // CUDA's first GPU is then NVML's second.
  environment["CUDA_VISIBLE_DEVICES"] = "1,0";
  const std::vector<std::array<std::string, 3>> faults{{"uncorrected", "ecc_uncorrected", "2 new"},
                                                       {"xid", "xid_events", "Xid 48"},
                                                       {"remap-pending", "remapped_rows", "pending"},
                                                       {"remap-failed", "remapped_rows", "failed"},
                                                       {"slowdown", "hardware_slowdown", "hardware slowdown"},
                                                       {"hot", "hardware_slowdown", "thermal"},
                                                       {"brake", "hardware_slowdown", "power brake"},
                                                       {"slow-link", "pcie_generation", "4 under load"},
                                                       {"narrow", "pcie_width", "8 under load"},
                                                       {"nvlink", "nvlink_errors", "9 new on link 3"},
                                                       {"nvlink-field", "nvlink_errors", "2 new on link 1"},
                                                       {"nvlink-down", "nvlink_errors", "link 2 went down"},
                                                       {"lost", "xid_events", "GPU is lost"}};
  for (const auto& [fault, metric, words] : faults) {
    SCOPED_TRACE(fault);
    environment["STAND_IN_NVML_FAULT"] = fault;
    const BenchResult result = bench(kHealth);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.at("gpu." + metric, kFirst).detail, AllOf(HasSubstr(kFirstUuid), HasSubstr(words)));
    for (const Measurement& other : result.measurements) {
      const bool spared = other.part != kFirst || (other.metric != "gpu." + metric && fault != "lost");
      EXPECT_TRUE(!spared || other.outcome == Outcome::ok) << other.metric;
    }
  }
}

TEST_F(GpuNode, LesserSignsAreRecordedAndPass) {
  install(1, 1);
  const auto passing = [&](const std::string& fault, const std::string& metric) {
    environment["STAND_IN_NVML_FAULT"] = fault;
    const BenchResult result = bench(kHealth);
    EXPECT_EQ(result.status, 0) << fault;
    return result.at(metric, kFirst);
  };
  EXPECT_EQ(passing("corrected", "gpu.ecc_corrected").value, 2);
  EXPECT_EQ(passing("replays", "gpu.pcie_replays").value, 3);
  EXPECT_THAT(passing("warm", "gpu.thermal_slowdown").detail, HasSubstr("software thermal slowdown in 100"));
  EXPECT_THAT(passing("slow-slot", "gpu.pcie_generation").detail, HasSubstr("the slot holds back"));
  EXPECT_EQ(passing("no-nvlink", "gpu.nvlink_errors").outcome, Outcome::not_applicable);
}

TEST_F(GpuNode, WhatNvmlCannotSayNeverPasses) {
  install(1, 1);
  for (const std::string fault : {"unsupported", "nvlink-unsupported"}) {
    environment["STAND_IN_NVML_FAULT"] = fault;
    const BenchResult result = bench(kHealth);
    EXPECT_EQ(result.status, 3) << fault;
    EXPECT_EQ(result.at("gpu.ecc_uncorrected", kFirst).outcome,
              fault == "unsupported" ? Outcome::not_run : Outcome::ok);
  }
  environment["LD_LIBRARY_PATH"] = folder.write("libnvidia-ml.so.1", "no library").parent_path();
  const BenchResult result = bench(kHealth);
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.at("gpu.celsius", kFirst).detail, HasSubstr("libnvidia-ml.so.1"));
}

TEST_F(GpuNode, TheCountersAreReadAfterAHang) {
  environment.insert({{"EMULATED_GPU_FAULT", "0:hang"}, {"STAND_IN_NVML_FAULT", "xid"}});
  const BenchResult result = bench(kHealth);
  EXPECT_EQ(result.outcomes("gpu.load_time"), (Words{kFirst + " timeout", kSecond + " ok"}));
  EXPECT_EQ(result.outcomes("gpu.xid_events"), (Words{kFirst + " error", kSecond + " ok"}));
  EXPECT_EQ(result.outcomes("gpu.pcie_width"), (Words{kFirst + " not_run", kSecond + " ok"}));
}

}  // namespace
}  // namespace shakedown
