#include "platform/memory.hpp"

#include <fmt/format.h>
#include <link.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// The number that follows the word `key` in a file, or that opens it if there is no key.
std::optional<std::uint64_t> number_in(const fs::path& file, const std::string& key = "") {
  std::ifstream stream(file);
  for (std::string word; word != key && stream >> word;) {
  }
  std::uint64_t number = 0;
  return stream >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* anonymous;  // key in memory.stat; the page cache is left out, since it gives way
};

std::uint64_t room_in_cgroups(const fs::path& root, const CgroupFiles& files, const fs::path& group) {
  std::uint64_t room = UINT64_MAX;
  for (fs::path level = group.relative_path();; level = level.parent_path()) {
    const fs::path folder = root / files.mount / level;
    if (const auto limit = number_in(folder / files.limit))
      room = std::min(room, *limit - std::min(*limit, number_in(folder / "memory.stat", files.anonymous).value_or(0)));
    if (level.empty()) return room;
  }
}

std::uint64_t environment_number(const char* name) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : 0;
}

// Slurm can enforce a limit by polling, with no cgroup to show it.
std::uint64_t allocation() {
  const std::uint64_t mebibytes =
      std::max(environment_number("SLURM_MEM_PER_NODE"),
               environment_number("SLURM_MEM_PER_CPU") * environment_number("SLURM_CPUS_ON_NODE"));
  return mebibytes == 0 ? UINT64_MAX : mebibytes << 20;
}

// For dl_iterate_phdr: settles the code if this object holds it.
int settle_in(dl_phdr_info* object, std::size_t /*size*/, void* function) {
  const auto address = reinterpret_cast<std::uintptr_t>(function);
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type != PT_LOAD || address - start >= segment.p_filesz) continue;
    const std::uintptr_t first = (address - std::min(address - start, kHugePage / 2)) / page * page;
    const std::size_t bytes = std::min(kHugePage, (start + segment.p_filesz - first) / page * page);
    char* const code = static_cast<char*>(function) - (address - first);
    // Never freed, since others may be given the addresses that its pages leave.
    static const Pages* const pages = new Pages(kHugePage);
    char* const copy = pages->as<char>().data();
    std::memcpy(copy, code, bytes);
    __builtin___clear_cache(copy, copy + bytes);
    if (mprotect(copy, bytes, PROT_READ | PROT_EXEC) == 0)
      mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, code);
    return 1;
  }
  return 0;
}

}  // namespace

void settle_code_near(const void* function) {
  static std::once_flag once;
  std::call_once(once, [&] { dl_iterate_phdr(settle_in, const_cast<void*>(function)); });
}

std::uint64_t memory_budget(const fs::path& root) {
  const auto available = number_in(root / "proc/meminfo", "MemAvailable:");
  if (!available) throw std::runtime_error("cannot read MemAvailable from /proc/meminfo");
  std::uint64_t least = std::min(*available << 10, allocation());

  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (controllers.empty())
      least = std::min(least, room_in_cgroups(root, {"sys/fs/cgroup", "memory.max", "anon"}, group));
    else if (controllers == "memory")
      least =
          std::min(least, room_in_cgroups(root, {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"}, group));
  }
  return least / 5 * 4;
}

std::optional<int> domain_of(const void* address) {
  int domain = 0;
  if (syscall(SYS_get_mempolicy, &domain, nullptr, 0UL, address, MPOL_F_NODE | MPOL_F_ADDR) != 0) return std::nullopt;
  return domain;
}

Pages::Pages(std::size_t bytes) : bytes_(bytes) {
  const std::size_t whole_pages = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  std::size_t mapped = whole_pages + kHugePage;
  start_ = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start_ == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot allocate {} bytes", bytes));
  mapping_ = {start_, Unmap{mapped}};
  std::align(kHugePage, whole_pages, start_, mapped);
  // Advice only. Small pages fall unevenly on the cache's sets, which matters for all but the smallest arrays.
  if (bytes >= kHugePage / 64) madvise(start_, whole_pages, MADV_HUGEPAGE);
}

void Pages::Unmap::operator()(void* mapping) const { munmap(mapping, bytes); }

}  // namespace shakedown
