#include "benchmarks/filesystem/room.hpp"

#include <fmt/format.h>
#include <sys/quota.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "benchmarks/filesystem/fault.hpp"
#include "benchmarks/filesystem/isolated.hpp"
#include "platform/process.hpp"
#include "store/quantity.hpp"

namespace shakedown::storage {
namespace {

constexpr double kFullest = 0.95;  // Lustre misbehaves above this
constexpr double kShareOfRest = 0.1;
constexpr double kEndless = 0x1p62;
constexpr std::uint64_t kPageBytes = 4096;
constexpr std::uint64_t kEntryBytes = 512;
constexpr Seconds kQuotaCommandLimit(20);

// A limit of zero is none.
Usage under_limits(double used, double soft, double hard) {
  Usage usage{.used = used};
  for (const double limit : {soft, hard})
    if (limit > 0) usage.left = std::min(usage.left, std::max(0.0, limit - used));
  return usage;
}

std::optional<Stock> kernel_quota(const Mount& mount, int kind, unsigned id) {
  dqblk quota{};
  if (quotactl(QCMD(Q_GETQUOTA, kind), mount.source.c_str(), static_cast<int>(id), reinterpret_cast<char*>(&quota)) !=
      0)
    return std::nullopt;
  const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
  return Stock{under_limits(real(quota.dqb_curspace), real(quota.dqb_bsoftlimit) * QIF_DQBLKSIZE,
                            real(quota.dqb_bhardlimit) * QIF_DQBLKSIZE),
               under_limits(real(quota.dqb_curinodes), real(quota.dqb_isoftlimit), real(quota.dqb_ihardlimit))};
}

// Lustre and NFS keep quotas on their servers, and only their own programs know how to ask.
std::optional<Stock> quota_of(const Mount& mount, int kind, unsigned id) {
  const std::string whose = kind == USRQUOTA ? "-u" : "-g";
  std::vector<std::string> words;
  if (mount.type == "lustre") words = {"lfs", "quota", "-q", whose, std::to_string(id), mount.point};
  if (mount.type.starts_with("nfs")) words = {"quota", whose, "--no-wrap", "--raw-grace", "-f", mount.point};
  beat("asking for the quota", words.empty() ? Seconds() : kQuotaCommandLimit);
  if (words.empty()) return kernel_quota(mount, kind, id);
  if (!find_program(words.front())) return std::nullopt;
  return parse_quota(run_process({words, {{"LC_ALL", "C"}}}, kQuotaCommandLimit).output, id);
}

Fault full(const char* cause, const std::filesystem::path& path, const Usage& usage, std::string_view what, int error) {
  if (usage.left > 0)
    return {cause,
            fmt::format("{} has {:.1f}% of its {} in use, and is tested only below 95%", path.string(),
                        100 * usage.share(), what),
            Outcome::error, Culprit::filesystem};
  Fault fault = failed_call("write in", path, error);
  fault.cause = cause;
  fault.detail += fmt::format("; none of its {} is left", what);
  return fault;
}

}  // namespace

Stock stock_of(const std::filesystem::path& path) {
  beat("reading the free space");
  struct statvfs counts{};
  if (statvfs(path.c_str(), &counts) != 0) throw failed_call("read the free space of", path);
  const auto usage = [](std::uint64_t all, std::uint64_t free, std::uint64_t available, std::uint64_t unit) {
    // A filesystem that grows as it goes counts none, or claims more free than it has.
    if (all == 0) return Usage();
    const auto amount = [&](std::uint64_t count) { return static_cast<double>(count) * static_cast<double>(unit); };
    return Usage{amount(all - std::min(all, free)), amount(available)};
  };
  return {usage(counts.f_blocks, counts.f_bfree, counts.f_bavail, counts.f_frsize),
          usage(counts.f_files, counts.f_ffree, counts.f_favail, 1)};
}

Room room_in(const Directory& directory, const Mount& mount) {
  Room room{stock_of(directory.path())};
  // Project directories pass their group on, and sites often give users' own groups no room there at all.
  const struct stat status = directory.status(".");
  const gid_t group = (status.st_mode & S_ISGID) != 0 ? status.st_gid : getegid();
  for (const auto& quota : {quota_of(mount, USRQUOTA, geteuid()), quota_of(mount, GRPQUOTA, group)}) {
    if (!quota) continue;
    const auto tighter = [](const Usage& one, const Usage& other) { return other.left < one.left ? other : one; };
    const Stock earlier = room.quota.value_or(*quota);
    room.quota = {tighter(earlier.bytes, quota->bytes), tighter(earlier.inodes, quota->inodes)};
  }
  return room;
}

std::optional<Stock> parse_quota(std::string_view output, unsigned id) {
  std::optional<Stock> found;
  bool ours = true;
  std::istringstream lines{std::string(output)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Disk quotas for")) ours = line.find(fmt::format("id {})", id)) != std::string::npos;
    // A star marks a use past its limit, and brackets one that not every server has reported.
    std::erase_if(line, [](char letter) { return letter == '*' || letter == '[' || letter == ']'; });
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (!ours || words.size() < 8) continue;
    const auto usage = [&](std::size_t from_end, double unit) -> std::optional<Usage> {
      const auto column = [&](std::size_t index) { return parse_number(words[words.size() - from_end + index]); };
      const std::optional<double> used = column(0);
      if (!used) return std::nullopt;
      return under_limits(*used * unit, column(1).value_or(0) * unit, column(2).value_or(0) * unit);
    };
    if (const auto bytes = usage(8, 1024), inodes = usage(4, 1); bytes && inodes && !found) found = {*bytes, *inodes};
  }
  return found;
}

void require_room(const std::filesystem::path& path, const Room& room) {
  const auto [bytes, inodes] = room.filesystem;
  if (bytes.share() >= kFullest) throw full("no_space", path, bytes, "space", ENOSPC);
  if (inodes.share() >= kFullest) throw full("no_inodes", path, inodes, "stock of inodes", ENOSPC);
  if (!room.quota) return;
  if (room.quota->bytes.left == 0) throw full("quota", path, room.quota->bytes, "quota of space", EDQUOT);
  if (room.quota->inodes.left == 0) throw full("quota", path, room.quota->inodes, "quota of files", EDQUOT);
}

bool has_room_for(const Usage& usage, double bytes) {
  return usage.used + bytes < kFullest * (usage.used + usage.left);
}

Budget budget_of(const Room& room, int ranks) {
  const auto each = [&](Usage Stock::* resource) {
    const Usage& usage = room.filesystem.*resource;
    const double left = std::min(usage.left, (room.quota.value_or(Stock()).*resource).left);
    const double all = std::min(kShareOfRest * left, (kFullest * (usage.used + usage.left) - usage.used) / 2);
    return static_cast<std::uint64_t>(std::clamp(all, 0.0, kEndless) / ranks);
  };
  return {each(&Stock::bytes), each(&Stock::inodes)};
}

std::uint64_t space_of_file(std::uint64_t bytes) {
  return (bytes + kPageBytes - 1) / kPageBytes * kPageBytes + kEntryBytes;
}

std::uint64_t files_within(const Budget& budget, std::uint64_t bytes) {
  return std::min(budget.bytes / space_of_file(bytes), std::max<std::uint64_t>(budget.inodes, 1) - 1);
}

}  // namespace shakedown::storage
