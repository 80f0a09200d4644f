#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace shakedown::storage {

// "data.17": every file that holds stamped data is named by its number.
std::string data_name(std::uint64_t file);

// How data differs from what was written.
struct Damage {
  // "flipped_bits", "zeros", "misplaced_block", "stale_data", "short_file" or "corrupt_data"
  std::string cause;
  std::uint64_t offset = 0;  // in the file, of the first wrong byte
  std::string what;          // "1 bit is flipped"
};

// The content of one version of one file: a Payload of its own, in which each 512 bytes begin with a tag. The tag looks
// as random as the rest, but tells where those bytes belong. Offsets are multiples of 8.
struct Stamp {
  std::uint64_t key = 0;      // the attempt's secret
  std::uint64_t file = 0;     // 40 bits
  std::uint64_t version = 0;  // only the low 24 bits count

  void fill(std::span<std::byte> bytes, std::uint64_t offset) const;
  // `found` is what a read of `length` bytes at `offset` gave.
  std::optional<Damage> examine(std::span<const std::byte> found, std::uint64_t offset, std::uint64_t length) const;
  // This stamp with the version that the first bytes of its file claim to have.
  Stamp as_tagged(std::span<const std::byte> start) const;
};

}  // namespace shakedown::storage
