#include "benchmarks/health/clock.hpp"

#include <gtest/gtest.h>

namespace shakedown {
namespace {

std::vector<Outcome> outcomes(const std::vector<ClockReading>& all) {
  std::vector<Outcome> found;
  found.reserve(all.size());
  for (const ClockReading& own : all) found.push_back(skew_figure(all, own, Seconds(1)).verification.outcome);
  return found;
}

using enum Outcome;

TEST(Skew, BlamesTheOddClockEvenIfItIsTheFirst) {
  const std::vector<ClockReading> all{{95}, {100}, {100.2}, {99.9}};
  EXPECT_EQ(outcomes(all), (std::vector{error, ok, ok, ok}));
  EXPECT_EQ(skew_figure(all, all[0], Seconds(1)).verification.detail,
            "the clock is 5 s behind the others, and 1 s is allowed");
}

TEST(Skew, NeitherBlamesNorPassesWithoutAMajority) {
  EXPECT_EQ(outcomes({{100}, {101.5}}), (std::vector{not_run, not_run}));
  EXPECT_EQ(outcomes({{100}, {100}, {109}, {109}}), std::vector(4, not_run));
  EXPECT_EQ(outcomes({{100}, {100.5}}), (std::vector{ok, ok}));
}

TEST(Skew, ASlowBarrierIsNoSkew) { EXPECT_EQ(outcomes({{100}, {100}, {102, 2}}), (std::vector{ok, ok, not_run})); }

}  // namespace
}  // namespace shakedown
