#pragma once

#include <cstdint>
#include <memory>

#include "platform/gpu/gpu.hpp"

// Matrix products on the tensor cores, from the toolkit's libcublas, which is loaded at run time.
namespace shakedown {

// What we use of cublas_api.h, whose handles are pointers and whose enumerations are ints.
namespace cublas {
using Create = int(void** handle);
using Destroy = int(void* handle);
using SetStream = int(void* handle, void* stream);
using GemmEx = int(void* handle, int a_form, int b_form, int m, int n, int k, const void* alpha, const void* a,
                   int a_type, int a_stride, const void* b, int b_type, int b_stride, const void* beta, void* c,
                   int c_type, int c_stride, int compute_type, int algorithm);
enum { kPlain = 0, kTransposed = 1, kFloat = 0, kHalf = 2, kComputeFloat = 68, kAnyAlgorithm = -1 };
}  // namespace cublas

class Cublas {
 public:
  // Throws InputError if the library is not there, and GpuError if it does not start. `gpu` must outlive it.
  explicit Cublas(Gpu& gpu);

  // Queues c = a^T b + keep * c on the compute stream, adding in single precision. `a` and `b` have `side` columns of
  // `depth` half-precision numbers, and `c` has `side` columns of `side`.
  void multiply(const std::uint16_t* a, const std::uint16_t* b, float* c, int side, int depth, float keep) const;

 private:
  Gpu& gpu_;
  cublas::GemmEx* gemm_ = nullptr;
  std::shared_ptr<void> handle_;
};

}  // namespace shakedown
