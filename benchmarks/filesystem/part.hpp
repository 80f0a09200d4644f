#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "benchmarks/filesystem/stopwatch.hpp"
#include "benchmarks/filesystem/trial.hpp"

namespace shakedown::storage {

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

// What one rank writes of one version of a file, as a row of transfers.
struct Part {
  Stamp stamp;
  std::uint64_t bytes = 0;
  std::uint64_t block = 0;  // of each transfer; the last may be shorter
  std::uint64_t start = 0;
  std::uint64_t interleave = 1;  // the transfers are so many blocks apart
  bool shuffled = false;

  std::string name() const { return data_name(stamp.file); }
  std::uint64_t transfers() const { return (bytes + block - 1) / block; }
  // Each place comes once, whatever the order.
  Extent extent(std::uint64_t index) const;
  // The bytes in the first `count` transfers.
  std::uint64_t bytes_in(std::uint64_t count) const;

  void write(Medium& file, std::uint64_t index, std::span<std::byte> buffer) const;
  // Reads the first `count` transfers, and throws a wrong answer at the first byte that is not what was written.
  void verify(Medium& file, std::uint64_t count, std::span<std::byte> buffer, Laps* laps = nullptr) const;
};

// Makes or overwrites a file that is all one part, and syncs it.
void write_file(Trial& trial, const Part& part, Laps& laps);

// How reads are kept from this node's page cache. A server's cache is out of reach.
class CacheEscape {
 public:
  // Drops the file's pages, which must have been synced. Direct reads are used where they work, unless the data comes
  // from another node and is read only once, in order: read-ahead is then part of what is measured.
  CacheEscape(const Trial& trial, const Part& part, bool once_from_afar);

  int flags() const;
  // "another node", "bypassed", "evicted" or "in memory"
  const std::string& method() const { return method_; }

 private:
  std::string method_;
};

// Reads all of such a file past the cache, and checks its length too. Gives CacheEscape::method().
std::string verify_file(const Trial& trial, const Part& part, bool once_from_afar, Laps* laps = nullptr);

// These throw wrong answers, and the last makes one.
void require_intact(const Stamp& stamp, const Medium& file, std::span<const std::byte> found, Extent extent);
void require_length(const File& file, std::uint64_t bytes);
Fault wrong_length(const std::filesystem::path& path, std::uint64_t length, std::uint64_t bytes);

}  // namespace shakedown::storage
