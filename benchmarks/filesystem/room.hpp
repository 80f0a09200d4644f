#pragma once

#include <cstdint>
#include <filesystem>

namespace shakedown {

// What may still be written. Where nothing sets a limit, it is the greatest number.
struct Room {
  std::uint64_t bytes = UINT64_MAX;
  std::uint64_t inodes = UINT64_MAX;
};

// Throws std::system_error.
Room free_room(const std::filesystem::path& path);

// Under the quotas of this user and group, soft or hard, where quotactl answers.
Room quota_room(const std::filesystem::path& path);

}  // namespace shakedown
