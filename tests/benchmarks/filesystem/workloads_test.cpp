// One node. Faults between nodes are in nodes_test.cpp.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/quota.h>

#include <cstring>

#include "tests/benchmarks/file_size_limit.hpp"
#include "tests/benchmarks/filesystem/mounted.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/scratch_folder.hpp"

namespace {
std::optional<dqblk> quota;
std::optional<int> group_with_quota;  // or else everyone has it
}  // namespace

// Stands in for the C library's, to play a filesystem with quotas.
extern "C" int quotactl(int cmd, const char* /*special*/, int id, caddr_t addr) noexcept {
  if (group_with_quota && ((cmd & SUBCMDMASK) != GRPQUOTA || id != *group_with_quota)) return -1;
  if (quota) std::memcpy(addr, &*quota, sizeof(dqblk));
  return quota ? 0 : -1;
}

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class Filesystem : public testing::Test {
 protected:
  Filesystem() { fs::create_directory(point); }

  // Whatever happened, the folder holds what it held.
  void TearDown() override {
    quota.reset();
    group_with_quota.reset();
    unsetenv("SHAKEDOWN_RUN_NODES");
    EXPECT_TRUE(is_tidy());
    EXPECT_EQ(read_file(bystander), "keep");
  }
  bool is_tidy() const { return std::distance(fs::directory_iterator(folder), {}) == 1; }

  Facts with_defaults(Facts given) const {
    given.insert({{"path", folder / ""}, {"seconds", "0.01"}});
    return given;
  }
  std::vector<Measurement> run(const Facts& given) const { return measure(benchmark, with_defaults(given)); }
  std::string refused(const Facts& given) const { return refusal(benchmark, with_defaults(given)); }

  // "outcome cause: detail" of the last figure.
  std::string finding(const Facts& given) const {
    Measurement last = run(given).back();
    return fmt::format("{} {}: {}", to_string(last.outcome), last.provenance[kCause], last.detail);
  }
  std::string finding_with(const std::string& fault, Facts given = {}) const {
    const Mounted mounted(point, folder, fault);
    given.insert({{"path", point}, {"size", "64 KiB"}});
    return finding(given);
  }

  const Benchmark& benchmark = find_benchmark("filesystem");
  ScratchFolder scratch;
  fs::path bystander = scratch.write("it's a folder/data.0", "keep");
  fs::path folder = bystander.parent_path();
  fs::path point = scratch.path() / "mount point";
};

class FaultyFilesystem : public Filesystem {
 protected:
  void SetUp() override {
    if (!enter_own_namespace()) GTEST_SKIP() << kCannotMount;
  }
};

TEST_F(Filesystem, WritesAndReadsBack) {
  // More than one block, and not a whole number of them.
  const auto measurements = run({{"size", "5000000"}});
  ASSERT_EQ(measurements.size(), 2U);
  for (const Measurement& measurement : measurements) {
    EXPECT_EQ(measurement.outcome, Outcome::ok) << measurement.detail;
    EXPECT_EQ(measurement.part, folder);
    EXPECT_EQ(measurement.parameters, (Facts{{"file_bytes", "4997120"}}));
    EXPECT_GE(measurement.samples.size(), 3U);
    EXPECT_THAT(measurement.provenance.at("page_cache"), testing::AnyOf("bypassed", "evicted", "in memory"));
  }
}

TEST_F(Filesystem, BadInputIsRefused) {
  EXPECT_THAT(refusal(benchmark), HasSubstr("path must be given"));
  EXPECT_THAT(refused({{"path", folder / "absent"}}), HasSubstr("absent does not exist"));
  EXPECT_THAT(refused({{"path", bystander}}), HasSubstr("is not a directory"));
  EXPECT_THAT(refused({{"workload", "metadata"}, {"size", "1 MiB"}}),
              HasSubstr("size: the metadata workload has no use"));
  EXPECT_THAT(refused({{"workload", "metadata"}, {"files", "1e11"}}), HasSubstr("are too many"));
  EXPECT_THAT(refused({{"workload", "interleaved"}, {"direct", "true"}}), HasSubstr("47008 bytes is not a multiple"));
  EXPECT_THAT(refused({{"workload", "consistency"}}), HasSubstr("mpirun -n 2"));
  EXPECT_THAT(refused({{"block", "1001"}}), HasSubstr("multiple of 8"));
}

TEST_F(Filesystem, AnUnwritablePathIsBadInputButNotInAJob) {
  fs::permissions(point, fs::perms::owner_read | fs::perms::owner_exec);
  const Arguments arguments(benchmark.parameters, {{"path", point}});
  const uid_t user = geteuid();
  if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "root may write anywhere";
  EXPECT_THROW(benchmark.check(arguments, {}), InputError);
  EXPECT_NO_THROW(benchmark.check(arguments, {.caller = Caller::job}));
  ASSERT_EQ(seteuid(user), 0);
}

TEST_F(Filesystem, AllRanksShareATenthOfTheFreeSpace) {
  const std::string size = std::to_string(fs::space(folder).available / 400);
  const Arguments arguments(benchmark.parameters, {{"path", folder}, {"size", size}});
  EXPECT_NO_THROW(check_arguments(benchmark, arguments, Resources{.ranks = 1, .memory_budget = UINT64_MAX}));
  EXPECT_THROW(check_arguments(benchmark, arguments, Resources{.ranks = 50, .memory_budget = UINT64_MAX}), InputError);
}

TEST_F(Filesystem, ATenthOfTheQuotaIsTheMost) {
  quota = dqblk{.dqb_bhardlimit = 9000, .dqb_bsoftlimit = 1000, .dqb_curspace = 200 << 10};
  // Of 80 KiB. A smaller file gives another figure, which is not to be compared with the usual one.
  EXPECT_EQ(run({}).at(0).parameters, (Facts{{"file_bytes", "65536"}}));
  EXPECT_DOUBLE_EQ(run({{"workload", "fitness"}}).back().value, 0.2);
  quota = dqblk{.dqb_bhardlimit = 1000, .dqb_curspace = 2000 << 10};
  EXPECT_THAT(finding({}), AllOf(HasSubstr("error quota"), HasSubstr("(errno 122)")));
  quota = dqblk{.dqb_ihardlimit = 100, .dqb_curinodes = 81};
  EXPECT_THAT(finding({}), HasSubstr("not_run unknown: each rank needs"));
}

TEST_F(Filesystem, TheGroupThatPaysIsThatOfASetgidDirectory) {
  if (chown(folder.c_str(), -1, 1234) != 0) GTEST_SKIP() << "only root may give a folder to any group";
  fs::permissions(folder, fs::perms::set_gid, fs::perm_options::add);
  quota = dqblk{.dqb_bhardlimit = 1, .dqb_curspace = 1 << 10};
  group_with_quota = getegid();
  EXPECT_EQ(finding({{"workload", "fitness"}}), "ok : ");
  group_with_quota = 1234;
  EXPECT_THAT(finding({{"workload", "fitness"}}), HasSubstr("error quota"));
}

TEST_F(Filesystem, AFileSizeLimitIsAnError) {
  const FileSizeLimit limit(1 << 20);
  EXPECT_THAT(finding({{"size", "2 MiB"}}), HasSubstr("(errno 27)"));
}

TEST_F(Filesystem, StripesAreSetOnItsOwnDirectory) {
  const fs::path lfs = scratch.write("bin/lfs", "#!/bin/sh\necho \"$@\" >\"$0.log\"; echo no >&2; [ $3 = -1 ]\n");
  fs::permissions(lfs, fs::perms::owner_all);
  setenv("PATH", fmt::format("{}:{}", lfs.parent_path().string(), std::getenv("PATH")).c_str(), 1);
  EXPECT_EQ(
      run({{"size", "4096"}, {"stripe-count", "-1"}, {"stripe-size", "1 MiB"}}).at(0).parameters.at("stripe_count"),
      "-1");
  EXPECT_THAT(read_file(lfs.string() + ".log"),
              HasSubstr("setstripe -c -1 -S 1048576 " + (folder / "shakedown-").string()));
  EXPECT_THAT(finding({{"stripe-count", "2"}}), AllOf(HasSubstr("not_run"), HasSubstr("lfs exited with status 1: no")));
}

TEST_F(Filesystem, StormsAreHazards) {
  const auto hazards = [&](const char* workload) {
    return benchmark.hazards(Arguments(benchmark.parameters, with_defaults({{"workload", workload}})));
  };
  EXPECT_THAT(hazards("shared-directory"), testing::ElementsAre(HasSubstr("metadata storm")));
  EXPECT_TRUE(hazards("sequential").empty());
}

TEST_F(Filesystem, SignalsLeaveNothing) {
  for (const int number : {SIGTERM, SIGHUP, SIGUSR1, SIGKILL}) {
    Process bench({{"env", "--default-signal", SHAKEDOWN_PROGRAM, "bench", "filesystem", "--path", folder, "--workload",
                    "metadata", "--files", "100", "--seconds", "1h"}});
    ASSERT_TRUE(eventually([&] { return !is_tidy(); }));
    kill(-bench.id(), number);
    EXPECT_EQ(bench.wait_for(Seconds(60)).value_or(Ending()).signal, number);
    EXPECT_TRUE(eventually([&] { return is_tidy(); })) << number;
  }
}

TEST_F(FaultyFilesystem, EachKindOfBadDataIsNamedWithItsPlace) {
  EXPECT_EQ(finding_with("none", {{"workload", "integrity"}}), "ok : ");
  for (const char* workload : {"sequential", "shared", "interleaved", "random", "broadcast", "integrity", "stress"})
    EXPECT_THAT(finding_with("flip-write", {{"workload", workload}}),
                testing::MatchesRegex("wrong_answer flipped_bits: at offset 9192 of .*/data.[01], 1 bit is flipped; "
                                      "written by rank 0 on .*, read by rank 0 on .*"))
        << workload;
  EXPECT_THAT(finding_with("flip-read"), HasSubstr("wrong_answer flipped_bits"));
  EXPECT_THAT(finding_with("lose-write"), AllOf(HasSubstr("wrong_answer zeros"), HasSubstr("4096 bytes")));
  EXPECT_THAT(finding_with("misplace"),
              AllOf(HasSubstr("misplaced_block"), HasSubstr("block at offset 4096 of data.0")));
  EXPECT_THAT(finding_with("shorten"), AllOf(HasSubstr("wrong_answer short_file"), HasSubstr("holds 4096 bytes")));
  for (const char* workload : {"sequential", "shared", "interleaved", "random", "broadcast"})
    EXPECT_THAT(finding_with("lengthen", {{"workload", workload}, {"stonewall", "60"}}),
                HasSubstr("wrong_answer long_file"))
        << workload;
  for (const char* fault : {"lose-overwrite", "stale-read=1000"})
    EXPECT_THAT(finding_with(fault, {{"workload", "integrity"}}),
                AllOf(HasSubstr("wrong_answer stale_data"), HasSubstr("version 1 of the block, not version 2")));
}

TEST_F(FaultyFilesystem, AFailedCallIsAFindingWithItsErrno) {
  EXPECT_THAT(finding_with("sync-error=5"), AllOf(HasSubstr("error sync_failed"), HasSubstr("(errno 5)")));
  for (const auto& [error, cause] :
       {std::pair{EIO, "io_error"}, {ENOSPC, "no_space"}, {EDQUOT, "quota"}, {EROFS, "read_only"}})
    EXPECT_THAT(
        finding_with(fmt::format("write-error={}", error)),
        AllOf(HasSubstr(fmt::format("error {}: cannot write", cause)), HasSubstr(fmt::format("(errno {})", error))));
}

TEST_F(FaultyFilesystem, TheSyncIsTimedAndAStallIsNamed) {
  {
    const Mounted mounted(point, folder, "stall=0.2");
    EXPECT_LE(run({{"path", point}, {"size", "64 KiB"}}).at(0).samples.at(1).value, 65536 / 0.2);
  }
  // The second cycle comes in the second attempt at the latest.
  const Mounted mounted(point, folder, "stall=0.3");
  const Facts given{{"path", point}, {"size", "64 KiB"}, {"workload", "stress"}, {"max-wait", "0.25"}};
  EXPECT_THAT(finding(given) + finding(given), HasSubstr("error stall: a call on " + point.string()));
}

TEST_F(FaultyFilesystem, TheStonewallEndsASlowWrite) {
  const Mounted mounted(point, folder, "slow=4e6");
  const Measurement write = run({{"path", point}, {"workload", "random"}, {"size", "64 MiB"}}).at(0);
  EXPECT_EQ(write.outcome, Outcome::ok) << write.detail;
  EXPECT_LE(write.value, 4e6);
  EXPECT_LE(std::stoi(write.provenance.at("file_bytes")), 11 * 4096);
}

// The worker is then beyond SIGKILL. It must hold up neither the program nor whoever reads its output to the end.
TEST_F(FaultyFilesystem, AHungMountIsATimeOut) {
  for (const auto& [fault, doing] : {std::pair{"hang", "writing"}, std::pair{"dead", "looking it up"}}) {
    const Mounted mounted(point, folder, fault);
    const Completed done = run_process(
        {{"bash", "-c", "set -o pipefail; \"$@\" 2>&1 | cat", "-", SHAKEDOWN_PROGRAM, "bench", "filesystem", "--path",
          point, "--size", "4096", "--patience", fault == std::string("hang") ? "2" : "0.2", "--json"}},
        Seconds(100));
    EXPECT_EQ(done.ending.describe(), "exited with status 1");
    EXPECT_THAT(done.output, AllOf(HasSubstr("\"timeout\""), HasSubstr("hung_mount"),
                                   HasSubstr(point.string() + " gave no answer"), HasSubstr(doing)));
  }
  for (const auto& entry : std::vector<fs::path>(fs::directory_iterator(folder), {}))
    if (entry != bystander) fs::remove_all(entry);
}

TEST_F(FaultyFilesystem, NothingIsWrittenPast95PercentOfTheSpace) {
  const Mounted mounted(point, "size=4000k");
  const auto fill = [&](off_t pages) {
    return posix_fallocate(Descriptor(point / "ballast", O_WRONLY | O_CREAT).get(), 0, pages * 4096);
  };
  ASSERT_EQ(fill(500), 0);
  EXPECT_EQ(run({{"path", point}}).at(0).provenance.at("file_bytes"), std::to_string(32 * 4096));
  ASSERT_EQ(fill(943), 0);
  EXPECT_EQ(run({{"path", point}}).at(0).provenance.at("file_bytes"), std::to_string(2 * 4096));
  EXPECT_THAT(refused({{"path", point}, {"size", "16 KiB"}}), HasSubstr("too much"));
  ASSERT_EQ(fill(960), 0);
  EXPECT_THAT(finding({{"path", point}, {"workload", "fitness"}}),
              AllOf(HasSubstr("error no_space"), HasSubstr("96.0%")));
  EXPECT_EQ(run({{"path", point}, {"shared", "true"}}).back().metric, "filesystem.fault");
  ASSERT_EQ(fill(1000), 0);
  EXPECT_THAT(finding({{"path", point}, {"size", "16 KiB"}}),
              AllOf(HasSubstr("error no_space"), HasSubstr("(errno 28)")));
  EXPECT_EQ(std::distance(fs::directory_iterator(point), {}), 1);
}

TEST_F(FaultyFilesystem, NorOfTheInodes) {
  const Mounted mounted(point, "nr_inodes=201");
  const Facts given{{"path", point}, {"workload", "metadata"}};
  EXPECT_EQ(run(given).at(0).provenance.at("files_each"), "17");  // and two directories and a mark
  for (int count = 0; count < 200; ++count) fs::create_directory(point / std::to_string(count));
  EXPECT_THAT(finding(given), AllOf(HasSubstr("error no_inodes"), HasSubstr("(errno 28)")));
}

TEST_F(FaultyFilesystem, TheJobsOfARunShareTheBudgetUnlessTheFilesystemIsLocal) {
  setenv("SHAKEDOWN_RUN_NODES", "50", 1);
  const Mounted disk(folder, "size=64m");
  const auto bytes_on = [&](const fs::path& path) { return run({{"path", path}}).at(0).provenance.at("file_bytes"); };
  EXPECT_EQ(bytes_on(folder), std::to_string(4 << 20));
  const Mounted client(point, folder, "none");
  EXPECT_EQ(bytes_on(point), std::to_string(128 << 10));
  EXPECT_THAT(refused({{"path", point}, {"size", "1 MiB"}}), HasSubstr("too much"));
}

TEST_F(FaultyFilesystem, ALocalDiskDoesNotPassForSharedInAJobOfOneNode) {
  setenv("SHAKEDOWN_RUN_NODES", "2", 1);
  const Mounted disk(point, "size=64m");
  EXPECT_THAT(finding({{"path", point}, {"shared", "true"}}), AllOf(HasSubstr("not_run"), HasSubstr("tmpfs mount")));
}

TEST_F(FaultyFilesystem, AFullNetworkFilesystemIsNoNodesFaultEvenThroughALink) {
  const fs::path link = scratch.path() / "link";
  fs::create_directory_symlink(point.filename(), link);
  const Mounted disk(folder, "size=40k");
  ASSERT_EQ(posix_fallocate(Descriptor(folder / "ballast", O_WRONLY | O_CREAT).get(), 0, 40 << 10), 0);
  const Mounted client(point, folder, "none", kNetworked);
  EXPECT_EQ(run({{"path", link}}).back().metric, "filesystem.fault");
}

TEST_F(FaultyFilesystem, OddCountsOfInodesAreNoFault) { EXPECT_EQ(finding_with("odd-counts"), "ok : "); }

TEST_F(FaultyFilesystem, SpaceThatComesBackLateIsWaitedFor) {
  EXPECT_EQ(finding_with("late-free=2", {{"size", "40 KiB"}, {"seconds", "1.2"}}), "ok : ");
  EXPECT_THAT(finding_with("late-free=1000", {{"size", "40 KiB"}, {"seconds", "100"}, {"max-wait", "0.1"}}),
              AllOf(HasSubstr("not_run"), HasSubstr("another round would take")));
}

TEST_F(FaultyFilesystem, TheLackOfDirectIoIsNoFault) {
  const Mounted mounted(point, "", 0, "ramfs");
  EXPECT_THAT(finding({{"path", point}, {"size", "64 KiB"}, {"direct", "true"}}),
              AllOf(HasSubstr("not_run"), HasSubstr("has no direct I/O")));
}

TEST_F(FaultyFilesystem, TheMountMustBeAsDeclared) {
  const auto fitness = [&](Facts given) {
    given.insert({{"path", point}, {"workload", "fitness"}});
    return finding(given);
  };
  EXPECT_THAT(fitness({{"path", point / "absent"}, {"type", "nfs"}}), HasSubstr("error not_mounted"));
  {
    const Mounted mounted(point, "size=1m", MS_NOEXEC);
    EXPECT_EQ(fitness({{"type", "tmpfs"}, {"options", "rw, noexec"}}), "ok : ");
    EXPECT_THAT(fitness({{"type", "lustre"}}), AllOf(HasSubstr("error wrong_type"), HasSubstr("the tmpfs mount")));
    EXPECT_THAT(fitness({{"options", "noexec,flock"}}),
                AllOf(HasSubstr("error wrong_options"), HasSubstr("lack flock")));
  }
  const Mounted mounted(point, "size=1m", MS_RDONLY);
  EXPECT_THAT(fitness({}), AllOf(HasSubstr("error read_only"), HasSubstr("(errno 30)")));
}

}  // namespace
}  // namespace shakedown
