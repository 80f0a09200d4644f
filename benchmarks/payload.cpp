#include "benchmarks/payload.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/payload.cpp"
#include <hwy/foreach_target.h>
// The line above includes this file again for each instruction set, and must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {
namespace {

// Each word is a counter, which moves by a large odd step, put through three rounds of Philox 2x32. Both are one to
// one, so no word repeats; and the multiplications are of 32 bits, which every vector unit has.
constexpr std::uint64_t kStep = 0xA0761D6478BD642F;
constexpr std::uint32_t kMultiplier = 0xD256D193;
constexpr std::uint64_t kHighHalf = 0xFFFFFFFF00000000;
constexpr std::size_t kWord = sizeof(std::uint64_t);

void generate(std::uint64_t start, std::uint64_t index, std::byte* bytes, std::size_t size) {
  std::uint64_t counter = start + index * kStep;
  std::size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint64_t> d;
  const hn::Repartition<std::uint32_t, decltype(d)> halves;
  HWY_ALIGN std::array<std::uint64_t, hn::MaxLanes(d)> first{};
  for (std::size_t lane = 0; lane < first.size(); ++lane) first[lane] = counter + lane * kStep;
  auto counters = hn::Load(d, first.data());
  for (; at + sizeof first <= size; at += sizeof first) {
    auto words = counters;
#pragma GCC unroll 3
    for (int round = 0; round < 3; ++round) {
      const auto product = hn::MulEven(hn::BitCast(halves, words), hn::Set(halves, kMultiplier));
      words = hn::BitCast(d, hn::Shuffle2301(hn::BitCast(halves, product ^ (words & hn::Set(d, kHighHalf)))));
    }
    hn::StoreU(hn::BitCast(hn::ScalableTag<std::uint8_t>(), words), hn::ScalableTag<std::uint8_t>(),
               reinterpret_cast<std::uint8_t*>(bytes + at));
    counters += hn::Set(d, first.size() * kStep);
  }
  counter += at / kWord * kStep;
#endif
  for (; at < size; at += kWord, counter += kStep) {
    std::uint64_t word = counter;
    for (int round = 0; round < 3; ++round)
      word = std::rotl((word & ~kHighHalf) * kMultiplier ^ (word & kHighHalf), 32);
    std::memcpy(bytes + at, &word, std::min(kWord, size - at));
  }
}

}  // namespace
}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {
namespace {

HWY_EXPORT(generate);

}  // namespace

// Neighbouring seeds start far apart in the one long stream.
Payload::Payload(std::uint64_t seed) {
  HWY_DYNAMIC_DISPATCH(generate)(0, seed + 1, reinterpret_cast<std::byte*>(&start_), sizeof start_);
}

void Payload::fill(std::span<std::byte> bytes, std::uint64_t offset) const {
  HWY_DYNAMIC_DISPATCH(generate)(start_, offset / sizeof start_, bytes.data(), bytes.size());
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
#endif
