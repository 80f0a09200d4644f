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
  // Of a type that no other node can mount meanwhile. An unknown type is neither.
  bool is_local() const;
  // Whether reads that have got past the page cache by `method` may still come from this node's memory.
  bool has_cache_beyond(std::string_view method) const;
  bool is_memory() const { return type == "tmpfs" || type == "ramfs"; }
};

// The entry that holds `path`, going by its name alone: the mount is not touched, so this cannot hang.
Mount mount_of(const std::filesystem::path& path, const std::filesystem::path& table = "/proc/self/mounts");

// Whether `path` or the links in it lead to a network filesystem or an automounter, which is not itself touched.
bool leads_to_network(std::filesystem::path path);

// The mount that `fstab` puts between `mounted` and `path`, and that is therefore missing.
std::optional<Mount> missing_mount(const std::filesystem::path& path, const Mount& mounted,
                                   const std::filesystem::path& fstab = "/etc/fstab");

}  // namespace shakedown::storage
