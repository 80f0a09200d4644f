// A build without the CUDA Toolkit never has a Gpu to launch on.
#include "kernels/gpu/norm_kernels.hpp"
#include "kernels/gpu/step_kernel.hpp"
#include "kernels/gpu/word_kernels.hpp"

namespace shakedown::qcd::gpu {

template <class Kernel>
void launch(Gpu& gpu, const Kernel& /*kernel*/, const Shape& /*shape*/) {
  gpu.check_launch();
}

#include "kernels/gpu/launches-inl.hpp"

}  // namespace shakedown::qcd::gpu
