#include "kernels/gpu/norm_kernels.hpp"
#include "kernels/gpu/step_kernel.hpp"
#include "kernels/gpu/word_kernels.hpp"

namespace shakedown::qcd::gpu {

template <int Phase, class Kernel>
__device__ __forceinline__ void run_phases(const Kernel& kernel, const Thread& thread,
                                           typename Kernel::Registers& registers) {
  if (Phase > 0 && kernel.meets_before(Phase)) __syncthreads();
  kernel.template run<Phase>(thread, registers);
  if constexpr (Phase + 1 < Kernel::kPhases) run_phases<Phase + 1>(kernel, thread, registers);
}

// Room for 384 threads on a multiprocessor caps each at 168 registers, which suits a single-precision spinor. The other
// hops gain more from having many reads in flight.
template <class Kernel>
__global__ void __launch_bounds__(std::is_same_v<typename Kernel::Registers, FullSpinor<float>> ? 384 : kMostThreads, 1)
    run_kernel(const __grid_constant__ Kernel kernel) {
  extern __shared__ Chunk<double> shared[];
  const Thread thread{{gridDim.x, static_cast<int>(blockDim.x), static_cast<int>(blockDim.y)},
                      blockIdx.x,
                      static_cast<int>(threadIdx.x),
                      static_cast<int>(threadIdx.y),
                      shared};
  typename Kernel::Registers registers;
  run_phases<0>(kernel, thread, registers);
}

template <class Kernel>
void launch(Gpu& gpu, const Kernel& kernel, const Shape& shape) {
  auto* stream = static_cast<cudaStream_t>(gpu.select());
  run_kernel<<<shape.blocks, dim3(shape.width, shape.height), shape.shared_bytes, stream>>>(kernel);
  gpu.check_launch();
}

#include "kernels/gpu/launches-inl.hpp"

}  // namespace shakedown::qcd::gpu
