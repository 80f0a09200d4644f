#include "reports/axis.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <random>

#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using enum Axis::Kind;

std::string laid(const Axis& axis, Extent values) {
  const Scale scale(axis, values, 0, 100);
  std::vector<std::string> labels;
  for (const Tick& tick : scale.ticks()) labels.push_back(tick.label);
  return scale.title() + ": " + joined(labels, ", ");
}

TEST(Axis, HasRoundTicksAndOwnsUpToWhatCouldMislead) {
  EXPECT_EQ(laid({"Rate", "B/s"}, {150e9, 171e9}), "Rate: 0, 50 GB/s, 100 GB/s, 150 GB/s, 200 GB/s");
  EXPECT_EQ(laid({"Rate", "", fitted}, {1001, 1003}),
            "Rate (axis does not start at zero): 1001, 1001.5, 1002, 1002.5, 1003");
  EXPECT_EQ(laid({"Time", "s"}, {2e-6, 4e-4}), "Time (logarithmic): 1 us, 10 us, 100 us, 1 ms");
  EXPECT_EQ(laid({"Time", "s", linear}, {0, 43200}), "Time: 0, 3 h, 6 h, 9 h, 12 h");
  EXPECT_EQ(laid({"Share", "%"}, {0.1, 0.19}), "Share: 0%, 5%, 10%, 15%, 20%");
  EXPECT_EQ(laid({"Date", "", date}, {1.8e9, 1.8e9 + 3e7}), "Date (2027, UTC): Apr 2027, Jul 2027, Oct 2027");
}

TEST(Axis, HoldsItsValuesAndEachLabelReadsAsItsPlace) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  std::uniform_real_distribution exponent(-9.0, 4.0);
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string unit = std::array{"", "s", "B/s", "flop/s"}.at(random() % 4);
    const double least = std::pow(10, 1.2 * exponent(random) + 4) * (random() % 8 == 0 ? -1 : 1);
    const double greatest = least + std::abs(least) * std::pow(10, exponent(random));
    const Scale scale({"", unit, std::array{from_zero, linear, fitted, logarithmic}.at(random() % 4)},
                      {least, greatest}, 0, 400);
    SCOPED_TRACE(testing::Message() << least << " to " << greatest << " " << unit);
    ASSERT_LT(scale(least), scale(greatest));
    ASSERT_THAT(scale.ticks().size(), testing::AllOf(testing::Ge(2U), testing::Le(6U)));
    for (const Tick& tick : scale.ticks())
      ASSERT_NEAR(scale(tick.label == "0" ? 0 : parse_quantity(tick.label, unit)), scale(tick.value), 1) << tick.label;
  }
}

}  // namespace
}  // namespace shakedown
