#include "platform/instruction_set.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "platform/input_error.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "platform/instruction_set.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {
namespace {

std::int64_t target_in_use() { return HWY_TARGET; }

int lanes_of_size(std::size_t bytes) {
  namespace hn = hwy::HWY_NAMESPACE;
  return static_cast<int>(bytes == sizeof(float) ? hn::Lanes(hn::ScalableTag<float>())
                                                 : hn::Lanes(hn::ScalableTag<double>()));
}

}  // namespace
}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {
namespace {

HWY_EXPORT(target_in_use);
HWY_EXPORT(lanes_of_size);

struct Target {
  std::string_view name;
  std::int64_t bits;
};

// cmake/Dependencies.cmake switches off Highway's other targets.
constexpr std::array<Target, 5> kTargets{{{"avx512", HWY_AVX3},
                                          {"avx2", HWY_AVX2},
                                          {"ssse3", HWY_SSSE3},
                                          {"neon", HWY_NEON},
                                          {"portable", HWY_EMU128 | HWY_SCALAR}}};

}  // namespace

std::vector<std::string> instruction_sets() {
  // Asked once, since use_instruction_set() changes the answer.
  static const std::int64_t usable = HWY_TARGETS & (hwy::SupportedTargets() | HWY_STATIC_TARGET);
  std::vector<std::string> names;
  for (const Target& target : kTargets)
    if ((usable & target.bits) != 0) names.emplace_back(target.name);
  return names;
}

void check_instruction_set(std::string_view name) {
  const std::vector<std::string> names = instruction_sets();
  if (std::ranges::find(names, name) == names.end())
    throw InputError("this CPU cannot run instruction set \"{}\"; it has {}", name, fmt::join(names, ", "));
}

void use_instruction_set(std::string_view name) {
  check_instruction_set(name);
  hwy::DisableTargets(~std::ranges::find(kTargets, name, &Target::name)->bits);
}

std::string instruction_set() {
  const std::int64_t bit = HWY_DYNAMIC_DISPATCH(target_in_use)();
  return std::string(
      std::ranges::find_if(kTargets, [&](const Target& target) { return (target.bits & bit) != 0; })->name);
}

int vector_lanes(std::size_t real_bytes) { return HWY_DYNAMIC_DISPATCH(lanes_of_size)(real_bytes); }

}  // namespace shakedown
#endif
