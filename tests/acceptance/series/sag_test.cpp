#include "acceptance/series/sag.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "acceptance/judge.hpp"
#include "tests/example_run.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr double kHour = 3600;
constexpr double kStart = 1.8e9;

// A share of the usual rate, by the seconds since the start.
using Course = std::function<double(double)>;

Course drop(double from, double to, double share) {
  return [=](double time) { return time >= from && time < to ? share : 1; };
}

std::optional<Sag> sag_of(const Course& course, double length = 12 * kHour, double noise = 0.01, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution scatter(0.0, noise);
  std::vector<double> times;
  std::vector<double> values;
  const double step = std::min(48.0, length / 30);
  for (int sample = 0; sample * step < length; ++sample) {
    times.push_back(kStart + sample * step);
    values.push_back(1e12 * course(sample * step) * std::exp(scatter(random)));
  }
  return find_sag(times, values, 0.05);
}

TEST(Sag, NoiseOfAnySizeIsNone) {
  for (unsigned seed = 0; seed < 40; ++seed)
    for (const double noise : {0.005, 0.03, 0.1, 0.3})
      for (const double length : {30.0, 1800.0, 12 * kHour})
        EXPECT_FALSE(sag_of([](double) { return 1; }, length, noise, seed)) << seed << " " << noise << " " << length;
}

TEST(Sag, NorIsATurboBurstAWarmUpASlowStartOrOneBadMinute) {
  EXPECT_FALSE(sag_of(drop(0, 90, 1.3)));
  EXPECT_FALSE(sag_of([](double time) { return 1 + 0.07 * std::exp(-time / 900); }));
  EXPECT_FALSE(sag_of(drop(0, kHour, 0.5)));
  EXPECT_FALSE(sag_of(drop(kHour, kHour + 90, 0.05)));
  EXPECT_FALSE(sag_of([](double time) { return std::fmod(time, 480) < 48 ? 0 : 1; }));
}

TEST(Sag, AStepIsFoundWhereItHappened) {
  for (unsigned seed = 0; seed < 20; ++seed)
    for (const double from : {480.0, 6 * kHour, 11.6 * kHour}) {
      const Sag sag = sag_of(drop(from, 99 * kHour, 0.85), 12 * kHour, 0.01, seed).value_or(Sag{});
      EXPECT_NEAR(48.0 * static_cast<double>(sag.begin), from, 48);
      EXPECT_NEAR(sag.low / sag.level, 0.85, 0.02);
    }
}

TEST(Sag, SoAreASlideARecoveryAndATenfoldDropInHalfAMinute) {
  EXPECT_TRUE(sag_of([](double time) { return 1 - 0.15 * time / (12 * kHour); }));
  EXPECT_EQ(sag_of(drop(kHour, 2 * kHour, 0.8)).value_or(Sag{}).end, 150U);
  for (unsigned seed = 0; seed < 20; ++seed) EXPECT_TRUE(sag_of(drop(15, 30, 0.1), 30, 0.15, seed));
}

TEST(Sag, TheWaitBetweenJobsIsNoTimeUnderLoad) {
  std::vector<double> times;
  std::vector<double> values;
  for (int sample = 0; sample < 100; ++sample) {
    times.push_back(48 * sample + (sample >= 50 ? 5 * kHour : 0));
    values.push_back(sample >= 48 && sample < 52 ? 80 : 100);
  }
  EXPECT_FALSE(find_sag(times, values, 0.05));
}

class SeriesJudge : public testing::Test {
 protected:
  void add(const std::string& metric, const std::string& part, double usual, const Course& course) {
    const bool rate = metric.ends_with("rate");
    const Metric declared{.name = metric,
                          .unit = rate ? "flop/s" : "",
                          .better = rate ? Better::higher : Better::neither,
                          .subsystem = "cpu",
                          .least_gap = rate ? 0.05 : 0,
                          .kind = MetricKind::series};
    add_new(run.metrics, {&declared, 1});
    Measurement series = measured("n1", metric, usual, {}, part);
    series.samples.clear();
    for (int minute = 0; minute < 120; ++minute)
      series.samples.push_back({kStart + 60 * minute, usual * course(60 * minute)});
    run.measurements.add(series);
  }

  Finding only_finding() const {
    const Judgement judgement = judge(run);
    EXPECT_EQ(judgement.verdict, Verdict::fail);
    EXPECT_EQ(judgement.nodes.at(0).findings.size(), 1U);
    return judgement.nodes.at(0).findings.at(0);
  }

  shakedown::Run run{.nodes = {"n1"}};
  const Course steady = drop(0, 0, 1);
  const Course late = drop(1.5 * kHour, 9 * kHour, 0.7);
};

TEST_F(SeriesJudge, GivesOneFindingWithWhatTheSensorsSaid) {
  add("burnin.hop_rate", "", 2e12, late);
  add("burnin.solve_rate", "", 1e11, drop(1.5 * kHour, 9 * kHour, 0.8));
  for (const char* core : {"core0", "core1"}) add("burnin.core_rate", core, 1e12, late);
  add("burnin.megahertz", "", 3000, late);
  add("burnin.watts", "node", 600, steady);
  const Finding finding = only_finding();
  EXPECT_EQ(finding.cause, "sag");
  EXPECT_EQ(finding.part, "");
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("burnin.hop_rate fell by 30% from 2 TFlop/s to 1.4 TFlop/s"),
                    HasSubstr("09:30:00 UTC, and stayed there"), HasSubstr("burnin.megahertz went from 3000 to 2100"),
                    testing::Not(HasSubstr("watts"))));
}

TEST_F(SeriesJudge, NamesTheCoresThatTheNodesRateHides) {
  add("burnin.hop_rate", "", 2e12, steady);
  for (int core = 0; core < 64; ++core)
    add("burnin.core_rate", fmt::format("core{}", core), 1e11, core == 17 || core == 18 ? late : steady);
  EXPECT_EQ(only_finding().part, "core[17-18]");
}

TEST_F(SeriesJudge, NamesTheGpu) {
  add("burnin.hop_rate", "gpu 0000:01:00.0", 2e12, steady);
  add("burnin.hop_rate", "gpu 0000:02:00.0", 2e12, late);
  EXPECT_EQ(only_finding().part, "gpu 0000:02:00.0");
}

}  // namespace
}  // namespace shakedown
