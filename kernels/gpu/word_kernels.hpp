#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/words.hpp"

// The threads of a one-dimensional grid take words in turn.
namespace shakedown::qcd::gpu {

struct WordKernel {
  static constexpr int kPhases = 1;
  struct Registers {};

  static constexpr bool meets_before(int /*phase*/) { return false; }
  static constexpr std::size_t first(const Thread& thread) {
    return std::size_t{thread.block} * thread.shape.width + thread.x;
  }
  static constexpr std::size_t stride(const Thread& thread) {
    return std::size_t{thread.shape.blocks} * thread.shape.width;
  }
};

// Leaves a Digest for each thread.
struct DigestKernel : WordKernel {
  const std::uint64_t* words = nullptr;
  std::size_t count = 0;
  Digest* parts = nullptr;

  template <int Phase>
  SHAKEDOWN_INLINE void run(const Thread& thread, Registers& /*unused*/) const {
    Digest digest;
    for (std::size_t index = first(thread); index < count; index += stride(thread)) digest.add(words[index], index);
    parts[first(thread)] = digest;
  }
};

struct RewriteKernel : WordKernel {
  Rewrite rewrite;
  WrongWord* wrong = nullptr;

  template <int Phase>
  SHAKEDOWN_INLINE void run(const Thread& thread, Registers& /*unused*/) const {
    for (std::size_t index = first(thread); index < rewrite.count; index += stride(thread)) rewrite.apply(index, wrong);
  }
};

}  // namespace shakedown::qcd::gpu
