#include <gmock/gmock.h>
#include <sys/mman.h>

#include <deque>
#include <set>
#include <thread>

#include "benchmarks/network/collective_calls.hpp"
#include "platform/files.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/benchmarks/network/pretended_node.hpp"
#include "tests/benchmarks/network/sysfs_tree.hpp"
#include "tests/eventually.hpp"

namespace {

int damaged_length = -1;
std::function<void(int bytes)> on_send;

// What a link would deliver that flips a bit in messages of damaged_length.
const void* on_the_wire(const void* buffer, int count) {
  if (on_send) on_send(count);
  if (count != damaged_length) return buffer;
  static std::deque<std::string> in_flight;
  std::string& copy = in_flight.emplace_back(static_cast<const char*>(buffer), count);
  copy.back() ^= 1;
  return copy.data();
}

}  // namespace

// These stand in for the library's own, to make a faulty link.
int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  return PMPI_Send(on_the_wire(buf, count), count, datatype, dest, tag, comm);
}
int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return PMPI_Isend(on_the_wire(buf, count), count, datatype, dest, tag, comm, request);
}
int MPI_Ialltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                  MPI_Datatype recvtype, MPI_Comm comm, MPI_Request* request) {
  return PMPI_Ialltoall(sendbuf, sendcount == damaged_length ? 1 : sendcount, sendtype, recvbuf,
                        recvcount == damaged_length ? 1 : recvcount, recvtype, comm, request);
}
int MPI_Iallreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype,
                         datatype == MPI_FLOAT && 4 * count == damaged_length ? MPI_MAX : op, comm, request);
}

namespace shakedown {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Network : public testing::Test {
 protected:
  void TearDown() override {
    pretended_node.clear();
    damaged_length = -1;
    on_send = nullptr;
  }

  void one_node_each() const { pretended_node = "n" + std::to_string(world.rank()); }

  // By metric, and empty on all ranks but the first.
  std::map<std::string, std::vector<Measurement>> run(const char* name, Facts given) const {
    given.insert({"seconds", "0.001"});
    std::map<std::string, std::vector<Measurement>> found;
    for (const Measurement& measurement : measure(find_benchmark(name), given, world))
      found[measurement.metric].push_back(measurement);
    return found;
  }

  // Checks that all went well, and that there are so many figures of these metrics.
  auto run_well(const char* name, const Facts& given, const std::map<std::string, int>& counts) const {
    auto found = run(name, given);
    for (const auto& [metric, count] : counts) EXPECT_EQ(std::ssize(found[metric]), first ? count : 0) << metric;
    for (const auto& [metric, measurements] : found)
      for (const Measurement& measurement : measurements) {
        EXPECT_EQ(measurement.outcome, Outcome::ok) << metric << ": " << measurement.detail;
        EXPECT_TRUE(measurement.value > 0 || metric == "port.errors") << metric;
      }
    return found;
  }

  SysfsTree tree;
  Communicator world = Communicator::world();
  int size = world.size();
  bool first = world.rank() == 0;
  bool last = world.rank() == size - 1;
};

TEST_F(Network, SweepsFromOneByteToFourMebibytes) {
  if (size > 2) GTEST_SKIP() << "the other ranks would only sleep";
  auto found = run_well("network", {},
                        {{"network.latency", 23},
                         {"network.latency_p50", 23},
                         {"network.latency_p99", 23},
                         {"network.bandwidth", 23},
                         {"network.two_way_bandwidth", 23}});
  if (!first) return;
  EXPECT_EQ(found["network.bandwidth"].back().parameters.at("bytes"), "4194304");
  EXPECT_EQ(found["network.bandwidth"].back().parameters.at("link"), "intra-node");
  EXPECT_EQ(found["network.transport"].at(0).provenance.at("transport"), "shared-memory");
  EXPECT_LE(found["network.latency_p50"].at(0).value, found["network.latency_p99"].at(0).value);
}

TEST_F(Network, CoversEveryNode) {
  one_node_each();
  auto found = run_well("network", {{"max-size", "1"}}, {{"network.latency", size}, {"network.transport", size}});
  for (const Measurement& measurement : found["network.bandwidth"]) {
    EXPECT_EQ(measurement.parameters.at("link"), "inter-node");
    EXPECT_THAT(measurement.peers, ElementsAre(testing::Ne(measurement.node)));
  }
}

TEST_F(Network, NoticesAFlippedBitAtThatSizeOnly) {
  damaged_length = 8;
  for (const auto& [metric, measurements] : run("network", {{"min-size", "4"}, {"max-size", "16"}}))
    for (Measurement measurement : measurements)
      EXPECT_EQ(measurement.outcome, measurement.parameters["bytes"] == "8" ? Outcome::wrong_answer : Outcome::ok);
}

TEST_F(Network, RefusesWhatCannotWork) {
  const Benchmark& network = find_benchmark("network");
  EXPECT_THAT(refusal(network), HasSubstr("mpirun -n 2"));
  EXPECT_THAT(refusal(network, {{"measure", "latncy"}}), HasSubstr("did you mean \"latency\""));
  EXPECT_THAT(refusal(network, {{"min-size", "8"}, {"max-size", "4"}}), HasSubstr("more than max-size"));
  EXPECT_THAT(refusal(network, {{"device", "gpu"}, {"gpu", "7"}}, world), HasSubstr("there is no GPU 7"));
}

TEST_F(Network, ProvesRdmaAndWatchesThePort) {
  one_node_each();
  tree.add_port();
  const Facts given{{"min-size", "1 MiB"}, {"max-size", "1 MiB"}, {"measure", "bandwidth"}};
  auto bypassed = run("network", {{"max-size", "1"}});
  for (const Measurement& proof : bypassed["network.transport"]) EXPECT_EQ(proof.outcome, Outcome::error);

  std::uint64_t sent = 0;
  on_send = [&](int bytes) {
    if (bytes == 256 << 10) tree.set("counters/port_xmit_data", std::to_string((sent += bytes) / 4));
    if (bytes == 1 << 20 && first) tree.set("counters/port_rcv_errors", "2");
  };
  auto found = run("network", given);
  EXPECT_EQ(std::ssize(found["port.errors"]), first ? size : 0);
  for (const Measurement& errors : found["port.errors"])
    EXPECT_EQ(errors.outcome, errors.node == "n0" ? Outcome::error : Outcome::ok);
  for (const Measurement& proof : found["network.transport"]) EXPECT_EQ(proof.outcome, Outcome::ok) << proof.detail;
  if (!first) return;
  EXPECT_EQ(found["network.bandwidth"].at(0).provenance.at("transport"), "rdma");
  EXPECT_DOUBLE_EQ(found["network.port_share"].at(0).value, found["network.bandwidth"].at(0).value / 50e9);
}

TEST_F(Network, SendsFromGpuMemoryOrThroughTheHost) {
  if (size > 2) GTEST_SKIP() << "two ranks suffice";
  for (const char* device : {"gpu", "gpu-staged"}) {
    auto found = run_well("network", {{"device", device}, {"min-size", "2048"}, {"max-size", "2048"}},
                          {{"network.two_way_bandwidth", 1}});
    for (const Measurement& measurement : found["network.latency"])
      EXPECT_EQ(measurement.parameters.at("device"), device);
    run_well("collectives", {{"device", device}, {"min-size", "8"}, {"max-size", "8"}}, {});
  }
}

TEST_F(Network, CountsTheMessagesOfAllRanksOfANode) {
  run_well("message-rate", {{"max-size", "2"}}, {{"network.message_rate", 2}});
  pretended_node = world.rank() % 2 == 0 ? "even" : "odd";
  auto found = run_well("message-rate", {{"max-size", "2"}}, {{"network.message_rate", 4}});
  for (const Measurement& measurement : found["network.message_rate"])
    EXPECT_EQ(measurement.parameters.at("pairs"), std::to_string(size / 2));
}

TEST_F(Network, MeasuresEveryPairBothWaysAndRetestsTheSlowSender) {
  one_node_each();
  on_send = [&](int bytes) {
    if (bytes == 1 << 16 && last) std::this_thread::sleep_for(Seconds(0.01));
  };
  std::set<std::pair<std::string, std::string>> ways;
  std::set<std::string> retested;
  auto found = run_well("links", {{"size", "64 KiB"}, {"measure", "bandwidth"}, {"retests", "1"}}, {});
  for (const Measurement& link : found["network.pair_bandwidth"]) {
    if (link.parameters.contains("retest"))
      retested.insert(link.node);
    else
      EXPECT_TRUE(ways.emplace(link.node, link.peers.at(0)).second);
  }
  EXPECT_EQ(std::ssize(ways), first ? size * (size - 1) : 0);
  EXPECT_EQ(retested.contains("n" + std::to_string(size - 1)), first);
}

TEST_F(Network, SamplesRoundsAboveASetSizeAndKeepsDamageToItsDirection) {
  one_node_each();
  if (first) damaged_length = 64;
  auto found =
      run("links", {{"size", "64"}, {"every-pair-up-to", "4"}, {"rounds", "3"}, {"retests", "0"}, {"serial", "true"}});
  EXPECT_EQ(std::ssize(found["network.pair_latency"]), first ? 2 * (size / 2) * std::min(3, size - 1) : 0);
  for (const Measurement& link : found["network.pair_bandwidth"])
    EXPECT_EQ(link.outcome, link.node == "n0" ? Outcome::wrong_answer : Outcome::ok);
}

TEST_F(Network, SaysWhoIsAwaitedAndHasKeptWhatWasFinished) {
  one_node_each();
  const std::filesystem::path missed = world.all_gather(tree.path().string())[0] + "/missed";
  int kept = 0;
  int kept_before_hang = -1;
  // It hangs in its first test of latency, which comes after that round's bandwidths, until its partner says so.
  on_send = [&](int bytes) {
    if (bytes != 8 || !first || kept_before_hang >= 0) return;
    kept_before_hang = kept;
    EXPECT_TRUE(eventually([&] { return std::filesystem::exists(missed); }));
  };
  const auto stall = [&](const Stall& report) {
    if (report.awaited.starts_with("n0 in round")) write_whole(missed, "");
  };
  const Benchmark& links = find_benchmark("links");
  const Facts given{{"size", "64"}, {"seconds", "0.001"}, {"patience", "1"}, {"retests", "0"}};
  run_benchmark(links, Arguments(links.parameters, given), world,
                {.record = [&](const Measurement& one) { kept += one.metric == "network.pair_bandwidth" ? 1 : 0; },
                 .stall = stall});
  EXPECT_EQ(kept_before_hang > 0, first);
}

TEST_F(Network, CollectivesGrowWithTheJob) {
  one_node_each();
  const int smaller_jobs = size == 2 ? 0 : 2;
  auto found = run_well("collectives", {{"max-size", "8"}},
                        {{"network.mpi_init", size},
                         {"network.barrier", size + smaller_jobs},
                         {"network.allreduce", 2 * (size + smaller_jobs)},
                         {"network.alltoall", 4 * (size + smaller_jobs)}});
  if (!first) return;
  EXPECT_EQ(found["network.barrier"].front().parameters.at("nodes"), "2");
  EXPECT_EQ(found["network.barrier"].back().parameters.at("nodes"), std::to_string(size));
}

TEST_F(Network, CollectivesAreVerified) {
  const Benchmark& collectives = find_benchmark("collectives");
  const Arguments arguments(collectives.parameters, {});
  const Sink sink;
  const Buffers buffers(Context(collectives, arguments, world, sink, Caller::user), 1024);
  world.yield_while_waiting();  // so that it makes the calls that are damaged
  damaged_length = 64;
  for (const auto time : {time_allreduce, time_alltoall}) {
    EXPECT_EQ(time(world, buffers, 32, {Seconds(0.001)}).verification.outcome, Outcome::ok);
    EXPECT_EQ(time(world, buffers, 64, {Seconds(0.001)}).verification.outcome, Outcome::wrong_answer);
  }
}

TEST_F(Network, BisectionAndCongestion) {
  one_node_each();
  run_well("bisection", {{"size", "1 KiB"}, {"cuts", "2"}}, {{"network.bisection", 2 * size}});
  EXPECT_THAT(find_benchmark("congestion").hazards({}), testing::SizeIs(1));
  if (size < 4) return;
  run_well("congestion", {}, {{"network.congestion_impact", 6 * size}, {"network.ring_bandwidth", 4 * size}});
  damaged_length = 128 << 10;
  auto found = run("congestion", {});
  for (const Measurement& measurement : found["network.ring_bandwidth"])
    EXPECT_EQ(measurement.outcome, Outcome::wrong_answer);
}

// It comes last, since it leaves a message unfinished.
TEST_F(Network, MemoryThatMpiCannotReachIsFoundWithoutACrash) {
  const std::span memory(static_cast<std::byte*>(mmap(nullptr, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
                         8192);
  EXPECT_FALSE(mpi_can_reach(memory.first(4096), memory.last(4096)));
}

}  // namespace
}  // namespace shakedown
