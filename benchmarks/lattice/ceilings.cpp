#include "benchmarks/lattice/ceilings.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <vector>

#include "kernels/site/inline.hpp"
#include "platform/memory.hpp"
#include "store/statistics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/lattice/ceilings.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::qcd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Enough independent chains to fill every pipeline. Returns the flops, and leaves in `sink` what makes them necessary.
template <class T>
double multiply_add(volatile float& sink) {
  constexpr int kRounds = 1 << 14;
  const hn::ScalableTag<T> tag;
  const auto factor = hn::Set(tag, static_cast<T>(0.5 + 0 * sink));
  std::array<hn::Vec<decltype(tag)>, 12> chains;
  for (std::size_t k = 0; k < chains.size(); ++k) chains[k] = hn::Set(tag, static_cast<T>(k));
  for (int round = 0; round < kRounds; ++round) {
    SHAKEDOWN_UNROLL
    for (auto& chain : chains) chain = hn::MulAdd(chain, factor, factor);
  }
  for (const auto& chain : chains) sink = static_cast<float>(hn::GetLane(hn::SumOfLanes(tag, chain)));
  return 2.0 * kRounds * chains.size() * hn::Lanes(tag);
}

double multiply_adds(Precision precision) {
  volatile float sink = 0;
  return precision == Precision::single ? multiply_add<float>(sink) : multiply_add<double>(sink);
}

// In four streams, which keep more requests in flight than one.
void read_all(const float* data, std::size_t count) {
  const hn::ScalableTag<float> tag;
  auto bits = hn::Zero(tag);
  const std::size_t quarter = count / 4;
  for (const float* next = data; next < data + quarter; next += hn::Lanes(tag))
    bits = hn::Or(bits, hn::Or(hn::Or(hn::Load(tag, next), hn::Load(tag, next + quarter)),
                               hn::Or(hn::Load(tag, next + 2 * quarter), hn::Load(tag, next + 3 * quarter))));
  [[maybe_unused]] const volatile float sink = hn::GetLane(hn::SumOfLanes(tag, bits));
}

}  // namespace
}  // namespace shakedown::qcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::qcd {
namespace {

HWY_EXPORT(multiply_adds);
HWY_EXPORT(read_all);

// All threads of the node repeat work(), which returns how much it did, for the same while. Each times itself, so that
// neither their meeting nor one that is kept off its core lowers the ceiling.
double total_rate(const std::function<double()>& work, const Communicator& node) {
  using Clock = std::chrono::steady_clock;
  node.barrier();
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(40);
  double total = 0;
#pragma omp parallel reduction(+ : total)
  {
    std::vector<double> rates;
    for (Clock::time_point start = Clock::now(); start < end || rates.size() < 3; start = Clock::now()) {
      const double amount = work();
      rates.push_back(amount / std::chrono::duration<double>(Clock::now() - start).count());
    }
    total += median(rates);
  }
  return node.sum(total);
}

}  // namespace

double peak_flop_rate(Precision precision, const Communicator& node) {
  return total_rate([&] { return HWY_DYNAMIC_DISPATCH(multiply_adds)(precision); }, node);
}

double read_bandwidth(std::size_t bytes, const Communicator& node) {
  constexpr std::size_t kPage = 4096 / sizeof(float);
  const std::size_t each = (bytes / sizeof(float) / omp_get_max_threads() / kPage + 1) * kPage;
  const Pages pages(each * omp_get_max_threads() * sizeof(float));
  const auto own = [&] { return pages.as<float>().data() + each * omp_get_thread_num(); };
#pragma omp parallel
  std::fill_n(own(), each, 1.0F);
  const auto read = [&] {
    HWY_DYNAMIC_DISPATCH(read_all)(own(), each);
    return static_cast<double>(each * sizeof(float));
  };
  return total_rate(read, node);
}

}  // namespace shakedown::qcd
#endif
