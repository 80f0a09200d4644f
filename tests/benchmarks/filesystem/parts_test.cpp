#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>
#include <zlib.h>

#include <set>

#include "benchmarks/filesystem/blame.hpp"
#include "benchmarks/filesystem/part.hpp"
#include "benchmarks/payload.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown::storage {
namespace {

using std::filesystem::exists;
using testing::ElementsAre;
using testing::Key;

std::uint64_t below(std::uint64_t end) { return *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, end)); }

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

// Nodes with different instruction sets read one another's data. Single words take the path without vectors.
TEST(Payload, IsTheSameWordByWord) {
  std::array<std::uint64_t, 64> words{};
  Payload(7).fill(std::as_writable_bytes(std::span(words)));
  for (std::size_t index = 0; index < words.size(); ++index)
    EXPECT_FALSE(Payload(7).first_difference(std::as_bytes(std::span(words).subspan(index, 1)), 8 * index));
}

TEST(Stamp, NeitherCompressesNorRepeats) {
  std::vector<std::uint64_t> words(3 << 15);
  const auto bytes = std::as_writable_bytes(std::span(words));
  const std::size_t third = bytes.size() / 3;
  Stamp{99, 0, 0}.fill(bytes.first(third), 0);
  Stamp{99, 0, 1}.fill(bytes.subspan(third, third), 0);
  Stamp{99, 1, 0}.fill(bytes.last(third), 0);
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), words.size());
  uLongf length = compressBound(bytes.size());
  std::vector<Bytef> packed(length);
  ASSERT_EQ(compress(packed.data(), &length, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), Z_OK);
  EXPECT_GE(length, bytes.size());
}

RC_GTEST_PROP(Stamp, NamesEachKindOfDamageWhereverItLies, (std::uint64_t key)) {
  const Stamp stamp{key, below(1ULL << 39), 1 + below(1000)};
  const std::uint64_t offset = 8 * below(1ULL << 45);
  std::vector<std::byte> bytes(4096 + below(20000));
  const std::size_t cut = 8 * below(bytes.size() / 8);
  stamp.fill(std::span(bytes).first(cut), offset);
  stamp.fill(std::span(bytes).subspan(cut), offset + cut);
  RC_ASSERT(!stamp.examine(bytes, offset, bytes.size()).has_value());

  const std::uint64_t sector = (offset / 512 + 1 + below(6)) * 512;
  const auto damaged = [&](const std::function<void(std::span<std::byte>)>& harm) {
    std::vector<std::byte> copy = bytes;
    harm(std::span(copy).subspan(sector - offset, 512));
    return stamp.examine(copy, offset, copy.size()).value_or(Damage());
  };
  const std::uint64_t bit = below(4096);
  const Damage flip = damaged([&](auto place) { place[bit / 8] ^= std::byte{1} << bit % 8; });
  RC_ASSERT(flip.cause == "flipped_bits" && flip.offset == sector + bit / 8);
  RC_ASSERT(damaged([](auto place) { std::ranges::fill(place, std::byte{}); }).cause == "zeros");
  RC_ASSERT(damaged([&](auto place) { Stamp{key, stamp.file, stamp.version - 1}.fill(place, sector); }).cause ==
            "stale_data");
  RC_ASSERT(damaged([&](auto place) { Stamp{key, stamp.file + 1, 1}.fill(place, 1024); }).what ==
            "it holds the block at offset 1024 of " + data_name(stamp.file + 1));
  RC_ASSERT(damaged([&](auto place) { Payload(key).fill(place); }).cause == "corrupt_data");
  RC_ASSERT(stamp.examine(bytes, offset, bytes.size() + 1).value_or(Damage()).cause == "short_file");
}

RC_GTEST_PROP(Part, ShuffledTransfersCoverTheFileOnce, ()) {
  const Part part{.bytes = 1 + below(300000), .block = 512, .shuffled = true};
  std::set<std::uint64_t> offsets;
  std::uint64_t bytes = 0;
  for (std::uint64_t index = 0; index < part.transfers(); ++index) {
    const Extent extent = part.extent(index);
    RC_ASSERT(offsets.insert(extent.offset).second && extent.offset + extent.length <= part.bytes);
    bytes += extent.length;
  }
  RC_ASSERT(bytes == part.bytes);
}

TEST(Laps, QuantilesAreNeverFlattering) {
  Laps laps;
  for (int count = 1; count <= 1000; ++count) laps.add(std::chrono::microseconds(count));
  EXPECT_GE(laps.quantile(0.99), 990e-6);
  EXPECT_THAT(laps.quantile(0.5), testing::AllOf(testing::Ge(500e-6), testing::Le(1.07 * 500e-6)));
  EXPECT_DOUBLE_EQ(laps.longest(), 1e-3);
}

RC_GTEST_PROP(Budget, IsATenthAtMostAndNeverPasses95Percent, ()) {
  const Usage usage{static_cast<double>(below(1ULL << 40)), static_cast<double>(below(1ULL << 37))};
  const int ranks = 1 + static_cast<int>(below(5000));
  const auto all = static_cast<double>(budget_of({{usage, {}}}, ranks).bytes * ranks);
  RC_ASSERT(all <= usage.left / 10 + 1);
  RC_ASSERT(all == 0 || usage.used + all <= 0.95 * (usage.used + usage.left));
}

TEST(Quota, IsReadFromLustresAndNfssPrograms) {
  const Stock none{{-1, -1}, {-1, -1}};
  const Stock lustre = parse_quota("/lustre/a-long-name\n  1000*  900  2000  6d23h  [7]  0  10  -\n", 1).value_or(none);
  EXPECT_EQ(lustre.bytes.left, 0);
  EXPECT_EQ(lustre.inodes.left, 3);
  const Stock nfs = parse_quota(
                        "Disk quotas for group b (gid 11): \n"
                        "home:/export 9* 1 1 0 5 0 0 0\n"
                        "Disk quotas for group a (gid 1): \n"
                        "Filesystem blocks quota limit grace files quota limit grace\n"
                        "home:/export 100 400 0 0 5 0 0 0\n",
                        1)
                        .value_or(none);
  EXPECT_EQ(nfs.bytes.left, 300 << 10);
  EXPECT_EQ(nfs.inodes.share(), 0);
  EXPECT_FALSE(parse_quota("Disk quotas for user a (uid 1): none\n", 1));
}

TEST(Mounts, AreFoundByNameAndMissedByFstab) {
  const ScratchFolder folder;
  const auto table = folder.write(
      "mounts", "old /a\\040b/c ext4 rw 0 0\nmds:/fs /a\\040b lustre rw,flock,vers=4 0 0\n/dev/sda / xfs rw 0 0\n");
  const Mount lustre = mount_of("/a b/c/d", table);
  EXPECT_TRUE(lustre.is_networked() && lustre.has_option("flock") && lustre.has_option("vers") &&
              lustre.has_option("vers=4"));
  EXPECT_FALSE(lustre.has_option("lock"));
  EXPECT_FALSE(lustre.is_local() || lustre.has_cache_beyond("evicted"));
  EXPECT_TRUE(Mount{.type = "gpfs"}.has_cache_beyond("evicted") && Mount{.type = "zfs"}.has_cache_beyond("bypassed"));
  EXPECT_EQ(mount_of("/a bc", table).type, "xfs");

  const auto fstab =
      folder.write("fstab", "a / xfs rw 0 0\nb none swap sw 0 0\nc /home/ nfs rw 0 0\nd /usb vfat noauto 0 0\n");
  EXPECT_EQ(missing_mount("/home/me", {.point = "/"}, fstab).value_or(Mount()).source, "c");
  EXPECT_FALSE(missing_mount("/home/me", {.point = "/home"}, fstab));
  EXPECT_FALSE(missing_mount("/usb", {.point = "/"}, fstab));
}

std::vector<Fault> on(const std::vector<std::string>& nodes, Culprit culprit = Culprit::either) {
  std::vector<Fault> faults(nodes.size(), Fault("io_error", "broke", Outcome::error, culprit));
  for (std::size_t index = 0; index < nodes.size(); ++index) faults[index].node = nodes[index];
  return faults;
}

TEST(Blame, AFaultThatOutlastsItsNodeIsTheFilesystems) {
  Blame blame;
  EXPECT_TRUE(blame.weigh(on({"n2", "n2"}), 4, true));
  EXPECT_THAT(blame.of_nodes(), ElementsAre(Key("n2")));
  EXPECT_FALSE(blame.weigh(on({"n4"}), 3, true));
  EXPECT_TRUE(blame.of_nodes().empty());
  EXPECT_EQ(blame.of_filesystem().value_or(Fault("", "")).detail, "broke; seen on n[2,4]");
}

TEST(Blame, WhatIsNotSharedOrIsSetUpWronglyIsEachNodesOwn) {
  for (const auto& [culprit, shared] : {std::pair{Culprit::filesystem, false}, std::pair{Culprit::node, true}}) {
    Blame blame;
    EXPECT_FALSE(blame.weigh(on({"n1", "n2"}, culprit), 2, shared));
    EXPECT_EQ(blame.of_nodes().size(), 2U);
    EXPECT_FALSE(blame.of_filesystem());
  }
}

TEST(Scratch, OnlyWhatIsOursAndDeadIsRemoved) {
  const ScratchFolder folder;
  const auto left_by = [&](const std::string& owner, int node) {
    const std::string name = scratch_name(owner, 0xabc, node);
    folder.write(name + "/round.1.0/data.1", "x");
    return folder.write(name + "/" + name, "").parent_path();
  };
  const auto dead = left_by("job-1", 0);
  const auto precious = folder.write("precious/file", "keep");
  std::filesystem::create_directory_symlink(precious.parent_path(), dead / "round.1.0/link");
  const auto link = folder.path() / scratch_name("job-1", 0xabc, 1);
  std::filesystem::create_directory_symlink(precious.parent_path(), link);
  std::vector spared{precious, link, left_by("job-1-2", 0), left_by("", 0),
                     folder.write("shakedown-job-1.notes/file", "")};
  if (const auto foreign = left_by("job-1", 2); chown(foreign.c_str(), 1234, 1234) == 0) spared.push_back(foreign);
  const auto squashed = left_by("job-1", 5);
  const bool root = chown(squashed.c_str(), 99, 99) == 0;

  const std::string live = scratch_name("job-1", 0xabc, 3);
  const Isolated holder(folder.path(), [&](const Channel& parent) {
    const ScratchClaim claim(Directory(folder.path()), live);
    parent.send(0);
    parent.receive();
  });
  holder.receive(Seconds(60));
  spared.push_back(folder.path() / live);

  remove_abandoned(folder.path(), "");
  EXPECT_TRUE(exists(dead));
  remove_abandoned(folder.path(), "job-1");
  EXPECT_FALSE(exists(dead));
  EXPECT_FALSE(exists(squashed)) << (root ? "as root" : "as its owner");
  spared.push_back(folder.write(scratch_name("job-1", 0xabc, 4) + "/unmarked", "keep"));
  EXPECT_THROW(remove_abandoned(folder.path(), "job-1"), Fault);
  for (const auto& path : spared) EXPECT_TRUE(exists(path)) << path;
}

}  // namespace
}  // namespace shakedown::storage
