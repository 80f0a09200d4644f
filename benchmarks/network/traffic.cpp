#include "benchmarks/network/traffic.hpp"

#include <net/if_arp.h>

#include <algorithm>
#include <array>
#include <limits>

#include "benchmarks/network/ports.hpp"

namespace shakedown {

std::string to_string(Transport transport) {
  constexpr std::array kNames{"rdma", "ipoib", "ethernet", "loopback", "shared-memory", "unknown"};
  return kNames.at(static_cast<std::size_t>(transport));
}

Transport transport_of_interface(const SystemFiles& files, const std::string& name) {
  const auto type = files.count("/sys/class/net/" + name + "/type");
  if (type == ARPHRD_INFINIBAND) return Transport::ipoib;
  return type == ARPHRD_LOOPBACK ? Transport::loopback : Transport::ethernet;
}

Traffic read_traffic(const SystemFiles& files) {
  Traffic traffic;
  // A port counts in units of four bytes, and in only 32 bits if it has no extended counters.
  for (const Port& port : read_ports(files))
    if (const auto words = files.count(port.folder() / "counters/port_xmit_data");
        words && *words != std::numeric_limits<std::uint32_t>::max())
      traffic[port.name()] = {Transport::rdma, 4 * *words, port.data_rate};

  const std::filesystem::path root = "/sys/class/net";
  for (const std::string& name : files.names_in(root)) {
    const Transport transport = transport_of_interface(files, name);
    // A bond, a bridge or a VLAN counts again what the interfaces below it do.
    if (std::ranges::any_of(files.names_in(root / name), [](const auto& file) { return file.starts_with("lower_"); }) &&
        transport != Transport::ipoib)
      continue;
    const auto sent = files.count(root / name / "statistics/tx_bytes");
    if (!sent) continue;
    traffic[name] = {transport, *sent, static_cast<double>(files.count(root / name / "speed").value_or(0)) * 1e6 / 8};
  }
  return traffic;
}

Passage passage_of(const Traffic& before, const Traffic& after, std::uint64_t bytes, bool share_memory) {
  std::map<Transport, Passage> ways;
  for (const auto& [name, carrier] : after) {
    const auto earlier = before.find(name);
    if (earlier == before.end() || carrier.sent < earlier->second.sent) continue;
    const double share = static_cast<double>(carrier.sent - earlier->second.sent) / static_cast<double>(bytes);
    if (share < 0.05) continue;
    Passage& way = ways[carrier.transport];
    way.transport = carrier.transport;
    way.carriers.push_back(name);
    way.share = std::min(1.0, way.share + share);
    way.rate += carrier.rate;
  }
  // TCP is looked for first. A port also counts IPoIB, and a parallel filesystem may keep it busy while MPI bypasses
  // it.
  const Passage& ipoib = ways[Transport::ipoib];
  const Passage& ethernet = ways[Transport::ethernet];
  if (ipoib.share + ethernet.share >= 0.5) return ipoib.share > ethernet.share ? ipoib : ethernet;
  if (share_memory && ways[Transport::loopback].share >= 0.9) return ways[Transport::loopback];
  if (ways[Transport::rdma].share >= 0.9) return ways[Transport::rdma];
  return share_memory ? Passage{.transport = Transport::shared_memory, .share = 1} : Passage();
}

}  // namespace shakedown
