#include "benchmarks/inventory.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "acceptance/inventory/judge.hpp"
#include "acceptance/judge.hpp"
#include "platform/process.hpp"
#include "store/inventory_facts.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

// The inventory of a sysfs tree, as a job's agent would take it.
Facts recorded(int serial, const Words& faults = {}) {
  const ScratchFolder root;
  Words words{SHAKEDOWN_PYTHON, SHAKEDOWN_RECORDED_NODE, root.path()};
  words.insert(words.end(), faults.begin(), faults.end());
  words.insert(words.end(), {"--serial", std::to_string(serial)});
  EXPECT_TRUE(run_process({words}, std::chrono::minutes(2)).ending.succeeded());
  setenv("HWLOC_FSROOT", root.path().c_str(), 1);
  Facts facts = node_inventory(Topology::synthetic(""));
  unsetenv("HWLOC_FSROOT");
  return facts;
}

// Of the nodes n1, n2...
Run run_of(const std::vector<Facts>& inventories) {
  Run run;
  for (const Facts& facts : inventories) {
    run.nodes.push_back(fmt::format("n{}", run.nodes.size() + 1));
    run.inventory[run.nodes.back()] = facts;
  }
  return run;
}

std::vector<Blame> blames_of(const Run& run) { return judge_inventory(run, {&run.nodes, 1}); }

// "n3 fail missing_dimm numa1"
Words summary(const Run& run) {
  Words lines;
  for (const auto& [node, finding] : blames_of(run))
    lines.push_back(fmt::format("{} {} {} {}", node, to_string(finding.verdict), finding.cause, finding.part));
  return lines;
}

TEST(RecordedTrees, NeitherAnOlderInventoryNorALimitThatFollowsTheMemoryIsADifference) {
  const Facts old{{"cpu.cores", "4"}, {"numa.domains", "2"}};
  EXPECT_THAT(summary(run_of({old, old, old, recorded(1)})), IsEmpty());
  const auto locked = [](const char* bytes) { return Facts{{"limit.locked_bytes", bytes}}; };
  EXPECT_THAT(summary(run_of({locked("8000000000"), locked("8000000000"), locked("8000004096")})), IsEmpty());
  EXPECT_THAT(summary(run_of({locked("8000000000"), locked("8000000000"), locked("65536")})), testing::SizeIs(1));
}

TEST(RecordedTrees, EachFaultGetsItsFindingAndNoOther) {
  const Facts first = recorded(1);
  const Facts second = recorded(2, {"renumbered"});
  const Facts third = recorded(3);
  EXPECT_THAT(summary(run_of({first, second, third})), IsEmpty());
  struct Case {
    Words faults;
    std::string finding;
    std::string words;
  };
  for (const auto& [faults, finding, words] : std::vector<Case>{
           {{"missing_dimm"}, "fail missing_dimm numa1", "mc1/dimm5 (DIMM_B5) has nothing for 32 GiB"},
           {{"missing_gpu"}, "fail missing_gpu 0000:15:00.0", "gpu.count is 3, where 3 like nodes have 4"},
           {{"narrow_link"}, "fail narrow_link 0000:81:00.0", "lanes is 8"},
           {{"narrow_switch"}, "fail narrow_link 0000:17:00.0", "gpu.0000:15:00.0.lanes is 8"},
           {{"wrong_governor"}, "fail wrong_governor ", "is performance,powersave"},
           {{"no_driver"}, "fail no_driver 0000:81:00.0", "is none"},
           {{"no_smt"}, "fail inventory_differs ", "cpu.smt is off"},
           {{"old_bios"}, "fail inventory_differs ", "bios.version is 2.9"},
           {{"no_edac"}, "incomplete unknown ", "memory.dimms"}}) {
    const shakedown::Run run = run_of({first, second, third, recorded(4, faults)});
    ASSERT_THAT(summary(run), ElementsAre("n4 " + finding)) << faults.front();
    EXPECT_THAT(blames_of(run).front().finding.message, HasSubstr(words));
  }
}

TEST(RecordedTrees, AMissingPartMakesNoClassOfItsOwn) {
  shakedown::Run run = run_of({recorded(1), recorded(2, {"missing_dimm", "missing_gpu"}), recorded(3)});
  for (const std::string& node : run.nodes)
    run.measurements.add({.node = node, .metric = "toy", .samples = {{0, 1}}, .value = 1, .outcome = Outcome::ok});
  const Judgement judgement = judge(run);
  EXPECT_EQ(judgement.classes.size(), 1);
  for (const NodeVerdict& node : judgement.nodes)
    EXPECT_EQ(node.verdict, node.name == "n2" ? Verdict::fail : Verdict::pass);
}

const Facts kUsual{
    {"cpu.model", "X"}, {"cpu.threads", "8"}, {"kernel", "6.1"}, {"memory.bytes", "270000000000"}, {"gpu.count", "4"}};

Facts with(Facts changes) {
  changes.insert(kUsual.begin(), kUsual.end());
  return changes;
}

TEST(Class, WithoutAMajorityNobodyIsBlamedAndNothingPasses) {
  const shakedown::Run run = run_of({kUsual, with({{"gpu.count", "3"}})});
  ASSERT_THAT(summary(run), ElementsAre("cluster incomplete class_divided "));
  EXPECT_THAT(blames_of(run).front().finding.message, HasSubstr("gpu.count is 3 on n2; 4 on n1"));
}

TEST(Class, TheOneWholeNodeIsNotFailedForWhatTheOthersLack) {
  const Facts less = with({{"memory.bytes", "236000000000"}});
  EXPECT_THAT(summary(run_of({less, less, kUsual})), ElementsAre("n3 incomplete extra_hardware "));
}

TEST(Class, NodesThatNeverRanHaveNoVote) {
  const Facts absent{{kClassFact, "cpu"}, {kDeclaredCoresFact, "8"}};
  EXPECT_THAT(summary(run_of({absent, absent, absent, kUsual, kUsual, with({{"kernel", "5.14"}})})),
              ElementsAre("n6 fail inventory_differs "));
}

TEST(Class, RunsFromBeforeTheCountOfGpusAreJudgedToo) {
  const Facts old{{"cpu.model", "X"}, {"gpu.on_bus", "1"}};
  EXPECT_THAT(summary(run_of({old, old, {{"cpu.model", "X"}}})), ElementsAre("n3 fail missing_gpu "));
}

TEST(Declared, AUniformShortfallIsFoundAndNoFaultTwice) {
  const Facts declared{{kDeclaredGpusFact, "4"}, {kDeclaredCoresFact, "4"}, {kDeclaredMemoryFact, "274877906944"}};
  Facts lacking = with(declared);
  lacking["gpu.count"] = "3";
  EXPECT_THAT(summary(run_of({with(declared)})), IsEmpty());
  EXPECT_THAT(summary(run_of({lacking, lacking})),
              ElementsAre("n1 fail fewer_than_declared ", "n2 fail fewer_than_declared "));
  shakedown::Run run = run_of({with(declared), with(declared), lacking});
  EXPECT_THAT(summary(run), ElementsAre("n3 fail missing_gpu "));
  run.measurements.add(
      {.node = "n3", .metric = "health.gpus", .provenance = {{kCause, "missing_gpu"}}, .outcome = Outcome::error});
  EXPECT_THAT(summary(run), IsEmpty());
}

TEST(Class, InAnyFleetJustTheNodesWithoutADimmAreBlamed) {
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 200; ++trial) {
    const double dimm = std::ldexp(0x1p33, static_cast<int>(chance() % 5));
    const auto slots = static_cast<double>(2 + chance() % 47);
    std::vector<Facts> fleet(3 + chance() % 30);
    Words expected;
    for (std::size_t node = 0; node < fleet.size(); ++node) {
      const bool lacks = chance() % 5 == 0 && 2 * (expected.size() + 1) < fleet.size();
      const double bytes =
          (slots - (lacks ? 1 : 0)) * dimm * 63 / 64 - 1e9 - static_cast<double>(chance() % 300'000'000);
      fleet[node] = with({{"memory.bytes", fmt::format("{:.0f}", bytes)},
                          {"board.serial", std::to_string(node)},
                          {"hostname", std::to_string(node)},
                          {"env.CUDA_VISIBLE_DEVICES", std::to_string(node % 2)}});
      if (lacks) expected.push_back(fmt::format("n{} fail missing_dimm ", node + 1));
      EXPECT_EQ(short_of_installed(bytes, slots * dimm), lacks) << slots << " of " << dimm;
    }
    EXPECT_THAT(summary(run_of(fleet)), testing::UnorderedElementsAreArray(expected));
  }
}

}  // namespace
}  // namespace shakedown
