#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <set>
#include <thread>

#include "benchmarks/network/pairing.hpp"
#include "tests/benchmarks/file_size_limit.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/scratch_folder.hpp"

namespace {

std::string pretended_node;
int damaged_length = -1;

// What a link would deliver that flips a bit in messages of damaged_length.
const void* on_the_wire(const void* buffer, int count) {
  if (count != damaged_length) return buffer;
  static std::deque<std::string> in_flight;
  std::string& copy = in_flight.emplace_back(static_cast<const char*>(buffer), count);
  copy.back() ^= 1;
  return copy.data();
}

}  // namespace

// These stand in for the libraries' own, to put ranks on several nodes with a faulty link between them.
extern "C" int uname(utsname* name) noexcept {
  const auto status = static_cast<int>(syscall(SYS_uname, name));
  if (!pretended_node.empty()) std::memcpy(name->nodename, pretended_node.c_str(), pretended_node.size() + 1);
  return status;
}
int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  return PMPI_Send(on_the_wire(buf, count), count, datatype, dest, tag, comm);
}
int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return PMPI_Isend(on_the_wire(buf, count), count, datatype, dest, tag, comm, request);
}

namespace shakedown {
namespace {

using testing::HasSubstr;

class Ranks : public testing::Test {
 protected:
  void TearDown() override {
    pretended_node.clear();
    damaged_length = -1;
  }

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
  const Benchmark& network = find_benchmark("network");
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

TEST_F(Ranks, NetworkSweepsFromOneByteToFourMebibytes) {
  std::set<std::size_t> sizes;
  for (const Measurement& measurement : run(network, {{"seconds", "0.05"}}, 46)) {
    sizes.insert(std::stoul(measurement.parameters.at("bytes")));
    EXPECT_EQ(measurement.outcome, Outcome::ok) << measurement.detail;
    EXPECT_EQ(measurement.parameters.at("link"), "intra-node");
    EXPECT_GT(measurement.value, 0);
  }
  if (world.rank() == 0) {
    EXPECT_THAT(sizes, testing::IsSupersetOf({1U, 4U << 20}));
  }
}

TEST_F(Ranks, NetworkCoversEveryNode) {
  one_node_each();
  for (const Measurement& measurement : run(network, {{"seconds", "0.01"}, {"max-size", "1"}}, 2UL * world.size())) {
    EXPECT_EQ(measurement.outcome, Outcome::ok);
    EXPECT_EQ(measurement.parameters.at("link"), "inter-node");
    EXPECT_THAT(measurement.peers, testing::ElementsAre(testing::Ne(measurement.node)));
  }
}

TEST_F(Ranks, NetworkNoticesAFlippedBitAtThatSizeOnly) {
  damaged_length = 8;
  for (const Measurement& measurement : run(network, {{"seconds", "0.01"}, {"max-size", "16"}}, 10))
    EXPECT_EQ(measurement.outcome, measurement.parameters.at("bytes") == "8" ? Outcome::wrong_answer : Outcome::ok);
}

TEST_F(Ranks, NetworkAloneSaysHowToStartIt) { EXPECT_THAT(refusal(network), HasSubstr("mpirun -n 2")); }

TEST(Pairing, IsByNode) {
  using Nodes = std::vector<std::string>;
  using Rounds = std::vector<Round>;
  EXPECT_EQ(pair_by_node(Nodes{"a", "a", "a"}), (Rounds{Round{{0, 2}}}));
  EXPECT_EQ(pair_by_node(Nodes{"a", "a", "b", "b"}), (Rounds{Round{{0, 2}}}));
  EXPECT_EQ(pair_by_node(Nodes{"a", "b", "c", "d", "e", "a"}), (Rounds{Round{{0, 1}, {2, 3}}, Round{{4, 0}}}));
}

}  // namespace
}  // namespace shakedown
