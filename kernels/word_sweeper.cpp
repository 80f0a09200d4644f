#include "kernels/word_sweeper.hpp"

#include <algorithm>

#include "kernels/gpu/word_kernels.hpp"

namespace shakedown {
namespace {

using namespace qcd::gpu;

constexpr std::size_t kMostDigestBlocks = 256;
constexpr std::size_t kResultBytes = kMostDigestBlocks * kMostThreads * sizeof(Digest);

Shape shape_for(std::size_t words, std::size_t most_blocks) {
  constexpr std::size_t kWordsToABlock = std::size_t{16} * kMostThreads;
  return {static_cast<std::uint32_t>(std::clamp<std::size_t>(words / kWordsToABlock, 1, most_blocks)), kMostThreads};
}

}  // namespace

WordSweeper::WordSweeper(Gpu* gpu) : gpu_(gpu) {
  if (!gpu_) return;
  on_gpu_ = gpu_->allocate(kResultBytes);
  on_host_ = gpu_->allocate_pinned(kResultBytes);
}

Digest WordSweeper::digest(std::span<const std::byte> bytes) const {
  const auto* words = reinterpret_cast<const std::uint64_t*>(bytes.data());
  const std::size_t count = bytes.size() / sizeof(*words);
  Digest digest;
  if (!gpu_) {
#pragma GCC unroll 4
    for (std::size_t index = 0; index < count; ++index) digest.add(words[index], index);
    return digest;
  }
  const Shape shape = shape_for(count, kMostDigestBlocks);
  const std::span parts(static_cast<Digest*>(on_host_.get()), std::size_t{shape.blocks} * shape.width);
  launch(*gpu_, DigestKernel{{}, words, count, static_cast<Digest*>(on_gpu_.get())}, shape);
  gpu_->copy(parts.data(), on_gpu_.get(), parts.size_bytes());
  gpu_->wait();
  for (const Digest& part : parts) digest.merge(part);
  return digest;
}

WrongWord WordSweeper::rewrite(const Rewrite& rewrite) const {
  if (!gpu_) {
    WrongWord wrong;
    // A copy, which the stores to the words cannot touch, stays in registers.
    const Rewrite own = rewrite;
#pragma GCC unroll 4
    for (std::size_t index = 0; index < own.count; ++index) own.apply(index, &wrong);
    return wrong;
  }
  auto* wrong = new (on_host_.get()) WrongWord;
  gpu_->copy(on_gpu_.get(), wrong, sizeof(*wrong));
  launch(*gpu_, RewriteKernel{{}, rewrite, static_cast<WrongWord*>(on_gpu_.get())}, shape_for(rewrite.count, 1 << 20));
  gpu_->copy(wrong, on_gpu_.get(), sizeof(*wrong));
  gpu_->wait();
  return *wrong;
}

}  // namespace shakedown
