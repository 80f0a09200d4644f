#pragma once

#include <filesystem>
#include <string>

#include "benchmarks/benchmark.hpp"
#include "benchmarks/filesystem/directory.hpp"
#include "benchmarks/filesystem/mounts.hpp"
#include "benchmarks/filesystem/room.hpp"

// Whether a path is the filesystem that it should be. All here throws Fault, and may hang with the mount.
namespace shakedown::storage {

struct Fitness {
  Mount mount;
  Room room;

  // "the ext4 mount /"
  std::string describe_mount() const;
  // For each of the `ranks` that share it, less the scratch directories themselves.
  Budget budget(const Resources& resources, int ranks) const;
};

// A path that is not there is a missing mount.
Directory open_mounted(const std::filesystem::path& path);

// Requires that it is mounted as /etc/fstab and the arguments say, and is writable.
Fitness survey(const Directory& top, const Arguments& arguments);

// Gives a directory the Lustre layout that the arguments ask for, if any. Its files inherit that.
void set_stripes(const std::filesystem::path& directory, const Arguments& arguments);

}  // namespace shakedown::storage
