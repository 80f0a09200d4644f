#pragma once

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "benchmarks/filesystem/mounts.hpp"
#include "platform/process.hpp"
#include "tests/eventually.hpp"

namespace shakedown {

inline constexpr const char* kCannotMount = "mounts need root, /dev/fuse and libfuse 3";
inline constexpr const char* kNetworked = "glusterfs";  // a subtype of FUSE

// From now on this process has mounts and a host name that nobody else sees, and which end with it.
inline bool enter_own_namespace() {
  return access(FAULTY_FILESYSTEM, X_OK) == 0 && access("/dev/fuse", W_OK) == 0 &&
         unshare(CLONE_NEWNS | CLONE_NEWUTS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

// A mount that lasts as long as this object.
class Mounted {
 public:
  Mounted(std::filesystem::path point, const std::string& options, unsigned long flags = 0, const char* type = "tmpfs")
      : point_(std::move(point)) {
    if (mount(type, point_.c_str(), type, flags, options.c_str()) != 0) throw_errno("cannot mount in memory");
  }
  // `folder`, as faulty_filesystem shows it, with the type "fuse.SUBTYPE".
  Mounted(std::filesystem::path point, const std::filesystem::path& folder, const std::string& fault,
          const std::string& subtype = "faulty")
      : point_(std::move(point)),
        server_(std::in_place, Command{{FAULTY_FILESYSTEM, fault, folder, point_, "-f", "-osubtype=" + subtype}}) {
    if (!eventually([&] { return storage::mount_of(point_).type.starts_with("fuse"); }))
      throw std::runtime_error("cannot mount " + fault);
  }
  // The server's death also frees whoever is stuck in it.
  ~Mounted() {
    if (server_) kill(server_->id(), SIGKILL);
    server_.reset();
    umount2(point_.c_str(), MNT_DETACH);
  }
  Mounted(const Mounted&) = delete;
  Mounted& operator=(const Mounted&) = delete;

 private:
  std::filesystem::path point_;
  std::optional<Process> server_;
};

}  // namespace shakedown
