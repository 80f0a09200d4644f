#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace shakedown {

// The kernel's files under /sys and /proc, or a recorded tree of them. Paths are written as on a live system. Which
// files exist depends on the driver, so one that cannot be read is simply absent.
class SystemFiles {
 public:
  // The root is the one that hwloc reads: HWLOC_FSROOT, or else /.
  SystemFiles();
  explicit SystemFiles(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path at(const std::filesystem::path& path) const { return root_ / path.relative_path(); }
  // Without the blanks round it.
  std::optional<std::string> text(const std::filesystem::path& path) const;
  // Absent unless the whole file is a decimal number.
  std::optional<std::uint64_t> count(const std::filesystem::path& path) const;
  // What a symbolic link holds; empty if it is none.
  std::filesystem::path target(const std::filesystem::path& link) const;
  // Sorted.
  std::vector<std::string> names_in(const std::filesystem::path& folder) const;

 private:
  std::filesystem::path root_;
};

}  // namespace shakedown
