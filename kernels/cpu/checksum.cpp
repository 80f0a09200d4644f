#include "kernels/cpu/checksum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/checksum.cpp"
#include <hwy/foreach_target.h>
// The line above includes this file again for each instruction set, and must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {
namespace {

void add_words(std::uint64_t* HWY_RESTRICT sums, const std::uint64_t* HWY_RESTRICT words, std::size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint64_t> d;
  constexpr std::size_t kLanes = hn::MaxLanes(d);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would drop the vectors' attributes
  hn::Vec<decltype(d)> kept[8];
#pragma GCC unroll 8
  for (std::size_t k = 0; k < 8; ++k) kept[k] = hn::Load(d, sums + k * kLanes);
  for (std::size_t index = 0; index < count; index += 4 * kLanes) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) {
      kept[k] = hn::Add(kept[k], hn::Load(d, words + index + k * kLanes));
      kept[k + 4] = hn::Add(kept[k + 4], kept[k]);
    }
  }
#pragma GCC unroll 8
  for (std::size_t k = 0; k < 8; ++k) hn::Store(kept[k], d, sums + k * kLanes);
}

}  // namespace
}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {
namespace {

HWY_EXPORT(add_words);

}  // namespace

void Checksum::add(std::span<const std::byte> bytes) {
  HWY_DYNAMIC_DISPATCH(add_words)(sums.data(), reinterpret_cast<const std::uint64_t*>(bytes.data()), bytes.size() / 8);
}

}  // namespace shakedown
#endif
