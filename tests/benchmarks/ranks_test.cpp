#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "tests/benchmarks/file_size_limit.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/benchmarks/network/pretended_node.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

class Ranks : public testing::Test {
 protected:
  void TearDown() override { pretended_node.clear(); }

  void one_node_each() const { pretended_node = "n" + std::to_string(world.rank()); }

  // Checks that `count` measurements reach rank 0, and none the others.
  std::vector<Measurement> run(const Benchmark& benchmark, const Facts& given, std::size_t count) const {
    auto measurements = measure(benchmark, given, world);
    EXPECT_EQ(measurements.size(), world.rank() == 0 ? count : 0);
    return measurements;
  }

  Communicator world = Communicator::world();
  bool last = world.rank() == world.size() - 1;
  Benchmark wrong_on_last_rank = toy([this](Context& context) {
    context.record({.metric = "toy.rate",
                    .samples = single_sample(world.rank()),
                    .verification = last ? Verification::wrong_answer("mine") : Verification::passed()});
  });
};

TEST_F(Ranks, AreTimedInStepByTheSlowest) {
  int calls = 0;
  const auto work = [&] {
    ++calls;
    if (last) std::this_thread::sleep_for(Seconds(0.001));
  };
  const double seconds = median_of(time_work(work, {Seconds(0.05)}, world));
  EXPECT_GE(seconds, 0.001);
  EXPECT_THAT(world.all_gather(calls), testing::Each(calls));
  EXPECT_THAT(world.all_gather(seconds), testing::Each(seconds));
}

TEST_F(Ranks, OneWrongRankFailsItsNode) {
  for (const Measurement& measurement : run(wrong_on_last_rank, {}, 1)) {
    EXPECT_EQ(measurement.outcome, Outcome::wrong_answer);
    EXPECT_EQ(measurement.detail, "mine");
  }
}

TEST_F(Ranks, EachNodeGetsItsOwnMeasurement) {
  one_node_each();
  for (const Measurement& measurement : run(wrong_on_last_rank, {}, world.size())) {
    const int rank = static_cast<int>(measurement.value);
    EXPECT_EQ(measurement.node, "n" + std::to_string(rank));
    EXPECT_EQ(measurement.peers.size(), world.size() - 1U);
    EXPECT_EQ(measurement.outcome, rank == world.size() - 1 ? Outcome::wrong_answer : Outcome::ok);
  }
}

TEST_F(Ranks, OneRanksRefusalIsEveryRanks) {
  Benchmark benchmark = toy([](Context&) { ADD_FAILURE() << "it ran"; });
  benchmark.check = [&](const Arguments&, const Resources& resources) {
    if (last) throw InputError("not on {} ranks", resources.ranks);
  };
  EXPECT_THAT(refusal(benchmark, {}, world), HasSubstr("not on " + std::to_string(world.size())));
}

TEST_F(Ranks, MemoryIsMeasuredOnceForADomain) {
  std::set<std::string> parts;
  for (const Measurement& measurement :
       measure(find_benchmark("memory"), {{"array-size", "1 MiB"}, {"seconds", "0.02"}}, world)) {
    EXPECT_TRUE(parts.insert(measurement.part).second);
    EXPECT_EQ(measurement.outcome, Outcome::ok);
  }
  EXPECT_EQ(parts.empty(), world.rank() != 0);
}

TEST_F(Ranks, AFilesystemErrorOnOneRankHangsNone) {
  const ScratchFolder folder;
  const Benchmark& filesystem = find_benchmark("filesystem");
  const Facts given{{"path", world.all_gather(folder.path().string())[0]}, {"size", "1 MiB"}, {"seconds", "0.01"}};
  for (const Measurement& measurement : run(filesystem, given, 2)) EXPECT_EQ(measurement.outcome, Outcome::ok);

  std::optional<FileSizeLimit> limit;
  if (last) limit.emplace(4096);
  for (const Measurement& measurement : run(filesystem, given, 2)) {
    EXPECT_EQ(measurement.outcome, Outcome::error);
    EXPECT_THAT(measurement.detail, HasSubstr("(errno 27)"));
  }
  limit.reset();
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace shakedown
