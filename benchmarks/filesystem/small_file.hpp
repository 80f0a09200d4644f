#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "benchmarks/filesystem/directory.hpp"
#include "benchmarks/filesystem/stamp.hpp"

namespace shakedown::storage {

// A file that is written or read in one call, through the page cache. It may be empty. What is not as it was written
// is thrown as a wrong answer.
struct SmallFile {
  const Directory& directory;
  Stamp stamp;
  std::uint64_t bytes = 0;
  std::string name = data_name(stamp.file);

  // Makes or overwrites it, and closes it without a sync.
  void write(std::span<std::byte> buffer) const;
  void stat() const;
  void verify(std::span<std::byte> buffer) const;
};

}  // namespace shakedown::storage
