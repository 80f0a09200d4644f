// Three ranks. Where they may mount, each is a node of its own, with its own client of one folder.

#include <gmock/gmock.h>

#include <set>

#include "tests/benchmarks/filesystem/mounted.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const Facts kConsistency{{"workload", "consistency"}};

class Ranks : public testing::Test {
 protected:
  Ranks() {
    world.yield_while_waiting();
    fs::create_directory(point);
  }

  void TearDown() override {
    EXPECT_TRUE(fs::is_empty(folder));
    world.barrier();
  }

  // On rank 0; the others get none.
  std::vector<Measurement> run(Facts given) const {
    given.insert({{"path", folder}, {"seconds", "0.01"}, {"workload", "sequential"}});
    if (const std::string& workload = given["workload"];
        workload == "metadata" || workload == "shared-directory" || workload == "small-files")
      given.emplace("files", "30");
    else if (workload != "consistency" && workload != "fitness")
      given.emplace("size", "100 KiB");
    return measure(benchmark, given, world);
  }

  // Every node gives all that it owes, verified.
  void expect_sound(const Facts& given, std::size_t nodes) const {
    std::map<std::string, std::set<std::string>> givers;
    for (const Measurement& one : run(given)) {
      EXPECT_EQ(one.outcome, Outcome::ok) << one.metric << ": " << one.detail;
      givers[one.metric].insert(one.node);
    }
    if (world.rank() != 0) return;
    Facts all = given;
    all.emplace("path", folder);
    for (const Metric& metric : owed_metrics(benchmark, Arguments(benchmark.parameters, all)))
      EXPECT_EQ(givers[metric.name].size(), nodes) << metric.name;
  }

  void expect_all_sound(const fs::path& path, std::size_t nodes) const {
    const auto choice = std::ranges::find(benchmark.parameters, "workload", &Parameter::name);
    for (const std::string& workload : choice->choices) expect_sound({{"path", path}, {"workload", workload}}, nodes);
  }

  Communicator world = Communicator::world();
  const Benchmark& benchmark = find_benchmark("filesystem");
  ScratchFolder own_folder;
  ScratchFolder own_scratch;
  fs::path folder = world.all_gather(own_folder.path().string())[0];
  fs::path point = world.all_gather((own_scratch.path() / "mount").string())[0];
};

class Nodes : public Ranks {
 protected:
  void SetUp() override {
    if (!world.all(enter_own_namespace())) GTEST_SKIP() << kCannotMount;
    const std::string name = fmt::format("n{}", world.rank() + 1);
    EXPECT_EQ(sethostname(name.data(), name.size()), 0);
  }

  // With the fault on the nodes named in `faulty`.
  std::vector<Measurement> run_with(const std::string& fault, const std::string& faulty, Facts given = {}) const {
    const bool here = faulty.find(node_name()) != std::string::npos;
    std::optional<Mounted> mounted;
    if (!here || fault != "unmounted") mounted.emplace(point, folder, here ? fault : "none");
    given.emplace("path", point);
    return run(given);
  }

  // `blamed` has "n2 cause" or "filesystem cause" for each finding, and "n1 ok" for a node whose figures all are.
  void expect_blame(const std::vector<Measurement>& measurements, const std::set<std::string>& blamed,
                    const std::string& detail = "") const {
    if (world.rank() != 0) return;
    std::set<std::string> found;
    for (Measurement one : measurements) {
      if (one.outcome == Outcome::not_run) continue;
      found.insert(fmt::format("{} {}", one.metric == "filesystem.fault" ? "filesystem" : one.node,
                               one.outcome == Outcome::ok ? "ok" : one.provenance[kCause]));
      if (one.outcome == Outcome::ok) continue;
      EXPECT_THAT(one.detail, HasSubstr(detail));
    }
    EXPECT_EQ(found, blamed);
  }
  void expect_only_n2(const std::string& fault, const std::string& cause, const Facts& given = {},
                      const std::string& detail = "") const {
    SCOPED_TRACE(fault);
    expect_blame(run_with(fault, "n2", given), {"n1 ok", "n2 " + cause, "n3 ok"}, detail);
  }
};

TEST_F(Ranks, EveryWorkloadRunsOnOneNode) {
  expect_all_sound(folder, 1);
  for (const char* workload : {"shared", "interleaved", "broadcast"})
    expect_sound({{"workload", workload}, {"api", "mpiio"}}, 1);
}

TEST_F(Nodes, EveryWorkloadRunsOnSoundClients) {
  const Mounted mounted(point, folder, "none");
  expect_all_sound(point, 3);
}

TEST_F(Nodes, ASlowClientStandsOutAndIsChargedToTheTotal) {
  // Only the slow client meets the stonewall, and it must catch up.
  std::map<std::string, Measurement> figures;
  for (const Measurement& one :
       run_with("slow=1e6", "n2", {{"block", "16 KiB"}, {"size", "64 KiB"}, {"stonewall", "0.02"}}))
    figures[one.node + " " + one.metric] = one;
  if (world.rank() != 0) return;
  EXPECT_LE(figures["n2 filesystem.write"].value, 1e6);
  EXPECT_LE(figures["n1 filesystem.write.total"].value, 3e6);
  EXPECT_GT(figures["n1 filesystem.write"].value, figures["n1 filesystem.write.total"].value / 3);
  EXPECT_EQ(figures["n1 filesystem.write"].provenance["file_bytes"],
            figures["n2 filesystem.write"].provenance["file_bytes"]);
  EXPECT_EQ(figures["n1 filesystem.read"].provenance["page_cache"], "another node");
}

TEST_F(Nodes, BadDataIsBlamedOnTheEndThatSpoiltIt) {
  expect_only_n2("flip-read", "flipped_bits", {}, "written by rank 2 on n3, read by rank 1 on n2");
  expect_only_n2("flip-write", "flipped_bits", {}, "written by rank 1 on n2, read by rank 0 on n1");
  expect_only_n2("lose-overwrite", "stale_data", {{"workload", "integrity"}});
  expect_only_n2("vanish", "vanished_file", {{"workload", "metadata"}, {"files", "60"}});
}

TEST_F(Nodes, WhatIsNoOneNodesIsTheFilesystems) {
  expect_blame(run_with("flip-write", "n1 n2 n3"), {"filesystem flipped_bits"}, "seen on n[1-3]");
  expect_blame(run_with("flip-once", "n2"), {"n1 ok", "n2 ok", "n3 ok", "filesystem flipped_bits"},
               "written by rank 1");
  expect_blame(run_with("write-error=28", "n2"), {"filesystem no_space"}, "(errno 28)");
}

TEST_F(Nodes, EachBreachOfConsistencyIsNamed) {
  Facts brief = kConsistency;
  brief["max-wait"] = "0.5";
  expect_only_n2("stale-read=1000", "stale_data", brief, "even after");
  expect_only_n2("stuck-lock", "stuck_lock", brief);
  expect_only_n2("broken-lock", "broken_lock", kConsistency);
  expect_only_n2("vanish", "vanished_file", kConsistency);
  expect_only_n2("broken-rename", "broken_rename", {{"workload", "consistency"}, {"seconds", "1.2"}});
}

TEST_F(Nodes, ALateFileIsTimed) {
  for (const Measurement& one : run_with("stale-read=0.3", "n2", kConsistency)) {
    EXPECT_EQ(one.outcome, Outcome::ok) << one.detail;
    if (one.node != "n2" || one.metric != "filesystem.consistency.delay") continue;
    EXPECT_GT(std::stod(one.provenance.at("longest_seconds")), 0.05);
  }
}

TEST_F(Nodes, AMissingMountIsNamedEvenOnTheFirstNode) {
  expect_blame(run_with("unmounted", "n1"), {"n1 not_shared", "n2 ok", "n3 ok"}, "does not show what other nodes make");
  EXPECT_TRUE(fs::is_empty(point));
}

TEST_F(Nodes, EachMayHaveItsOwnUnlessToldOtherwise) {
  const Mounted mounted(point, "size=64m");
  expect_sound({{"path", point}}, 3);
  expect_blame(run({{"path", point}, {"shared", "true"}}), {"n1 not_shared", "n2 not_shared", "n3 not_shared"});
  EXPECT_TRUE(fs::is_empty(point));
}

// As the temporary directories of diskless nodes are. One server holds them all.
TEST_F(Nodes, EachMayHaveItsOwnOnANetworkFilesystem) {
  const fs::path exported = own_scratch.path() / "export";
  fs::create_directory(exported);
  const Mounted disk(exported, "size=4m");
  const Mounted mounted(point, exported, "none", kNetworked);
  for (Measurement one : measure(benchmark, {{"path", point}, {"seconds", "0.01"}}, world)) {
    EXPECT_EQ(one.outcome, Outcome::ok) << one.detail;
    EXPECT_EQ(one.provenance["file_bytes"], std::to_string(128 << 10));
  }
  expect_blame(run({{"path", point}, {"shared", "true"}}), {"n1 not_shared", "n2 not_shared", "n3 not_shared"});
}

TEST_F(Nodes, NfssSillyRenamesAreNoFault) {
  if (world.rank() < 2) {
    EXPECT_EQ(sethostname("n1", 2), 0);
  }
  expect_blame(run_with("silly-rename", "n1", {{"workload", "consistency"}, {"seconds", "2"}}), {"n1 ok", "n3 ok"});
}

TEST_F(Nodes, ADeadServerIsNoNodesFaultEvenThroughALink) {
  const fs::path link = point.string() + "-link";
  if (world.rank() == 0) fs::create_directory_symlink(point.filename(), link);
  world.barrier();
  const Mounted mounted(point, folder, "dead", kNetworked);
  expect_blame(run({{"path", link}, {"patience", "1"}}), {"filesystem hung_mount"});
}

TEST_F(Nodes, AHungClientIsATimeOutAndTheOthersAreMeasured) {
  expect_only_n2("hang", "hung_mount", {{"patience", "2"}});
}

}  // namespace
}  // namespace shakedown
