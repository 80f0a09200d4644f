#include "benchmarks/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>

#include "platform/clock.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

std::vector<double> values_of(std::span<const Sample> samples) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), &Sample::value);
  return values;
}

bool median_is_steady(std::span<const Sample> samples) {
  constexpr std::size_t kFewest = 8;
  const std::size_t count = samples.size();
  if (count < kFewest) return false;
  std::vector<double> values = values_of(samples);
  const double middle = median(values);
  const double drift = median(values_of(samples.first(count / 2))) - median(values_of(samples.last(count / 2)));
  if (!(std::abs(drift) <= 0.02 * middle)) return false;

  // Whatever the distribution, the true median lies within 0.98 sqrt(n) places of the middle with 95% confidence.
  const auto n = static_cast<double>(count);
  const auto lower = static_cast<std::size_t>(n / 2 - 0.98 * std::sqrt(n));
  std::ranges::sort(values);
  return values[count - 1 - lower] - values[lower] <= 2 * 0.01 * middle;
}

}  // namespace

bool enough_samples(std::span<const Sample> samples, Seconds elapsed, const StoppingRule& rule) {
  if (samples.size() >= kMostSamples) return true;
  if (samples.size() < rule.least_samples) return false;
  return elapsed >= rule.limit || (elapsed >= rule.limit / 2 && median_is_steady(samples));
}

Samples time_work(const std::function<void()>& work, const StoppingRule& rule, const Communicator& ranks,
                  const std::function<void()>& prepare, const std::function<void()>& check) {
  // Every decision below rests on these two, which give all ranks the same answer.
  const auto elapsed = [&, start = Clock::now()] { return Seconds(ranks.max(seconds_since(start))); };
  const auto seconds_per_call = [&](std::uint64_t calls) {
    if (prepare) prepare();
    ranks.barrier();
    const auto start = Clock::now();
    for (std::uint64_t call = 0; call < calls; ++call) work();
    const double seconds = ranks.max(seconds_since(start));
    if (check) check();
    return seconds / static_cast<double>(calls);
  };

  // The warm-up also finds how long a call takes when nothing disturbs it.
  const Seconds warm_up = std::min(rule.limit / 10, Seconds(1));
  double shortest = std::numeric_limits<double>::infinity();
  for (std::uint64_t calls = 1;; calls *= prepare ? 1 : 2) {
    shortest = std::min(shortest, seconds_per_call(calls));
    if (elapsed() >= warm_up / 2) break;  // the next batch would take as long as all before it
  }

  // A millisecond hides the clock and the ranks' uneven exit from the barrier.
  const double sample_seconds = std::max(rule.limit.count() / 100, std::min(1e-3, warm_up.count()));
  const auto calls = prepare ? 1 : static_cast<std::uint64_t>(std::ceil(sample_seconds / std::max(shortest, 1e-9)));
  Samples samples;
  do {
    const double seconds = seconds_per_call(calls);
    samples.push_back({calendar_time(), seconds});
  } while (!enough_samples(samples, elapsed(), rule));
  return samples;
}

Samples rates(double amount, Samples seconds) {
  for (Sample& sample : seconds) sample.value = amount / sample.value;
  return seconds;
}

Samples scaled(Samples samples, double factor) {
  for (Sample& sample : samples) sample.value *= factor;
  return samples;
}

Samples single_sample(double value) { return {{calendar_time(), value}}; }

double median_of(std::span<const Sample> samples) { return median(values_of(samples)); }

}  // namespace shakedown
