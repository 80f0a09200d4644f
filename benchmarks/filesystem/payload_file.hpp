#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "benchmarks/context.hpp"
#include "platform/memory.hpp"

namespace shakedown {

// How reads were kept from the page cache.
enum class PageCache {
  bypassed,  // by direct I/O
  evicted,   // where the filesystem refuses direct I/O
  in_memory  // they cannot be: the filesystem is memory
};
std::string_view to_string(PageCache cache);

bool is_memory_filesystem(const std::filesystem::path& path);

// A file of Payload, written and read in order. A failed call throws std::system_error.
class PayloadFile {
 public:
  static constexpr std::uint64_t kAlignment = 4096;  // of the sizes below, for direct I/O

  PayloadFile(std::filesystem::path path, std::uint64_t bytes, std::uint64_t block_bytes);

  // Creates the file, which must not exist, with data that no earlier write had; then syncs and closes it.
  void write();
  // Drops the file's pages, and chooses how read() will avoid making more.
  PageCache leave_cache();
  // Compares every byte, and the length, with the last write.
  Verification read() const;

 private:
  std::filesystem::path path_;
  std::uint64_t bytes_;
  Pages block_;
  std::uint64_t seed_;
  bool direct_ = false;
};

}  // namespace shakedown
