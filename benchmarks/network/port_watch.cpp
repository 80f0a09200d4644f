#include "benchmarks/network/port_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "platform/pci.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// The port's own physical trouble. These stick at their greatest value, and do not wrap.
struct PhysicalCounter {
  const char* name;
  unsigned bits;
};
constexpr std::array kPhysical{PhysicalCounter{"symbol_error", 16},
                               PhysicalCounter{"link_error_recovery", 8},
                               PhysicalCounter{"link_downed", 8},
                               PhysicalCounter{"port_rcv_errors", 16},
                               PhysicalCounter{"local_link_integrity_errors", 4},
                               PhysicalCounter{"excessive_buffer_overrun_errors", 4}};

// Trouble that may lie anywhere on the way. Which of these exist depends on the driver.
constexpr std::array kSymptoms{"counters/port_rcv_remote_physical_errors",
                               "counters/port_xmit_discards",
                               "counters/port_xmit_constraint_errors",
                               "counters/port_rcv_constraint_errors",
                               "hw_counters/out_of_buffer",
                               "hw_counters/out_of_sequence",
                               "hw_counters/packet_seq_err",
                               "hw_counters/local_ack_timeout_err",
                               "hw_counters/rnr_nak_retry_err",
                               "hw_counters/implied_nak_seq_err",
                               "hw_counters/req_cqe_error",
                               "hw_counters/resp_cqe_error",
                               "hw_counters/roce_adp_retrans"};

struct Changes {
  std::uint64_t errors = 0;
  // Each in words.
  std::vector<std::string> risen;
  std::vector<std::string> blind;
  std::vector<std::string> symptoms;
};

Changes changes_between(const PortWatch::Counts& before, const PortWatch::Counts& after) {
  Changes changes;
  auto& [errors, risen, blind, symptoms] = changes;
  const auto rise_of = [&](const char* name) {
    const auto first = before.at(name);
    const auto last = after.at(name);
    return first && last && *last > *first ? *last - *first : 0;
  };
  for (const auto& [name, bits] : kPhysical) {
    errors += rise_of(name);
    if (rise_of(name) > 0) risen.push_back(fmt::format("{} by {}", name, rise_of(name)));
    if (!before.at(name) || !after.at(name))
      blind.push_back(fmt::format("{} cannot be read", name));
    else if (after.at(name) == (1U << bits) - 1)
      blind.push_back(fmt::format("{} is stuck at its greatest value", name));
    else if (after.at(name) < before.at(name))
      blind.push_back(fmt::format("{} was reset meanwhile", name));
  }
  for (const char* name : kSymptoms)
    if (rise_of(name) > 0)
      symptoms.push_back(fmt::format("{} by {}", std::filesystem::path(name).filename().string(), rise_of(name)));
  if (std::ranges::none_of(kPhysical, [&](PhysicalCounter counter) { return after.at(counter.name).has_value(); }))
    blind = {"its counters cannot be read"};
  return changes;
}

Verification verify(const Port& port, const Changes& changes, bool carried, const SystemFiles& files) {
  const auto& [errors, risen, blind, symptoms] = changes;
  if (!risen.empty())
    return Verification::fault("rising_errors", fmt::format("under load, errors rose on port {}: {}; check its cable",
                                                            port.name(), joined(risen, ", ")));
  const std::vector<Port> ports = read_ports(files);
  const auto now = std::ranges::find(ports, port.name(), &Port::name);
  if (now == ports.end() || !now->active() || now->rate < port.rate)
    return Verification::fault("port_down", fmt::format("port {} went down or slowed under load", port.name()));
  for (const PcieLink& link : carried ? pcie_links(files, port.pci) : std::vector<PcieLink>())
    if (link.slow())
      return Verification::fault("slow_link",
                                 fmt::format("under load, {} runs at {} GT/s, of a possible {}", link.name(),
                                             link.now.gigatransfers, link.possible.gigatransfers));
  if (!blind.empty())
    return Verification::unknown(
        fmt::format("whether port {} has errors is unknown: {}", port.name(), joined(blind, ", ")));
  if (!carried)
    return Verification::remark(
        "idle_port", fmt::format("MPI left port {} idle, so it was not tested; name it as a rail", port.name()));
  if (!symptoms.empty())
    return Verification::remark("retransmissions", fmt::format("under load, port {} lost or repeated packets: {}",
                                                               port.name(), joined(symptoms, ", ")));
  return Verification::passed();
}

}  // namespace

PortWatch::PortWatch(SystemFiles files) : files_(std::move(files)) {
  for (const Port& port : read_ports(files_))
    if (port.active()) before_.emplace_back(port, counts_of(port));
}

PortWatch::Counts PortWatch::counts_of(const Port& port) const {
  Counts counts;
  for (const auto& [name, bits] : kPhysical) counts[name] = files_.count(port.folder() / "counters" / name);
  for (const char* name : kSymptoms) counts[name] = files_.count(port.folder() / name);
  return counts;
}

Figure PortWatch::figure_of(const Port& port, const Counts& before, bool carried) const {
  const Changes changes = changes_between(before, counts_of(port));
  return {.metric = kPortErrors.name,
          .part = port.name(),
          .provenance = port.facts(),
          .samples = single_sample(static_cast<double>(changes.errors)),
          .verification = verify(port, changes, carried, files_),
          .peers = std::vector<std::string>()};
}

std::vector<Figure> PortWatch::figures(const std::vector<std::string>& carriers) const {
  std::vector<Figure> all;
  for (const auto& [port, counts] : before_)
    if (const bool carried = std::ranges::count(carriers, port.name()) > 0;
        carried || port.layer != LinkLayer::ethernet)
      all.push_back(figure_of(port, counts, carried));
  return all;
}

}  // namespace shakedown
