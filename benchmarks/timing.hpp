#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "benchmarks/parameter.hpp"
#include "platform/communicator.hpp"
#include "store/measurement.hpp"

namespace shakedown {

using Samples = std::vector<Sample>;

// When to stop sampling.
struct StoppingRule {
  Seconds limit{1};
  std::size_t least_samples = 3;  // taken even when time is up
};

constexpr std::size_t kMostSamples = 1000;

// True when time is up, when there are kMostSamples, or when half of the time has gone and the median is steady: known
// to 1% at 95% confidence, and within 2% in the earlier and the later half of the samples.
bool enough_samples(std::span<const Sample> samples, Seconds elapsed, const StoppingRule& rule);

// The seconds that one call of `work` takes, sampled after a warm-up until enough_samples(). Short work is called many
// times to a sample, unless there is a `prepare`, which runs untimed before every call.
// `check` runs untimed after every sample, and in the warm-up, before later work can overwrite a wrong result.
// Collective: all ranks make the same number of calls, in step, and get the slowest rank's times.
Samples time_work(const std::function<void()>& work, const StoppingRule& rule, const Communicator& ranks = {},
                  const std::function<void()>& prepare = {}, const std::function<void()>& check = {});

// `amount` (of flops, of bytes) divided by each sample.
Samples rates(double amount, Samples seconds);
Samples scaled(Samples samples, double factor);
// For a figure that is computed and not timed.
Samples single_sample(double value);
double median_of(std::span<const Sample> samples);

}  // namespace shakedown
