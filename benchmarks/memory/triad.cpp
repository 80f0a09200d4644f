#include "benchmarks/memory/triad.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/memory/triad.cpp"
#include <hwy/foreach_target.h>
// The line above includes this file again for each instruction set, and must come first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::HWY_NAMESPACE {
namespace {

// Streaming stores spare the read of `a` that STREAM's count leaves out.
void triad(double* a, const double* b, const double* c, double scale, std::size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<double> d;
  const auto s = hn::Set(d, scale);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d))
    hn::Stream(hn::MulAdd(s, hn::Load(d, c + i), hn::Load(d, b + i)), d, a + i);
  hwy::FlushStream();
}

}  // namespace
}  // namespace shakedown::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown {
namespace {

HWY_EXPORT(triad);

constexpr std::size_t kPage = 4096 / sizeof(double);  // in elements

// Whole numbers small enough that b + s c is exact, fused or not, and never the same for long.
double b_at(std::size_t index) { return static_cast<std::int32_t>(index * 0x9E3779B1); }
double c_at(std::size_t index) { return static_cast<std::int32_t>((index * 0x85EBCA77) | 1); }
constexpr double kScales = 1 << 20;

// Calls body(begin, end) on each thread, always with the same whole pages.
template <class Body>
void on_each_thread(std::size_t count, const Body& body) {
#pragma omp parallel
  {
    const auto boundary = [&](std::size_t thread) { return count / kPage * thread / omp_get_num_threads() * kPage; };
    body(boundary(omp_get_thread_num()), boundary(omp_get_thread_num() + 1));
  }
}

}  // namespace

Triad::Triad(std::uint64_t array_bytes) : pages_(kArrays * array_bytes) {
  const std::size_t count = array_bytes / sizeof(double) / kPage * kPage;
  a_ = pages_.as<double>().subspan(0, count);
  b_ = pages_.as<double>().subspan(count, count);
  c_ = pages_.as<double>().subspan(2 * count, count);
  on_each_thread(count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      a_[i] = 0;
      b_[i] = b_at(i);
      c_[i] = c_at(i);
    }
  });
}

void Triad::sweep() {
  scale_ = scale_ < kScales ? scale_ + 1 : 1;
  on_each_thread(a_.size(), [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(triad)(a_.data() + begin, b_.data() + begin, c_.data() + begin, scale_, end - begin);
  });
}

Verification Triad::verify() const {
  const auto expected = [&](std::size_t i) { return b_at(i) + scale_ * c_at(i); };
  std::size_t wrong = 0;
  std::size_t first = a_.size();
#pragma omp parallel for schedule(static) reduction(+ : wrong) reduction(min : first)
  for (std::size_t i = 0; i < a_.size(); ++i) {
    if (a_[i] == expected(i)) continue;
    ++wrong;
    first = std::min(first, i);
  }
  if (wrong == 0) return Verification::passed();
  return Verification::wrong_answer(fmt::format("{} of {} triad results are wrong; element {} is {}, not {}", wrong,
                                                a_.size(), first, a_[first], expected(first)));
}

}  // namespace shakedown
#endif
