#include "platform/gpu/bus.hpp"

#include <fmt/format.h>
#include <hwloc.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <set>
#include <sstream>

#include "platform/files.hpp"
#include "platform/trimmed.hpp"

namespace shakedown {

// Topology leaves devices out, since finding them would slow every start.
std::vector<BusGpu> gpus_on_bus(const Topology& topology) {
  constexpr int kNvidia = 0x10de;
  constexpr int kDisplayClass = 0x03;
  hwloc_topology_t machine = nullptr;
  if (hwloc_topology_init(&machine) != 0) throw_errno("cannot start hwloc");
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(machine, hwloc_topology_destroy);
  hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  hwloc_topology_set_type_filter(machine, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_load(machine) != 0) throw_errno("cannot read the PCI bus");

  std::vector<BusGpu> gpus;
  for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_pcidev(machine, device));) {
    const auto& pci = device->attr->pcidev;
    if (pci.vendor_id != kNvidia || pci.class_id >> 8 != kDisplayClass) continue;
    BusGpu& gpu = gpus.emplace_back();
    gpu.pci = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.domain, pci.bus, pci.dev, pci.func);
    hwloc_const_cpuset_t near = hwloc_get_non_io_ancestor_obj(machine, device)->cpuset;
    for (const Core& core : topology.cores())
      if (hwloc_bitmap_isset(near, core.cpu) != 0) gpu.cores.push_back(core);
  }
  std::ranges::sort(gpus, {}, &BusGpu::pci);
  return gpus;
}

std::size_t gpus_left_visible(std::string_view variable, std::size_t present) {
  std::set<std::string> named;
  std::istringstream entries{std::string(variable)};
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::string name(trimmed(entry));
    std::size_t index = present;
    std::from_chars(name.data(), name.data() + name.size(), index);
    if (index >= present && !name.starts_with("GPU-") && !name.starts_with("MIG-")) break;
    // A process can use only one MIG instance.
    named.insert(name.starts_with("MIG-") ? "MIG" : name);
  }
  return std::min(named.size(), present);
}

}  // namespace shakedown
