#pragma once

#include <span>

#include "kernels/words.hpp"
#include "platform/gpu/gpu.hpp"

namespace shakedown {

// Goes through words where they lie: in a GPU's memory, or with a null `gpu` in the host's, on the calling thread. On a
// GPU it comes after the work that is queued, and waits.
class WordSweeper {
 public:
  explicit WordSweeper(Gpu* gpu);

  // Of whole, aligned words.
  Digest digest(std::span<const std::byte> bytes) const;
  // Gives one of the words that were not as the last pass left them, if any.
  WrongWord rewrite(const Rewrite& rewrite) const;

 private:
  Gpu* gpu_;
  GpuMemory on_gpu_;
  GpuMemory on_host_;
};

}  // namespace shakedown
