#include "platform/gpu/cublas.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "platform/input_error.hpp"

namespace shakedown {
namespace {

// It is never unloaded, since it may have threads.
void* open_library() {
  for (const char* name : {"libcublas.so.13", "libcublas.so.12"})
    if (void* library = dlopen(name, RTLD_NOW)) return library;
  throw InputError("cuBLAS 12 or 13 is needed for the tensor cores; add its folder to LD_LIBRARY_PATH ({})", dlerror());
}

template <class Signature>
Signature* function_in(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (!address) throw InputError("this cuBLAS has no {}", name);
  return reinterpret_cast<Signature*>(address);
}

void check(int status, const char* action) {
  if (status != 0) throw GpuError(fmt::format("cuBLAS cannot {}: status {}", action, status));
}

}  // namespace

Cublas::Cublas(Gpu& gpu) : gpu_(gpu) {
  void* const library = open_library();
  gemm_ = function_in<cublas::GemmEx>(library, "cublasGemmEx");
  auto* const destroy = function_in<cublas::Destroy>(library, "cublasDestroy_v2");
  void* const stream = gpu.select();
  void* handle = nullptr;
  check(function_in<cublas::Create>(library, "cublasCreate_v2")(&handle), "start");
  handle_.reset(handle, [&gpu, destroy](void* made) {
    try {
      gpu.select();
    } catch (const GpuError&) {
      return;  // it would wait for ever for a GPU that has hung
    }
    destroy(made);
  });
  check(function_in<cublas::SetStream>(library, "cublasSetStream_v2")(handle, stream), "take a stream");
}

void Cublas::multiply(const std::uint16_t* a, const std::uint16_t* b, float* c, int side, int depth, float keep) const {
  using namespace cublas;
  const float one = 1;
  gpu_.select();
  check(gemm_(handle_.get(), kTransposed, kPlain, side, side, depth, &one, a, kHalf, depth, b, kHalf, depth, &keep, c,
              kFloat, side, kComputeFloat, kAnyAlgorithm),
        "multiply");
}

}  // namespace shakedown
