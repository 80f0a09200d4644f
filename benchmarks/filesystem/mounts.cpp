#include "benchmarks/filesystem/mounts.hpp"

#include <mntent.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace shakedown::storage {
namespace {

constexpr int kMostLinks = 40;  // as in the kernel

bool holds(const std::filesystem::path& folder, const std::filesystem::path& path) {
  return folder.is_absolute() && (path / "").string().starts_with((folder / "").string());
}

std::vector<Mount> entries_above(const std::filesystem::path& path, const std::filesystem::path& table) {
  std::vector<Mount> mounts;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(setmntent(table.c_str(), "re"), endmntent);
  while (const mntent* entry = file ? getmntent(file.get()) : nullptr)
    if (holds(entry->mnt_dir, path))
      mounts.push_back({entry->mnt_dir, entry->mnt_fsname, entry->mnt_type, entry->mnt_opts});
  return mounts;
}

}  // namespace

bool Mount::has_option(std::string_view option) const {
  const std::string all = "," + options + ",";
  const std::string wanted = "," + std::string(option);
  return all.find(wanted + ",") != std::string::npos || all.find(wanted + "=") != std::string::npos;
}

bool Mount::is_networked() const {
  constexpr std::array kTypes{"nfs",  "nfs4",  "lustre",         "gpfs",      "pvfs2",         "orangefs", "beegfs",
                              "ceph", "panfs", "wekafs",         "cifs",      "smb3",          "gfs2",     "ocfs2",
                              "dvs",  "afs",   "fuse.glusterfs", "fuse.daos", "fuse.ceph-fuse"};
  return std::ranges::find(kTypes, type) != kTypes.end();
}

bool Mount::is_local() const {
  constexpr std::array kTypes{"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "overlay", "rootfs"};
  return is_memory() || std::ranges::find(kTypes, type) != kTypes.end();
}

// ZFS has its ARC, and before version 2.3 only pretends to read directly. GPFS has its page pool.
bool Mount::has_cache_beyond(std::string_view method) const {
  return type == "zfs" || (type == "gpfs" && method == "evicted");
}

// A later mount hides an earlier one. Only the root, after a change of root, may be listed out of turn.
Mount mount_of(const std::filesystem::path& path, const std::filesystem::path& table) {
  Mount found{.point = "/", .type = "unknown"};
  for (const Mount& mount : entries_above(path, table))
    if (mount.point != "/" || found.point == "/") found = mount;
  return found;
}

bool leads_to_network(std::filesystem::path path) {
  path = std::filesystem::absolute(path);
  for (int links = 0; links < kMostLinks; ++links) {
    if (const Mount mount = mount_of(path.lexically_normal()); mount.is_networked() || mount.type == "autofs")
      return true;
    std::filesystem::path reached;
    bool followed = false;
    for (const std::filesystem::path& name : path) {
      std::error_code no_link;
      const auto target = followed ? std::filesystem::path() : std::filesystem::read_symlink(reached / name, no_link);
      followed |= !target.empty();
      reached /= target.empty() ? name : target;
    }
    if (!followed) break;
    path = reached;
  }
  return false;
}

std::optional<Mount> missing_mount(const std::filesystem::path& path, const Mount& mounted,
                                   const std::filesystem::path& fstab) {
  for (const Mount& mount : entries_above(path, fstab))
    if (!holds(mount.point, mounted.point) && !mount.has_option("noauto")) return mount;
  return std::nullopt;
}

}  // namespace shakedown::storage
