#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <vector>

#include "benchmarks/timing.hpp"
#include "platform/clock.hpp"

namespace shakedown {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return Seconds(std::chrono::steady_clock::now() - start).count();
}

// How long mean_time() samples.
struct Effort {
  Seconds limit{1};
  int least_calls = 3;  // made even when time is up, unless they would take more than kLong

  static constexpr Seconds kLong{0.1};
};

// The seconds of one call as OSU counts them, which time_work() does not: `work` gives the length of its own timed
// part, a sample is the mean over the ranks that `count`, and no barrier between samples breaks the ranks' rhythm.
// Collective: all ranks make the same number of calls, and get the same samples.
template <class Work>
Samples mean_time(const Work& work, Effort effort, const Communicator& ranks, bool count = true) {
  const auto batch = [&](std::int64_t calls) {
    double seconds = 0;
    for (std::int64_t call = 0; call < calls; ++call) seconds += work();
    return seconds / static_cast<double>(calls);
  };
  // The warm-up also finds how long a call takes.
  ranks.barrier();
  double each = 0;
  for (std::int64_t calls = 1; each * static_cast<double>(calls) < std::min(effort.limit.count() / 10, 1.0); calls *= 2)
    each = ranks.max(seconds_of([&] { batch(calls); })) / static_cast<double>(calls);

  const double time = std::max(0.85 * effort.limit.count(), std::min(effort.least_calls * each, Effort::kLong.count()));
  std::vector<double> means(static_cast<std::size_t>(std::clamp(time / std::max(each, 1e-3) + 0.01, 3.0, 30.0)));
  const auto calls = std::max<std::int64_t>(1, std::llround(time / each / static_cast<double>(means.size())));
  Samples samples;
  for (double& mean : means) {
    mean = batch(calls) * (count ? 1 : 0);
    samples.push_back({calendar_time()});
  }
  ranks.sum(means);
  const double counted = ranks.sum(count ? 1 : 0);
  for (std::size_t i = 0; i < means.size(); ++i) samples[i].value = means[i] / counted;
  return samples;
}

}  // namespace shakedown
