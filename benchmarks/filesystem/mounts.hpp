#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace shakedown::storage {

struct Mount {
  std::filesystem::path point;
  std::string source;
  std::string type;
  std::string options;  // with commas between

  bool has_option(std::string_view option) const;
  // Of a type that several nodes mount at once.
  bool is_networked() const;
  bool is_memory() const { return type == "tmpfs" || type == "ramfs"; }
};

// The entry that holds `path`, going by its name alone: the mount is not touched, so this cannot hang.
Mount mount_of(const std::filesystem::path& path, const std::filesystem::path& table = "/proc/self/mounts");

// The mount that `fstab` puts between `mounted` and `path`, and that is therefore missing.
std::optional<Mount> missing_mount(const std::filesystem::path& path, const Mount& mounted,
                                   const std::filesystem::path& fstab = "/etc/fstab");

}  // namespace shakedown::storage
