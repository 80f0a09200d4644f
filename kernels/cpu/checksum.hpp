#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace shakedown {

// Fletcher's two sums, in every lane of four vectors: about as fast as the first-level cache. A change to any one word
// changes it. Only those of one instruction set can be compared. Never return one: g++ 12 misaligns the temporary.
struct alignas(64) Checksum {
  // Aligned to a vector, and a multiple of four long.
  void add(std::span<const std::byte> bytes);
  bool operator==(const Checksum&) const = default;

  std::array<std::uint64_t, 64> sums{};
};

}  // namespace shakedown
