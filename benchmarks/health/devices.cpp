// GPUs, adapters and drives: whether they are there, have a driver, and have all the lanes of every hop. The speed of
// a link is not judged here, since idle links slow down.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "benchmarks/health/checkup.hpp"
#include "platform/pci.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const IntegerParameter kGpus({.name = "gpus", .help = "the GPUs to expect on the PCI bus", .min = 0, .max = 1024});
const IntegerParameter kAdapters(
    {.name = "adapters", .help = "the PCI functions of RDMA adapters to expect", .min = 0, .max = 1024});

const Metric kGpuCount = health_metric("gpus", "", "gpu", "those on the PCI bus");
const Metric kAdapterCount = health_metric("adapters", "", "network", "the PCI functions that can do RDMA");
const Metric kLanes = health_metric("pcie_lanes", "", "pcie", "of each hop to a GPU, adapter or drive");

std::string name_of(const PciDevice& device) { return fmt::format("{} {}", to_string(device.kind), device.address); }

void count(Checkup& checkup, const std::vector<PciDevice>& devices, PciKind kind, const IntegerParameter& parameter,
           const Metric& metric) {
  const double found = checkup.number(fmt::format("{}.count", to_string(kind))).value_or(0);
  const auto asked = checkup.arguments.find(parameter);
  const double expected = asked ? static_cast<double>(*asked) : found;
  std::vector<std::string> addresses;
  for (const PciDevice& device : devices)
    if (device.kind == kind) addresses.push_back(device.address);
  const std::string sentence = fmt::format("the PCI bus has {}{}, and {} are expected", found,
                                           addresses.empty() ? "" : " (" + joined(addresses, ", ") + ")", expected);
  Verification verification = Verification::passed();
  if (found < expected) verification = Verification::fault(fmt::format("missing_{}", to_string(kind)), sentence);
  if (found > expected) verification = checkup.soft("extra_hardware", sentence);
  checkup.add(metric, "", found, verification);

  for (const PciDevice& device : devices) {
    if (device.kind != kind) continue;
    if (!answers(checkup.files, device))
      checkup.add(metric, device.address, 0,
                  Verification::fault("dead_device", name_of(device) + " is listed, and no longer answers on the bus"));
    else if (device.driver.empty())
      checkup.add(metric, device.address, 0, Verification::fault("no_driver", name_of(device) + " has no driver"));
  }
}

// A hop, which several devices may share.
struct Hop {
  PcieLink link;
  PciKind gravest = PciKind::nvme;
  std::vector<std::string> devices;
  int wanted = 0;  // the lanes of the widest of them
};

Verification verification_of(const Checkup& checkup, const Hop& hop) {
  const PcieLink& link = hop.link;
  const std::string start =
      fmt::format("{}, which serves {}, has {} lanes", link.name(), joined(hop.devices, " and "), link.now.lanes);
  const bool vital = hop.gravest == PciKind::gpu || hop.gravest == PciKind::adapter;
  if (link.narrow()) {
    const std::string sentence = fmt::format("{}, and both its ends can do {}", start, link.possible.lanes);
    if (vital) return Verification::fault("narrow_link", sentence);
    // Boards often give a management port fewer lanes than its chip has.
    return hop.gravest == PciKind::nvme ? checkup.soft("narrow_link", sentence)
                                        : Verification::remark("narrow_link", sentence);
  }
  // A server may be built so.
  if (vital && link.now.lanes < hop.wanted)
    return Verification::remark("narrow_slot", fmt::format("{}, and the card can do {}", start, hop.wanted));
  return Verification::passed();
}

int gravity(PciKind kind) {
  if (kind == PciKind::ethernet) return 0;
  return kind == PciKind::nvme ? 1 : 2;
}

void check_links(Checkup& checkup, const std::vector<PciDevice>& devices) {
  // The functions of a card share its link, and their addresses differ only in the last digit.
  std::map<std::string, Hop> hops;
  for (const PciDevice& device : devices) {
    const std::vector<PcieLink> links = pcie_links(checkup.files, device.address);
    for (const PcieLink& link : links) {
      if (link.now.lanes == 0) continue;
      Hop& hop = hops.try_emplace(link.device.substr(0, link.device.rfind('.')), Hop{link, device.kind}).first->second;
      hop.gravest = std::ranges::max(hop.gravest, device.kind, {}, gravity);
      hop.devices.push_back(name_of(device));
      hop.wanted = std::max(hop.wanted, links.front().of_device.lanes);
    }
  }
  for (const auto& [card, hop] : hops)
    checkup.add(kLanes, hop.link.device, hop.link.now.lanes, verification_of(checkup, hop));
  if (hops.empty()) checkup.skip(kLanes, "no device has a PCIe link");
}

void examine(Checkup& checkup) {
  const std::vector<PciDevice> devices = pci_devices(checkup.files);
  count(checkup, devices, PciKind::gpu, kGpus, kGpuCount);
  count(checkup, devices, PciKind::adapter, kAdapters, kAdapterCount);
  check_links(checkup, devices);
}

}  // namespace

HealthSubject device_health() {
  return {.parameters = {kGpus, kAdapters}, .metrics = {kGpuCount, kAdapterCount, kLanes}, .examine = examine};
}

}  // namespace shakedown
