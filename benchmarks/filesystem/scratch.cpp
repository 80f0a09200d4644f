#include "benchmarks/filesystem/scratch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <thread>
#include <vector>

#include "benchmarks/filesystem/fault.hpp"
#include "benchmarks/filesystem/isolated.hpp"

namespace shakedown::storage {
namespace {

constexpr int kDeepest = 8;  // ours are two deep
constexpr int kSweeps = 50;
constexpr int kUnmarkedSweeps = 5;
constexpr std::chrono::milliseconds kBetweenSweeps(40);
constexpr std::size_t kTokenDigits = 12;
constexpr std::array<uid_t, 3> kNobodies{65534, 99, 4294967294};  // to whom servers give what root makes

std::string prefix_of(const std::string& owner) { return "shakedown-" + owner + (owner.empty() ? "" : "."); }

// Gives the errno, or 0 if it has gone.
int unlink_entry(const Directory& directory, const std::string& name, int flags) {
  beat("removing a file");
  return unlinkat(directory.get(), name.c_str(), flags) == 0 || errno == ENOENT ? 0 : errno;
}

// A mount point says EBUSY instead.
bool holds_more(int error) { return error == ENOTEMPTY || error == EEXIST; }

// Says whether nothing but `spared` is left. What fails shows when the top directory cannot be removed.
// NOLINTNEXTLINE(misc-no-recursion)
bool empty_out(const Directory& directory, const std::string& spared, int depth) {
  bool emptied = true;
  directory.list([&](const std::string& name) {  // NOLINT(misc-no-recursion)
    if (name == spared || unlink_entry(directory, name, 0) == 0) return;
    if (holds_more(unlink_entry(directory, name, AT_REMOVEDIR)) && depth < kDeepest)
      empty_out(Directory(directory, name), "", depth + 1);
    emptied &= unlink_entry(directory, name, AT_REMOVEDIR) == 0;
  });
  return emptied;
}

bool is_named_for(std::string_view name, const std::string& owner) {
  const std::string prefix = prefix_of(owner);
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return name.size() > kTokenDigits + 1 && name.find_first_not_of("0123456789abcdef") == kTokenDigits &&
         name[kTokenDigits] == '-' && name.find_first_not_of("0123456789", kTokenDigits + 1) == std::string_view::npos;
}

bool is_abandoned(const Directory& parent, const std::string& name) {
  const struct stat status = parent.status(name);
  const bool squashed = geteuid() == 0 && std::ranges::count(kNobodies, status.st_uid) > 0;
  if (!S_ISDIR(status.st_mode) || (status.st_uid != geteuid() && !squashed)) return false;
  const Directory directory(parent, name);
  return directory.missing(name) == ENOENT || !held_by_another(File(directory, name, O_RDWR).try_lock());
}

}  // namespace

std::string scratch_name(const std::string& owner, std::uint64_t token, int node) {
  return fmt::format("{}{:0{}x}-{}", prefix_of(owner), token, kTokenDigits, node);
}

ScratchClaim::ScratchClaim(const Directory& parent, const std::string& name)
    : directory_(parent.make(name)), mark_(directory_, name, O_RDWR | O_CREAT | O_EXCL) {
  mark_.try_lock();  // a filesystem without locks is still worth measuring
}

void remove_scratch(const Directory& parent, const std::string& name) {
  bool marked = false;
  for (int sweep = 0; parent.missing(name) != ENOENT; ++sweep) {
    const int error = unlink_entry(parent, name, AT_REMOVEDIR);
    if (error == 0) return;
    if (sweep >= (marked ? kSweeps : kUnmarkedSweeps) || (!holds_more(error) && error != ESTALE))
      throw failed_call("remove", parent.path() / name, error);
    if (sweep > 0) std::this_thread::sleep_for(kBetweenSweeps);
    try {
      const Directory directory(parent, name);
      marked |= directory.missing(name) == 0;
      // The mark goes last, so that whoever finds what an interrupted sweep left can still tell whose it is.
      if (marked && empty_out(directory, name, 0)) unlink_entry(directory, name, 0);
    } catch (const Fault&) {
      continue;  // another node's sweep has overtaken this one
    }
  }
}

void remove_abandoned(const std::filesystem::path& path, const std::string& owner) {
  if (owner.empty() || access(path.c_str(), F_OK) != 0) return;
  const Directory parent(path);
  std::vector<std::string> names;
  parent.list([&](const char* name) {
    if (is_named_for(name, owner)) names.emplace_back(name);
  });
  std::optional<Fault> first;
  for (const std::string& name : names) {
    try {
      if (is_abandoned(parent, name)) remove_scratch(parent, name);
    } catch (const Fault& fault) {
      if (!first && parent.missing(name) != ENOENT) first = fault;
    }
  }
  if (first) throw Fault(*first);
}

}  // namespace shakedown::storage
