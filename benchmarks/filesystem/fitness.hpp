#pragma once

#include <filesystem>
#include <string>

#include "benchmarks/benchmark.hpp"
#include "benchmarks/filesystem/directory.hpp"
#include "benchmarks/filesystem/mounts.hpp"
#include "benchmarks/filesystem/room.hpp"

// Whether a path is the filesystem that it should be. All here throws Fault, and may hang with the mount.
namespace shakedown::storage {

// In all its jobs together, as they are told. One for a benchmark that was started by hand.
int nodes_of_run();

struct Fitness {
  Mount mount;
  Room room;

  // "the ext4 mount /"
  std::string describe_mount() const;
  // How many ranks may be writing to it at once, given that these `ranks` are. Unless it is surely this node's own,
  // that is all of the job and of the run's other jobs. `shared` says that it is not, whatever its type.
  int writers(const Resources& resources, int ranks, bool shared) const;
  // For each of those, less the scratch directories themselves.
  Budget budget(const Resources& resources, int writers) const;
};

// A path that is not there is a missing mount.
Directory open_mounted(const std::filesystem::path& path);

// Wherever links and automounts have led.
std::filesystem::path real_path(const Directory& directory);

// Requires that it is mounted as /etc/fstab and the arguments say, and is writable.
Fitness survey(const Directory& top, const Arguments& arguments);

// Gives a directory the Lustre layout that the arguments ask for, if any. Its files inherit that.
void set_stripes(const std::filesystem::path& directory, const Arguments& arguments);

}  // namespace shakedown::storage
