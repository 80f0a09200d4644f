#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cost.hpp"
#include "platform/gpu/gpu.hpp"

namespace shakedown::qcd {

// A site's slices must fit in one block of threads.
constexpr int kMostGpuSlices = 128;

// Through page-locked host memory, or straight from the GPU's, which crashes an MPI that is not CUDA-aware.
enum class HaloPath { staged, direct };

// `gpu` must outlive it. Its links and sources are made on the host, by the OpenMP threads.
std::unique_ptr<Backend> make_gpu_backend(Problem problem, Gpu& gpu, HaloPath path = HaloPath::staged);

// The most bytes that a rank will hold, for timing hops to the odd sites or for solving.
struct GpuBytes {
  double device = 0;
  double host = 0;
};
GpuBytes gpu_backend_bytes(const Action& action, Precision precision, const Decomposition& decomposition, Work work);

}  // namespace shakedown::qcd
