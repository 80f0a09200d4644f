#pragma once

#include <array>
#include <chrono>

#include "benchmarks/timing.hpp"
#include "platform/clock.hpp"

namespace shakedown {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return Seconds(std::chrono::steady_clock::now() - start).count();
}

// time_work() as OSU counts: `work` gives the seconds of its timed part, and a sample is their mean over the ranks that
// `count`, where time_work() would give the slowest rank's. Collective.
template <class Work>
Samples mean_time(const Work& work, const StoppingRule& rule, const Communicator& ranks, bool count = true) {
  double seconds = 0;
  double calls = 0;
  Samples samples;
  const auto timed = [&] {
    seconds += work();
    ++calls;
  };
  const auto close_sample = [&] {
    std::array sums{count ? seconds / calls : 0, count ? 1.0 : 0};
    ranks.sum(sums);
    samples.push_back({calendar_time(), sums[0] / sums[1]});
    seconds = calls = 0;
  };
  const auto after_warm_up = std::ssize(time_work(timed, rule, ranks, {}, close_sample));
  return {samples.end() - after_warm_up, samples.end()};
}

}  // namespace shakedown
