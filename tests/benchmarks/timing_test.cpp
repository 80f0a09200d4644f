#include "benchmarks/timing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace shakedown {
namespace {

constexpr StoppingRule kTenSeconds{.limit = Seconds(10)};

Samples invented(int count, const std::function<double(int)>& value) {
  Samples samples(count);
  for (int i = 0; i < count; ++i) samples[i].value = value(i);
  return samples;
}

double constant(int /*index*/) { return 1; }

TEST(StoppingRule, SteadySamplesStopAtHalfTime) {
  EXPECT_FALSE(enough_samples(invented(50, constant), Seconds(4.9), kTenSeconds));
  EXPECT_TRUE(enough_samples(invented(50, constant), Seconds(5), kTenSeconds));
}

TEST(StoppingRule, AFewEqualSamplesAreNotSteady) {
  EXPECT_FALSE(enough_samples(invented(5, constant), Seconds(9), kTenSeconds));
}

TEST(StoppingRule, OutliersDoNotUnsettleTheMedian) {
  EXPECT_TRUE(enough_samples(invented(50, [](int i) { return i % 10 == 0 ? 9 : 1; }), Seconds(6), kTenSeconds));
}

TEST(StoppingRule, NoiseRunsUntilTimeIsUp) {
  const Samples noisy = invented(50, [](int i) { return 1 + 0.1 * (i % 5); });
  EXPECT_FALSE(enough_samples(noisy, Seconds(9.9), kTenSeconds));
  EXPECT_TRUE(enough_samples(noisy, Seconds(10), kTenSeconds));
}

TEST(StoppingRule, ALateSlowdownIsNotSteady) {
  EXPECT_FALSE(enough_samples(invented(100, [](int i) { return i < 70 ? 1 : 1.1; }), Seconds(6), kTenSeconds));
}

TEST(StoppingRule, BoundsTheCountBothWays) {
  EXPECT_FALSE(enough_samples(invented(2, constant), Seconds(99), kTenSeconds));
  EXPECT_TRUE(enough_samples(invented(3, constant), Seconds(99), kTenSeconds));
  EXPECT_TRUE(enough_samples(invented(kMostSamples, [](int i) { return i; }), Seconds(0), kTenSeconds));
}

TEST(TimeWork, BatchesShortWorkAndKeepsTheTimes) {
  const double before = single_sample(0)[0].time;
  std::size_t calls = 0;
  const Samples samples = time_work([&] { ++calls; }, {.limit = Seconds(0.2)});
  ASSERT_GE(samples.size(), 3U);
  EXPECT_GT(calls, 10 * samples.size());
  EXPECT_GE(samples.front().time, before);
  EXPECT_TRUE(std::ranges::is_sorted(samples, {}, &Sample::time));
}

TEST(TimeWork, GivesSecondsForOneCall) {
  const Samples samples = time_work([] { std::this_thread::sleep_for(Seconds(0.002)); }, {.limit = Seconds(0.02)});
  EXPECT_GE(median_of(samples), 0.002);
  EXPECT_EQ(median_of(rates(6, {{0, 2}})), 3);
}

TEST(TimeWork, PreparesEveryCallOutsideTheTiming) {
  bool prepared = false;
  const auto prepare = [&] {
    std::this_thread::sleep_for(Seconds(0.1));
    prepared = true;
  };
  const Samples samples = time_work([&] { EXPECT_TRUE(std::exchange(prepared, false)); }, {Seconds(0.01)}, {}, prepare);
  EXPECT_LT(median_of(samples), 0.1);
}

}  // namespace
}  // namespace shakedown
