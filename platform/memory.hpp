#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace shakedown {

// What all ranks on this node may use together: 80% of the least of the available memory, the room left in the
// process's cgroups and the scheduler's allocation. `root` is where /proc and /sys are found.
std::uint64_t memory_budget(const std::filesystem::path& root = "/");

// The NUMA domain that holds the page at `address`, if the kernel says.
std::optional<int> domain_of(const void* address);

// Moves the 2 MiB of the program's code round `function` onto one huge page of this process's own, if the kernel
// allows. Otherwise a long loop's speed depends on which physical pages the page cache happens to hold the program in,
// and that differs from node to node. Only the first call does anything. Other threads may be running the code.
void settle_code_near(const void* function);

// Zeroed memory, on huge pages where the kernel allows. No page exists until it is written, so each lands in the NUMA
// domain of the thread that first does.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes);

  template <class T>
  std::span<T> as() const {
    return {static_cast<T*>(start_), bytes_ / sizeof(T)};
  }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* mapping) const;
  };
  std::unique_ptr<void, Unmap> mapping_;
  void* start_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace shakedown
