// A libcublas.so.13 that multiplies on an emulated stream. With STAND_IN_CUBLAS_FAULT=always every product has one
// entry too large by 1, and with "once" only the fortieth has.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "tests/emulated_gpu/queue.hpp"

namespace {

constexpr int kNotSupported = 15;

struct Handle {
  shakedown::Queue* stream = nullptr;
  int products = 0;
};

// For normal numbers.
float widened(std::uint16_t half) {
  return std::ldexp(static_cast<float>((half & 0x3ff) | 0x400), (half >> 10 & 0x1f) - 25) *
         (half >> 15 != 0 ? -1.F : 1.F);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
extern "C" {

int cublasCreate_v2(Handle** handle) {
  *handle = new Handle;
  return 0;
}
int cublasDestroy_v2(Handle* handle) {
  delete handle;
  return 0;
}
int cublasSetStream_v2(Handle* handle, shakedown::Queue* stream) {
  handle->stream = stream;
  return 0;
}

int cublasGemmEx(Handle* handle, int a_form, int b_form, int m, int n, int k, const float* alpha,
                 const std::uint16_t* a, int a_type, int a_stride, const std::uint16_t* b, int b_type, int b_stride,
                 const float* beta, float* c, int c_type, int c_stride, int compute_type, int) {
  if (a_form != 1 || b_form != 0 || a_type != 2 || b_type != 2 || c_type != 0 || compute_type != 68)
    return kNotSupported;
  const char* planted = std::getenv("STAND_IN_CUBLAS_FAULT");
  const std::string_view fault = planted ? planted : "";
  const bool wrong = fault == "always" || (++handle->products == 40 && fault == "once");
  handle->stream->launch([=, scale = *alpha, keep = *beta] {
    for (int column = 0; column < n; ++column)
      for (int row = 0; row < m; ++row) {
        float sum = wrong && row == 3 && column == 5 ? 1 : 0;
        for (int i = 0; i < k; ++i) sum += widened(a[row * a_stride + i]) * widened(b[column * b_stride + i]);
        float& entry = c[column * c_stride + row];
        entry = scale * sum + (keep == 0 ? 0 : keep * entry);
      }
  });
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
