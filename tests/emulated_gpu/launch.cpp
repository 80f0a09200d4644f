// Runs every thread of a launch grid on the host. A thread runs on alone until its block must meet, and the order of
// the threads changes from block to block, so that a missing meeting gives a wrong answer.
#include <cmath>
#include <vector>

#include "kernels/gpu/norm_kernels.hpp"
#include "kernels/gpu/step_kernel.hpp"
#include "kernels/gpu/word_kernels.hpp"
#include "tests/emulated_gpu/runtime.hpp"

namespace shakedown::qcd::gpu {
namespace {

template <int Phase = 0, class Kernel>
void run_phases(const Kernel& kernel, int first, int last, const Thread& thread,
                typename Kernel::Registers& registers) {
  if (Phase >= first && Phase < last) kernel.template run<Phase>(thread, registers);
  if constexpr (Phase + 1 < Kernel::kPhases) run_phases<Phase + 1>(kernel, first, last, thread, registers);
}

template <class Kernel>
void run_block(const Kernel& kernel, const Shape& shape, std::uint32_t block) {
  const int threads = shape.width * shape.height;
  std::vector<typename Kernel::Registers> registers(threads);
  std::vector<Chunk<float>> shared((shape.shared_bytes + 15) / 16, {{NAN, NAN, NAN, NAN}});
  for (int first = 0, last = 1; first < Kernel::kPhases; first = last++) {
    while (last < Kernel::kPhases && !kernel.meets_before(last)) ++last;
    for (int k = 0; k < threads; ++k) {
      const int number = block % 2 == 0 ? k : threads - 1 - k;
      run_phases(kernel, first, last, {shape, block, number % shape.width, number / shape.width, shared.data()},
                 registers[number]);
    }
  }
}

}  // namespace

template <class Kernel>
void launch(Gpu& gpu, const Kernel& kernel, const Shape& shape) {
  if (shape.blocks == 0 || shape.width * shape.height > kMostThreads || shape.shared_bytes > kMostSharedBytes)
    throw GpuError("CUDA cannot launch a kernel: invalid configuration argument");
  enqueue(gpu, [=] {
    for (std::uint32_t block = shape.blocks; block-- > 0;) run_block(kernel, shape, block);
  });
}

#include "kernels/gpu/launches-inl.hpp"

}  // namespace shakedown::qcd::gpu
