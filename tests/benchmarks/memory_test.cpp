#include <gmock/gmock.h>

#include <cmath>

#include "benchmarks/memory/triad.hpp"
#include "platform/instruction_set.hpp"
#include "tests/benchmarks/measure.hpp"

namespace shakedown {
namespace {

TEST(Triad, IsRightOnEveryInstructionSet) {
  for (const std::string& name : instruction_sets()) {
    use_instruction_set(name);
    for (const std::uint64_t pages : {1, 7, 600}) {
      Triad triad(pages * 4096 + 100);
      triad.sweep();
      EXPECT_TRUE(triad.verify().ok()) << name;
      EXPECT_EQ(triad.bytes_moved(), pages * 3 * 4096);
    }
  }
}

TEST(Triad, NoticesOneBitANanAndAStaleResult) {
  Triad triad(1 << 16);
  EXPECT_FALSE(triad.verify().ok());
  triad.sweep();
  double& last = triad.result().back();
  const double stale = last;
  triad.sweep();
  for (const double wrong : {std::nextafter(last, HUGE_VAL), std::nan(""), stale}) {
    last = wrong;
    EXPECT_EQ(triad.verify().outcome, Outcome::wrong_answer);
    EXPECT_THAT(triad.verify().detail, testing::HasSubstr("element 8191"));
  }
}

TEST(Memory, MeasuresEachDomain) {
  unsetenv("OMP_NUM_THREADS");
  const auto measurements = measure(find_benchmark("memory"), {{"array-size", "1 MiB"}, {"seconds", "0.02"}});
  ASSERT_EQ(measurements.size(), Topology::here().numa_domains().size());
  for (const Measurement& measurement : measurements) {
    EXPECT_THAT(measurement.part, testing::StartsWith("numa"));
    EXPECT_EQ(measurement.outcome, Outcome::ok);
    EXPECT_GT(measurement.value, 0);
    EXPECT_EQ(measurement.parameters.at("array_bytes"), "1048576");
  }
}

TEST(Memory, ShrinksToTheBudgetButNeverIntoTheCache) {
  const Benchmark& memory = find_benchmark("memory");
  const Arguments defaults(memory.parameters, {});
  EXPECT_NO_THROW(check_arguments(memory, defaults, Resources{.cache_bytes = 32 << 20, .memory_budget = 400 << 20}));
  EXPECT_THROW(check_arguments(memory, defaults, Resources{.cache_bytes = 32 << 20, .memory_budget = 300 << 20}),
               InputError);
  EXPECT_THAT(refusal(memory, {{"array-size", "1000 TB"}}), testing::HasSubstr("does not fit in memory"));
}

}  // namespace
}  // namespace shakedown
