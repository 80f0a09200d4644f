#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string_view>

#include "benchmarks/filesystem/directory.hpp"
#include "benchmarks/filesystem/mounts.hpp"

// How full a filesystem is, and how much of it a test may use.
namespace shakedown::storage {

// Of bytes or of inodes. Where nothing sets a limit, what is left is infinite.
struct Usage {
  double used = 0;
  double left = std::numeric_limits<double>::infinity();

  // As df gives it.
  double share() const { return used == 0 ? 0 : used / (used + left); }
};

struct Stock {
  Usage bytes;
  Usage inodes;
};

struct Room {
  Stock filesystem;
  std::optional<Stock> quota;  // the tightest that answered, soft or hard, of this user and the group that pays
};

struct Budget {
  std::uint64_t bytes = 0;
  std::uint64_t inodes = 0;
};

// Both throw Fault, and may hang with the mount.
Stock stock_of(const std::filesystem::path& path);
Room room_in(const Directory& directory, const Mount& mount);

// The quota in the output of `lfs quota` or `quota`, whose line ends in eight columns: KiB used, two limits and a
// grace time, and the same for files. What stands under the heading of another user or group than `id` is passed over.
std::optional<Stock> parse_quota(std::string_view output, unsigned id);

// Throws Fault if the filesystem is 95% full, in space or in inodes, or the quota is used up.
void require_room(const std::filesystem::path& path, const Room& room);

// Whether `bytes` more would leave it below 95%.
bool has_room_for(const Usage& usage, double bytes);

// For each of `ranks`: its share of a tenth of what is left, or of half the way to 95% full if that is less.
Budget budget_of(const Room& room, int ranks);

// What a file of `bytes` is taken to cost: whole pages, and its entry and inode.
std::uint64_t space_of_file(std::uint64_t bytes);
// How many such files fit in a directory of their own.
std::uint64_t files_within(const Budget& budget, std::uint64_t bytes);

}  // namespace shakedown::storage
