#include "benchmarks/network/transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "benchmarks/network/ports.hpp"
#include "platform/input_error.hpp"
#include "store/link_figures.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

void check_rail(std::string_view text) {
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == ':';
  };
  if (text.empty() || !std::ranges::all_of(text, fits))
    throw InputError("it must be one port or interface, such as mlx5_0:1 or eth0");
}

bool is_port(const std::string& rail) { return rail.find(':') != std::string::npos; }

// What is expected, by the plan or else by the node's hardware.
struct Expectation {
  std::string name;  // empty if any transport will do
  Transport transport = Transport::unknown;
  std::optional<LinkLayer> layer;
  std::string rail;
  bool planned = false;

  bool allows(const Port& port) const {
    if (!rail.empty() && is_port(rail) && port.name() != rail) return false;
    return layer ? port.layer == *layer : planned || port.layer != LinkLayer::ethernet;
  }
};

Expectation expectation_of(const Arguments& arguments, const SystemFiles& files) {
  const std::string wanted = arguments.find(kTransport).value_or("");
  Expectation expected{.transport = Transport::rdma, .rail = arguments.find(kRail).value_or(""), .planned = true};
  if (wanted == "infiniband") expected.layer = LinkLayer::infiniband;
  if (wanted == "omni-path") expected.layer = LinkLayer::omni_path;
  if (wanted == "roce") expected.layer = LinkLayer::ethernet;
  if (wanted == "ethernet") expected.transport = Transport::ethernet;
  if (wanted == "ipoib") expected.transport = Transport::ipoib;
  expected.name = expected.layer ? to_string(*expected.layer) : "RDMA";
  if (expected.transport != Transport::rdma) expected.name = wanted == "ipoib" ? "IPoIB" : "Ethernet";
  if (!wanted.empty() || is_port(expected.rail)) return expected;
  if (!expected.rail.empty()) return {.name = expected.rail, .rail = expected.rail, .planned = true};

  expected.planned = false;
  const bool has_adapter =
      !portless_adapters(files).empty() ||
      std::ranges::any_of(read_ports(files), [&](const Port& port) { return expected.allows(port); });
  return has_adapter ? expected : Expectation();
}

// The setting in force of Open MPI's list of point-to-point layers, and where it is made.
std::pair<std::string, std::string> layer_setting(const SystemFiles& files) {
  if (const char* value = std::getenv("OMPI_MCA_pml")) return {printable(value), "the variable OMPI_MCA_pml"};
  const char* file = "/etc/openmpi/openmpi-mca-params.conf";
  std::istringstream lines(files.text(file).value_or(""));
  for (std::string line; std::getline(lines, line);)
    if (const std::size_t sign = line.find('='); sign != std::string::npos && trimmed(line.substr(0, sign)) == "pml")
      return {printable(trimmed(line.substr(sign + 1))), file};
  return {};
}

std::string setting_against_rdma(const SystemFiles& files) {
  if (const auto [value, place] = layer_setting(files);
      value == "ob1" || (value.starts_with('^') && value.find("ucx") != std::string::npos))
    return fmt::format(
        "{} sets pml = {}, which keeps Open MPI from UCX, as Debian's stock Open MPI does; set OMPI_MCA_pml=ucx, or "
        "use "
        "an MPI that was built for this fabric",
        place, value);
  constexpr std::string_view kLocked = "Max locked memory";
  const std::string limits = files.text("/proc/self/limits").value_or("");
  const std::size_t line = limits.find(kLocked);
  // The word "unlimited" does not read as a number.
  if (double bytes = 0;
      line != std::string::npos && std::istringstream(limits.substr(line + kLocked.size())) >> bytes && bytes < 1e9)
    return fmt::format("only {} of memory may be locked, and RDMA needs `ulimit -l unlimited`",
                       format_quantity(bytes, "B"));
  return "";
}

std::string hardware_against(const Expectation& expected, const SystemFiles& files) {
  std::vector<Port> ports = read_ports(files);
  std::erase_if(ports, [&](const Port& port) { return !expected.allows(port); });
  if (std::ranges::any_of(ports, &Port::active)) return "";
  if (!ports.empty()) return ports.front().trouble();
  if (const auto adapters = portless_adapters(files); !adapters.empty())
    return fmt::format("the adapter {} shows no port; is its driver loaded?", adapters.front());
  return fmt::format("there is no {} port{}", expected.name, expected.rail.empty() ? "" : " " + expected.rail);
}

// Those that are up.
std::vector<std::string> interfaces_of(Transport transport, const SystemFiles& files) {
  std::vector<std::string> names;
  for (const std::string& name : files.names_in("/sys/class/net"))
    if (transport_of_interface(files, name) == transport &&
        files.text("/sys/class/net/" + name + "/operstate") != "down")
      names.push_back(name);
  return names;
}

std::string describe(const Passage& passage) {
  const std::string carriers = joined(passage.carriers, " and ");
  switch (passage.transport) {
    case Transport::rdma:
      return "RDMA on " + carriers;
    case Transport::ipoib:
      return "TCP over IPoIB on " + carriers;
    case Transport::ethernet:
      return "TCP over Ethernet on " + carriers;
    case Transport::loopback:
      return "TCP over loopback";
    default:
      return "shared memory";
  }
}

std::string mismatch(const Passage& passage, const Expectation& expected, const std::string& partner) {
  return fmt::format(
      "the traffic to {} went {}by {}, {}", partner, passage.share < 0.9 && passage.share > 0 ? "mostly " : "",
      passage.transport == Transport::unknown ? "an unknown way" : describe(passage),
      expected.planned
          ? fmt::format("not by {}{} as planned", expected.name,
                        expected.rail.empty() || expected.rail == expected.name ? "" : " on " + expected.rail)
          : "and bypassed this node's InfiniBand or Omni-Path adapter");
}

bool fulfils(const Passage& passage, const Expectation& expected, const SystemFiles& files) {
  if (expected.transport != Transport::unknown && passage.transport != expected.transport) return false;
  if (passage.share < 0.9 || (is_port(expected.rail) && passage.carriers != std::vector{expected.rail})) return false;
  if (!expected.rail.empty() && !is_port(expected.rail))
    return std::ranges::all_of(passage.carriers,
                               [&](const std::string& name) {
                                 return name == expected.rail ||
                                        !files.target("/sys/class/net/" + expected.rail + "/lower_" + name).empty();
                               }) &&
           !passage.carriers.empty();
  return passage.transport != Transport::rdma || std::ranges::any_of(read_ports(files), [&](const Port& port) {
           return expected.allows(port) && std::ranges::count(passage.carriers, port.name()) > 0;
         });
}

}  // namespace

const ChoiceParameter kTransport(
    {.name = kTransportParameter,
     .help = "what the traffic must go by (default: RDMA on a node with an InfiniBand or Omni-Path adapter)",
     .choices = {"infiniband", "omni-path", "roce", "rdma", "ipoib", "ethernet"}});
const TextParameter kRail({.name = "rail",
                           .help = "the one port (mlx5_0:1) or interface (eth0) to use",
                           .check = check_rail});

Facts transport_environment(const Arguments& arguments) {
  const std::string wanted = arguments.find(kTransport).value_or("");
  const std::string rail = arguments.find(kRail).value_or("");
  const bool by_tcp = wanted == "ethernet" || wanted == "ipoib";
  if (by_tcp ? is_port(rail) : !wanted.empty() && !rail.empty() && !is_port(rail))
    throw InputError("rail: with transport {} it must be {}", wanted,
                     by_tcp ? "an interface, such as eth0" : "a port, such as mlx5_0:1");
  if (is_port(rail)) return {{"UCX_NET_DEVICES", rail}};
  if (!by_tcp && rail.empty()) return {};

  Facts variables{{"OMPI_MCA_pml", "ob1"},
                  {"OMPI_MCA_btl", "self,vader,tcp"},
                  {"OMPI_MCA_coll", "^hcoll,ucc"},
                  {"UCX_TLS", "self,sm,tcp"},
                  {"FI_PROVIDER", "tcp"}};
  std::vector interfaces{rail};
  if (rail.empty()) {
    // Without IPoIB there is nothing to keep apart.
    const SystemFiles files;
    interfaces = interfaces_of(Transport::ipoib, files);
    if (!interfaces.empty() && wanted == "ethernet") interfaces = interfaces_of(Transport::ethernet, files);
    if (interfaces.empty()) return variables;
  }
  variables["OMPI_MCA_btl_tcp_if_include"] = variables["UCX_NET_DEVICES"] = joined(interfaces, ",");
  variables["FI_TCP_IFACE"] = interfaces.front();
  return variables;
}

Obstacles obstacles_to_transport(const Arguments& arguments, const SystemFiles& files) {
  const Expectation expected = expectation_of(arguments, files);
  if (expected.transport != Transport::rdma) return {};
  return {hardware_against(expected, files), setting_against_rdma(files)};
}

Verification verify_transport(const Passage& passage, const Arguments& arguments, const SystemFiles& files,
                              const std::optional<std::string>& partner, const Obstacles& its) {
  const Expectation expected = expectation_of(arguments, files);
  if (!partner)
    return expected.planned ? Verification::unknown(fmt::format("{} cannot be proved within one node", expected.name))
                            : Verification::passed();
  const Obstacles mine = obstacles_to_transport(arguments, files);
  if (passage.transport == Transport::unknown && mine.hardware.empty()) {
    const std::string blind = fmt::format("no port or interface counted the traffic to {}", *partner);
    return expected.name.empty() ? Verification::remark("unknown", blind)
                                 : Verification::unknown(fmt::format("{}, so {} is not proved", blind, expected.name));
  }
  if (expected.name.empty() || fulfils(passage, expected, files)) return Verification::passed();

  const std::string what = mismatch(passage, expected, *partner);
  const bool by_rdma = passage.transport == Transport::rdma;
  const auto because_of_partner = [&](const std::string& obstacle) {
    return Verification::unknown(fmt::format("{}, because on {} {}", what, *partner, obstacle));
  };
  std::string cause = mine.hardware;
  if (cause.empty() && !its.hardware.empty()) return because_of_partner(its.hardware);
  if (cause.empty() && !by_rdma) cause = mine.setting;
  if (cause.empty() && !by_rdma && !its.setting.empty()) return because_of_partner(its.setting);
  if (cause.empty() && !by_rdma && expected.transport == Transport::rdma)
    cause = "this MPI may have been built without UCX, OFI or PSM2, or been told not to use them";
  if (cause.empty())
    cause = expected.rail.empty() ? "MPI chose its devices itself; name one as the step's rail"
                                  : "MPI ignored the variables that choose its devices";
  return Verification::fault(
      "wrong_transport",
      fmt::format("{}. Likely cause: {}{}", what, cause, expected.planned ? "" : ". If this is meant, set transport"));
}

}  // namespace shakedown
