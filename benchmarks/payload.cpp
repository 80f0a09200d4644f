#include "benchmarks/payload.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace shakedown {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);

// The wyrand generator: a counter and one wide multiplication a word, several times faster than any disk.
constexpr std::uint64_t kStep = 0xA0761D6478BD642F;

std::uint64_t mix(std::uint64_t counter) {
  const __uint128_t product = static_cast<__uint128_t>(counter) * (counter ^ 0xE7037ED1A0B428DB);
  return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

}  // namespace

Payload::Payload(std::uint64_t seed) : start_(mix((seed + 1) * kStep)) {}

void Payload::fill(std::span<std::byte> bytes, std::uint64_t offset) const {
  std::uint64_t counter = start_ + offset / kWord * kStep;
  const std::size_t whole = bytes.size() / kWord * kWord;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < whole; at += kWord, counter += kStep) {
    const std::uint64_t word = mix(counter);
    std::memcpy(&bytes[at], &word, kWord);
  }
  const std::uint64_t last = mix(counter);
  if (whole < bytes.size()) std::memcpy(&bytes[whole], &last, bytes.size() - whole);
}

std::optional<std::uint64_t> Payload::first_difference(std::span<const std::byte> bytes, std::uint64_t offset) const {
  std::array<std::byte, 4096> buffer{};
  for (std::size_t at = 0; at < bytes.size(); at += buffer.size()) {
    const auto found = bytes.subspan(at, std::min(buffer.size(), bytes.size() - at));
    const auto expected = std::span(buffer).first(found.size());
    fill(expected, offset + at);
    if (std::memcmp(found.data(), expected.data(), found.size()) != 0)
      return offset + at + (std::ranges::mismatch(found, expected).in1 - found.begin());
  }
  return std::nullopt;
}

}  // namespace shakedown
