#include "benchmarks/filesystem/room.hpp"

#include <fmt/format.h>
#include <sys/quota.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <utility>

#include "platform/files.hpp"

namespace shakedown {
namespace {

// A limit of zero is none.
std::uint64_t left_under(std::uint64_t limit, std::uint64_t used) {
  return limit == 0 ? UINT64_MAX : limit - std::min(limit, used);
}

}  // namespace

Room free_room(const std::filesystem::path& path) {
  struct statvfs filesystem{};
  if (statvfs(path.c_str(), &filesystem) != 0) throw_errno("cannot read the free space of " + path.string());
  // A filesystem that makes inodes as it goes counts none.
  return {filesystem.f_bavail * filesystem.f_frsize, filesystem.f_files == 0 ? UINT64_MAX : filesystem.f_favail};
}

Room quota_room(const std::filesystem::path& path) {
  Room room;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return room;
  const std::string device = fmt::format("/dev/block/{}:{}", major(status.st_dev), minor(status.st_dev));
  for (const auto& [kind, id] : {std::pair{USRQUOTA, geteuid()}, std::pair{GRPQUOTA, getegid()}}) {
    dqblk quota{};
    if (quotactl(QCMD(Q_GETQUOTA, kind), device.c_str(), static_cast<int>(id), reinterpret_cast<char*>(&quota)) != 0)
      continue;
    for (const std::uint64_t blocks : {quota.dqb_bsoftlimit, quota.dqb_bhardlimit})
      room.bytes = std::min(room.bytes, left_under(blocks * QIF_DQBLKSIZE, quota.dqb_curspace));
    for (const std::uint64_t inodes : {quota.dqb_isoftlimit, quota.dqb_ihardlimit})
      room.inodes = std::min(room.inodes, left_under(inodes, quota.dqb_curinodes));
  }
  return room;
}

}  // namespace shakedown
