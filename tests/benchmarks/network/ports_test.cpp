#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "benchmarks/network/pairing.hpp"
#include "benchmarks/network/port_watch.hpp"
#include "benchmarks/network/transport.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/benchmarks/network/sysfs_tree.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// "error narrow_link: the sentence"
std::string told(const Verification& verification) {
  if (verification.cause.empty()) return std::string(to_string(verification.outcome));
  return fmt::format("{} {}: {}", to_string(verification.outcome), verification.cause, verification.detail);
}

class Ports : public testing::Test {
 protected:
  Ports() { tree.add_port(); }

  static std::vector<std::string> states(const Facts& given = {}) {
    std::vector<std::string> lines;
    for (Measurement& one : measure(find_benchmark("ports"), given))
      if (one.metric == "port.state") lines.push_back(told({one.outcome, one.detail, one.provenance[kCause]}));
    return lines;
  }

  static std::string errors(const std::function<void()>& load) {
    const PortWatch watch{SystemFiles()};
    load();
    return told(watch.figures({"mlx5_0:1"}).at(0).verification);
  }

  SysfsTree tree;
};

TEST_F(Ports, HealthyNdr) {
  EXPECT_THAT(states({{"rate", "400 Gb/s"}, {"width", "4"}, {"firmware", "28.39.1002"}, {"ports", "mlx5_0"}}),
              ElementsAre("ok"));
  std::map<std::string, double> values;
  for (const Measurement& one : measure(find_benchmark("ports"))) values[one.metric] = one.value;
  EXPECT_EQ(values, (std::map<std::string, double>{
                        {"port.count", 1}, {"port.rate", 50e9}, {"port.state", 1}, {"port.width", 4}}));
  EXPECT_EQ(measure(find_benchmark("ports")).at(0).provenance.at("adapter_numa"), "1");
  EXPECT_EQ(errors([&] { tree.set("counters/port_xmit_data", "123456"); }), "ok");
}

TEST_F(Ports, AreHeldAgainstThePlan) {
  EXPECT_THAT(states({{"firmware", "28.40"}}), ElementsAre(StartsWith("error firmware")));
  EXPECT_THAT(states({{"ports", "mlx5_0:1, mlx5_1"}}), ElementsAre(StartsWith("error missing_port"), "ok"));
  tree.set("rate", "200 Gb/sec (4X HDR)");
  EXPECT_THAT(states({{"rate", "400 Gb/s"}}), ElementsAre(AllOf(StartsWith("error slow_link"), HasSubstr("4X HDR"))));
  EXPECT_THAT(refusal(find_benchmark("ports"), {{"rate", "400"}}), HasSubstr("rate"));
}

TEST_F(Ports, OneLaneFailsUnlessItIsPlanned) {
  tree.set("rate", "100 Gb/sec (1X NDR)");
  EXPECT_THAT(states(), ElementsAre(StartsWith("error narrow_link")));
  EXPECT_THAT(states({{"width", "1"}}), ElementsAre("ok"));
}

TEST_F(Ports, DownFailsUnlessItIsASpare) {
  tree.take_down();
  EXPECT_THAT(states(), ElementsAre(AllOf(StartsWith("error port_down"), HasSubstr("cable"))));
  tree.add_port("mlx5_1");
  EXPECT_THAT(states(), ElementsAre(StartsWith("ok port_down"), "ok"));
  EXPECT_THAT(states({{"ports", "mlx5_0,mlx5_1"}}), ElementsAre(StartsWith("error port_down"), "ok"));
}

TEST_F(Ports, NoSubnetManager) {
  tree.set("state", "2: INIT");
  EXPECT_THAT(states(), ElementsAre(StartsWith("error no_subnet_manager")));
}

TEST_F(Ports, OnlyWhatNobodyExpectsIsNotApplicable) {
  tree.set("link_layer", "Ethernet");
  tree.take_down();
  EXPECT_THAT(states(), ElementsAre("not_applicable"));
  std::filesystem::remove_all(tree.path() / "sys/class/infiniband");
  EXPECT_THAT(states({{"rate", "400 Gb/s"}}), ElementsAre(StartsWith("error missing_port")));
  tree.write("sys/bus/pci/devices/0000:3b:00.0/class", "0x020700");
  EXPECT_THAT(states(), ElementsAre(HasSubstr("is its driver loaded")));
}

TEST_F(Ports, LineCodesAreTakenFromTheRate) {
  for (const auto& [text, gigabits] : {std::pair("40 Gb/sec (4X QDR)", 32.0),
                                       {"10 Gb/sec (4X)", 8},
                                       {"2.5 Gb/sec (1X SDR)", 2},
                                       {"56 Gb/sec (4X FDR)", 54.3},
                                       {"100 Gb/sec (2X HDR)", 100}}) {
    tree.set("rate", text);
    EXPECT_NEAR(read_ports(SystemFiles()).at(0).data_rate * 8e-9, gigabits, 0.05) << text;
  }
}

TEST_F(Ports, OnlyErrorsThatRiseUnderLoadCount) {
  tree.set("counters/symbol_error", "17");
  EXPECT_EQ(errors([] {}), "ok");
  EXPECT_THAT(errors([&] { tree.set("counters/symbol_error", "20"); }),
              AllOf(StartsWith("error rising_errors"), HasSubstr("symbol_error by 3")));
  EXPECT_THAT(errors([&] { tree.set("counters/port_xmit_discards", "5"); }), StartsWith("ok retransmissions"));
  EXPECT_THAT(errors([&] { tree.take_down(); }), StartsWith("error port_down"));
}

TEST_F(Ports, CountersThatCannotTellNeverPass) {
  tree.set("counters/link_downed", "255");
  EXPECT_THAT(errors([] {}), AllOf(StartsWith("not_run unknown"), HasSubstr("link_downed is stuck")));
  EXPECT_THAT(errors([&] { tree.set("counters/link_downed", "0"); }), HasSubstr("link_downed was reset"));
  std::filesystem::remove(tree.path() / "sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error");
  EXPECT_THAT(errors([] {}), HasSubstr("symbol_error cannot be read"));
  tree.set_counters("N/A (no PMA)");
  EXPECT_THAT(errors([] {}), AllOf(StartsWith("not_run unknown"), HasSubstr("its counters cannot be read")));
}

class Transports : public Ports {
 protected:
  static constexpr std::uint64_t kSent = 8'000'000;

  // The port, ib0 and eth0 count these shares of the transfer.
  Passage passage(double port, double ipoib, double ethernet) const {
    const auto count = [&](double bytes) {
      tree.set("counters/port_xmit_data", std::to_string(static_cast<std::uint64_t>(1000 + port * bytes / 4)));
      tree.set_interface("ib0", 32, static_cast<std::uint64_t>(ipoib * bytes));
      tree.set_interface("eth0", 1, static_cast<std::uint64_t>(ethernet * bytes));
      return read_traffic(SystemFiles());
    };
    const Traffic before = count(0);
    return passage_of(before, count(kSent), kSent, false);
  }

  static Arguments planned(const Facts& given) { return {find_benchmark("network").parameters, given}; }
  static std::string verdict(const Passage& passage, const Facts& given = {}, const Obstacles& its = {}) {
    return told(verify_transport(passage, planned(given), SystemFiles(), "n2", its));
  }
};

TEST_F(Transports, AreToldApartByTheirCounters) {
  EXPECT_EQ(passage(1.02, 0, 0.001).transport, Transport::rdma);
  EXPECT_EQ(passage(1.05, 1.03, 0).transport, Transport::ipoib);
  EXPECT_EQ(passage(0, 0, 1.04).transport, Transport::ethernet);
  EXPECT_EQ(passage(30, 0, 1.04).transport, Transport::ethernet) << "a filesystem keeps the port busy";
  EXPECT_EQ(passage(0.3, 0, 0).transport, Transport::unknown);
  EXPECT_EQ(passage_of({}, {}, kSent, true).transport, Transport::shared_memory);
}

TEST_F(Transports, ABypassedAdapterFailsWithTheLikelyCause) {
  unsetenv("OMPI_MCA_pml");
  tree.write("etc/openmpi/openmpi-mca-params.conf", "# pml = ob1\nmtl = ^ofi\npml = ^ucx");
  EXPECT_EQ(verdict(passage(1, 0, 0)), "ok");
  EXPECT_EQ(verdict(passage(1, 0, 0), {{"transport", "infiniband"}}), "ok");
  for (const Facts& given : {Facts{}, Facts{{"transport", "infiniband"}}}) {
    EXPECT_THAT(verdict(passage(0, 0, 1), given),
                AllOf(StartsWith("error wrong_transport"), HasSubstr("Ethernet on eth0"), HasSubstr("pml = ^ucx")));
    EXPECT_THAT(verdict(passage(1, 1, 0), given), AllOf(StartsWith("error"), HasSubstr("IPoIB on ib0")));
    EXPECT_THAT(verdict(passage(0, 0, 0), given), StartsWith("not_run unknown"));
  }
}

TEST_F(Transports, ThePlanIsHeldToBothWays) {
  EXPECT_EQ(verdict(passage(0, 0, 1), {{"transport", "ethernet"}}), "ok");
  EXPECT_EQ(verdict(passage(0, 0, 1), {{"rail", "eth0"}}), "ok");
  EXPECT_EQ(verdict(passage(1, 0, 0), {{"rail", "mlx5_0:1"}}), "ok");
  EXPECT_THAT(verdict(passage(1, 0, 0), {{"transport", "ethernet"}}),
              HasSubstr("by RDMA on mlx5_0:1, not by Ethernet"));
  EXPECT_THAT(verdict(passage(0.4, 0.4, 0.6), {{"transport", "ethernet"}}), StartsWith("error"));
  EXPECT_THAT(verdict(passage(1, 0, 0), {{"transport", "roce"}}), HasSubstr("there is no RoCE port"));
  tree.add_port("mlx5_1");
  EXPECT_THAT(verdict(passage(1, 0, 0), {{"rail", "mlx5_1:1"}}), StartsWith("error wrong_transport"));
  EXPECT_THAT(told(verify_transport({Transport::shared_memory}, planned({{"transport", "infiniband"}}), SystemFiles(),
                                    std::nullopt, {})),
              StartsWith("not_run"));
}

TEST_F(Transports, ThePartnerOfADeadPortIsNotBlamed) {
  EXPECT_THAT(verdict(passage(0, 0, 1), {}, {.hardware = "port mlx5_0:1 is DOWN"}), StartsWith("not_run unknown"));
  tree.take_down();
  EXPECT_THAT(verdict(passage(0, 0, 1)), AllOf(StartsWith("error"), HasSubstr("mlx5_0:1 is DOWN")));
}

TEST_F(Transports, NorIsThatOfABadSetting) {
  unsetenv("OMPI_MCA_pml");
  tree.write("proc/self/limits", "Max locked memory         unlimited            unlimited            bytes");
  EXPECT_THAT(verdict(passage(0, 0, 1), {}, {.setting = "pml = ob1"}), StartsWith("not_run unknown"));
  tree.write("proc/self/limits", "Max locked memory         65536                65536                bytes");
  EXPECT_THAT(verdict(passage(0, 0, 1), {}, {.setting = "pml = ob1"}), AllOf(StartsWith("error"), HasSubstr("64 KiB")));
}

TEST_F(Ports, OneThatCarriedNothingIsSaidToBeUntested) {
  EXPECT_THAT(told(PortWatch(SystemFiles()).figures({}).at(0).verification), StartsWith("ok idle_port"));
}

TEST_F(Transports, MpiIsSteeredToTcpAndToRails) {
  EXPECT_THAT(transport_environment(planned({{"transport", "infiniband"}})), testing::IsEmpty());
  EXPECT_EQ(transport_environment(planned({{"rail", "mlx5_1:1"}})), (Facts{{"UCX_NET_DEVICES", "mlx5_1:1"}}));
  EXPECT_EQ(
      transport_environment(planned({{"transport", "ethernet"}, {"rail", "eno1"}})).at("OMPI_MCA_btl_tcp_if_include"),
      "eno1");
  tree.set_interface("ibp65s0", 32, 0);
  tree.set_interface("eno1", 1, 0);
  tree.set_interface("lo", 772, 0);
  EXPECT_EQ(transport_environment(planned({{"transport", "ethernet"}})).at("OMPI_MCA_btl_tcp_if_include"), "eno1");
  EXPECT_EQ(transport_environment(planned({{"transport", "ipoib"}})).at("OMPI_MCA_btl_tcp_if_include"), "ibp65s0");
  EXPECT_THROW(transport_environment(planned({{"transport", "ethernet"}, {"rail", "mlx5_0:1"}})), InputError);
  EXPECT_THROW(planned({{"rail", "eth0; ls"}}), InputError);
}

TEST(Pairing, IsByNode) {
  using Nodes = std::vector<std::string>;
  using Rounds = std::vector<Round>;
  EXPECT_EQ(pair_by_node(Nodes{"a", "a", "a"}), (Rounds{Round{{0, 2}}}));
  EXPECT_EQ(pair_by_node(Nodes{"a", "a", "b", "b"}), (Rounds{Round{{0, 2}}}));
  EXPECT_EQ(pair_by_node(Nodes{"a", "b", "c", "d", "e", "a"}), (Rounds{Round{{0, 1}, {2, 3}}, Round{{4, 0}}}));
}

TEST(Pairing, EveryPairMeetsOnceAndASampleCoversEveryNode) {
  for (std::size_t count = 2; count <= 33; ++count) {
    std::vector<int> members(count);
    std::iota(members.begin(), members.end(), 100);
    const std::vector<Round> rounds = every_pair(members, count, count);
    EXPECT_EQ(rounds.size(), count - 1 + count % 2);
    std::set<std::pair<int, int>> pairs;
    for (const Round& round : rounds) {
      std::set<int> busy;
      for (const auto [first, second] : round)
        EXPECT_TRUE(busy.insert(first).second && busy.insert(second).second &&
                    pairs.insert(std::minmax(first, second)).second);
    }
    EXPECT_EQ(pairs.size(), count * (count - 1) / 2);

    std::set<int> covered;
    for (const Round& round : every_pair(members, 3, 7))
      for (const auto [first, second] : round) covered.insert({first, second});
    EXPECT_EQ(covered.size(), count);
  }
}

}  // namespace
}  // namespace shakedown
