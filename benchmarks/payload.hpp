#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace shakedown {

// An endless stream of bytes that cannot be compressed and shares no block with itself or another seed's. Any part is
// made again from its offset alone, so data is checked without a copy to compare with. Offsets are multiples of 8.
class Payload {
 public:
  explicit Payload(std::uint64_t seed);

  void fill(std::span<std::byte> bytes, std::uint64_t offset = 0) const;
  // The place in the stream of the first of `bytes` that is not what fill() would have put there.
  std::optional<std::uint64_t> first_difference(std::span<const std::byte> bytes, std::uint64_t offset = 0) const;

 private:
  std::uint64_t start_ = 0;
};

}  // namespace shakedown
