#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/quota.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zlib.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <set>
#include <thread>

#include "benchmarks/filesystem/scratch_file.hpp"
#include "benchmarks/payload.hpp"
#include "platform/files.hpp"
#include "tests/benchmarks/file_size_limit.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/scratch_folder.hpp"

namespace {
std::function<int(int)> faulty_sync;
std::optional<dqblk> quota;
}  // namespace

// Stands in for the C library's, so that a test can play a faulty filesystem.
extern "C" int fsync(int fd) { return faulty_sync ? faulty_sync(fd) : static_cast<int>(syscall(SYS_fsync, fd)); }

// Likewise, for a filesystem with quotas.
extern "C" int quotactl(int /*cmd*/, const char* /*special*/, int /*id*/, caddr_t addr) noexcept {
  if (quota) std::memcpy(addr, &*quota, sizeof(dqblk));
  return quota ? 0 : -1;
}

namespace shakedown {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

RC_GTEST_PROP(Payload, FindsAnyFlippedBitFromAnyOffset, (std::uint64_t seed)) {
  std::vector<std::byte> bytes(*rc::gen::inRange<std::size_t>(1, 20000));
  const Payload payload(seed);
  payload.fill(bytes);
  const std::size_t place = *rc::gen::inRange<std::size_t>(0, bytes.size());
  const std::size_t start = *rc::gen::inRange<std::size_t>(0, place + 1) / 8 * 8;
  RC_ASSERT(!payload.first_difference(std::span(bytes).subspan(start), start).has_value());
  bytes[place] ^= std::byte{1} << *rc::gen::inRange(0, 8);
  RC_ASSERT(payload.first_difference(std::span(bytes).subspan(start), start).value_or(SIZE_MAX) == place);
}

TEST(Payload, NeitherCompressesNorRepeats) {
  std::vector<std::uint64_t> words(1 << 16);
  const auto bytes = std::as_writable_bytes(std::span(words));
  Payload(0).fill(bytes.first(bytes.size() / 2));
  Payload(1).fill(bytes.last(bytes.size() / 2));
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), words.size());
  uLongf length = compressBound(bytes.size());
  std::vector<Bytef> packed(length);
  ASSERT_EQ(compress(packed.data(), &length, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), Z_OK);
  EXPECT_GE(length, bytes.size());
}

class Filesystem : public testing::Test {
 protected:
  // Whatever happened, the folder holds what it held.
  void TearDown() override {
    faulty_sync = nullptr;
    quota.reset();
    EXPECT_EQ(std::vector<fs::path>(fs::directory_iterator(folder.path()), {}), std::vector{bystander});
    EXPECT_EQ(read_file(bystander), "keep");
  }

  // More than one block, and not a whole number of them.
  std::vector<Measurement> run() const {
    return measure(benchmark, {{"path", folder.path() / ""}, {"size", "5000000"}, {"seconds", "0.01"}});
  }

  void expect_both(Outcome outcome, const std::string& detail) const {
    const auto measurements = run();
    ASSERT_EQ(measurements.size(), 2U);
    for (const Measurement& measurement : measurements) {
      EXPECT_EQ(measurement.outcome, outcome);
      EXPECT_THAT(measurement.detail, HasSubstr(detail));
    }
  }

  const Benchmark& benchmark = find_benchmark("filesystem");
  ScratchFolder folder;
  fs::path bystander = folder.write("data", "keep");
};

TEST_F(Filesystem, WritesAndReadsBack) {
  const auto measurements = run();
  ASSERT_EQ(measurements.size(), 2U);
  for (const Measurement& measurement : measurements) {
    EXPECT_EQ(measurement.outcome, Outcome::ok) << measurement.detail;
    EXPECT_EQ(measurement.part, folder.path());
    EXPECT_GT(measurement.value, 0);
    EXPECT_THAT(measurement.provenance.at("page_cache"), testing::AnyOf("bypassed", "evicted", "in memory"));
  }
}

TEST_F(Filesystem, TheSyncIsInsideTheTiming) {
  faulty_sync = [](int) { return usleep(100'000); };
  EXPECT_LE(run().at(0).value, 5e6 / 0.1);
}

TEST_F(Filesystem, CorruptDataIsAWrongAnswer) {
  faulty_sync = [](int file) { return pwrite(file, "corrupted", 9, 4'500'000) == 9 ? 0 : -1; };
  expect_both(Outcome::wrong_answer, "byte 450000");
}

TEST_F(Filesystem, EveryFileIsReadBack) {
  faulty_sync = [files = 0](int file) mutable { return ++files == 2 ? ftruncate(file, 4096) : 0; };
  expect_both(Outcome::wrong_answer, "holds 4096 bytes");
}

TEST_F(Filesystem, AShortFileIsAWrongAnswer) {
  faulty_sync = [](int file) { return ftruncate(file, 4096); };
  expect_both(Outcome::wrong_answer, "holds 4096 bytes");
}

TEST_F(Filesystem, AFailedSyncIsAnError) {
  faulty_sync = [](int) {
    errno = EIO;
    return -1;
  };
  expect_both(Outcome::error, "(errno 5)");
}

TEST_F(Filesystem, AFileSizeLimitIsAnError) {
  const FileSizeLimit limit(1 << 20);
  expect_both(Outcome::error, "(errno 27)");
}

TEST_F(Filesystem, BadInputIsRefused) {
  EXPECT_THAT(refusal(benchmark), HasSubstr("path must be given"));
  EXPECT_THAT(refusal(benchmark, {{"path", folder.path() / "absent"}}), HasSubstr("absent does not exist"));
  EXPECT_THAT(refusal(benchmark, {{"path", bystander}}), HasSubstr("is not a directory"));
}

TEST_F(Filesystem, AnUnwritablePathIsBadInputButNotInAJob) {
  const ScratchFolder closed;
  fs::permissions(closed.path(), fs::perms::owner_read | fs::perms::owner_exec);
  const Arguments arguments(benchmark.parameters, {{"path", closed.path()}});
  const uid_t user = geteuid();
  if (user == 0 && seteuid(65534) != 0) GTEST_SKIP() << "root may write anywhere";
  EXPECT_THROW(benchmark.check(arguments, {}), InputError);
  EXPECT_NO_THROW(benchmark.check(arguments, {.caller = Caller::job}));
  ASSERT_EQ(seteuid(user), 0);
}

TEST_F(Filesystem, ATenthOfTheQuotaIsTheMost) {
  const Facts given{{"path", folder.path()}, {"seconds", "0.01"}};
  quota = dqblk{.dqb_bhardlimit = 9000, .dqb_bsoftlimit = 1000, .dqb_curspace = 200 << 10};
  EXPECT_EQ(measure(benchmark, given).at(0).provenance.at("file_bytes"), "81920");
  quota = dqblk{.dqb_bhardlimit = 1000, .dqb_curspace = 2000 << 10};
  EXPECT_THAT(refusal(benchmark, given), HasSubstr("used up"));
  quota = dqblk{.dqb_ihardlimit = 100, .dqb_curinodes = 81};
  EXPECT_THAT(refusal(benchmark, given), HasSubstr("19 inodes left"));
}

TEST_F(Filesystem, AllRanksShareATenthOfTheFreeSpace) {
  const std::string size = std::to_string(fs::space(folder.path()).available / 40);
  const Arguments arguments(benchmark.parameters, {{"path", folder.path()}, {"size", size}});
  EXPECT_NO_THROW(check_arguments(benchmark, arguments, Resources{.ranks = 1, .memory_budget = UINT64_MAX}));
  EXPECT_THROW(check_arguments(benchmark, arguments, Resources{.ranks = 16, .memory_budget = UINT64_MAX}), InputError);
}

TEST_F(Filesystem, SignalsLeaveNothing) {
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    const auto interrupted = [&] {
      std::signal(number, SIG_DFL);
      const ScratchFile scratch(folder.path());
      write_whole(scratch.path(), "half done");
      std::thread([&] { raise(number); }).join();
      pause();
    };
    EXPECT_EXIT(interrupted(), testing::KilledBySignal(number), "");
  }
}

}  // namespace
}  // namespace shakedown
