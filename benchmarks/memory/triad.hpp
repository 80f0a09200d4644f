#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "benchmarks/context.hpp"
#include "platform/memory.hpp"

namespace shakedown {

// STREAM's triad, a = b + s c, on the OpenMP threads as they are pinned. Each thread sweeps the part that it touched
// first, so the threads must stay as they were at construction.
class Triad {
 public:
  static constexpr int kArrays = 3;

  // STREAM's rule: each array is at least four times the cache.
  static constexpr std::uint64_t out_of_cache(std::uint64_t cache_bytes) { return 4 * cache_bytes; }

  // The size of each array, rounded down to 4 KiB.
  explicit Triad(std::uint64_t array_bytes);

  // s changes every time, so that an earlier result cannot pass for this one.
  void sweep();
  // In a sweep, counted as STREAM counts: two reads and a write for each element.
  double bytes_moved() const { return kArrays * static_cast<double>(a_.size_bytes()); }
  // Compares every element of the last sweep, exactly, with a value computed from its index alone.
  Verification verify() const;

  std::span<double> result() { return a_; }

 private:
  Pages pages_;
  std::span<double> a_;
  std::span<double> b_;
  std::span<double> c_;
  double scale_ = 0;
};

}  // namespace shakedown
