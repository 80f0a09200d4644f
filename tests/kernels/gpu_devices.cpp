// The first GPU, be it real or emulated.
#include "kernels/gpu/backend.hpp"
#include "tests/kernels/problems.hpp"

namespace shakedown::qcd {

std::vector<std::string> devices() { return {"cuda"}; }

bool use_device(const std::string& /*name*/) { return !visible_gpus().gpus.empty(); }

// The emulator's memory is the host's, so any MPI can send straight from it.
std::unique_ptr<Backend> backend_on_device(Problem problem) {
  static Gpu& gpu = *new Gpu(visible_gpus().gpus.at(0));  // never destroyed, since CUDA shuts down first
  static int made = 0;
  const bool direct = gpu.info().name.starts_with("Emulated") && problem.ranks.size() > 1 && ++made % 2 == 0;
  return make_gpu_backend(std::move(problem), gpu, direct ? HaloPath::direct : HaloPath::staged);
}

}  // namespace shakedown::qcd
