#pragma once

#include <array>

#include "kernels/gpu/launch.hpp"
#include "kernels/site/inline.hpp"
#include "kernels/step.hpp"

// From a step's partial norms to the solver's next factors, in a fixed order and without the host.
namespace shakedown::qcd::gpu {

struct DeviceScalars {
  Scalars scalars;
  std::array<double, kFactors> factors{};
};

// Each block of kMostThreads leaves the sum of its share of `terms` in `sums`.
struct SumKernel {
  static constexpr int kPhases = 3;
  static constexpr int kFan = 16;
  static_assert(kFan * kFan == kMostThreads);
  struct Registers {};

  const double* terms = nullptr;
  std::size_t count = 0;
  double* sums = nullptr;

  static constexpr bool meets_before(int /*phase*/) { return true; }

  template <int Phase>
  SHAKEDOWN_INLINE void run(const Thread& thread, Registers& /*unused*/) const {
    auto* shared = static_cast<double*>(thread.shared);
    double sum = 0;
    if constexpr (Phase == 0) {
      const std::size_t threads = std::size_t{thread.shape.blocks} * kMostThreads;
      for (std::size_t k = std::size_t{thread.block} * kMostThreads + thread.x; k < count; k += threads)
        sum += terms[k];
      shared[thread.x] = sum;
    } else if (thread.x < (Phase == 1 ? kFan : 1)) {
      for (int k = 0; k < kFan; ++k) sum += shared[thread.x + k * (Phase == 1 ? kFan : 1)];
      (Phase == 1 ? shared[thread.x] : sums[thread.block]) = sum;
    }
  }
};

// One thread. It adds `sum`, if there is one, to the pending norm; and records that, if `norm` is one that reduces.
struct RecordKernel {
  static constexpr int kPhases = 1;
  struct Registers {};

  DeviceScalars* device = nullptr;
  const double* sum = nullptr;
  Norm norm = Norm::none;
  double total = 0;  // over all ranks; used if there is no `sum`

  static constexpr bool meets_before(int /*phase*/) { return false; }

  template <int Phase>
  SHAKEDOWN_INLINE void run(const Thread& /*thread*/, Registers& /*unused*/) const {
    Scalars scalars = device->scalars;
    if (sum) scalars.pending += *sum;
    if (norm == Norm::direction || norm == Norm::residual) scalars.record(norm, sum ? scalars.pending : total);
    device->scalars = scalars;
    for (int k = 0; k < kFactors; ++k) device->factors[k] = scalars[static_cast<Factor>(k)];
  }
};

}  // namespace shakedown::qcd::gpu
