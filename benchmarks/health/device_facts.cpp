#include "benchmarks/health/device_facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "platform/gpu/bus.hpp"
#include "platform/pci.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// Of the whole way to the processor: the lanes that it has now, and the speed that it could have.
Facts link_facts(const SystemFiles& files, const PciDevice& device) {
  std::set<int> lanes;
  std::set<double> speeds;
  for (const PcieLink& link : pcie_links(files, device.address)) {
    if (link.now.lanes > 0) lanes.insert(link.now.lanes);
    if (link.possible.gigatransfers > 0) speeds.insert(link.possible.gigatransfers);
  }
  return {{"lanes", lanes.empty() ? "" : std::to_string(*lanes.begin())},
          {"link", speeds.empty() ? "" : fmt::format("{} GT/s", *speeds.begin())}};
}

// A driver keeps its account of a device in a folder such as infiniband/mlx5_0. `names` maps facts to its files.
Facts driver_facts(const SystemFiles& files, const fs::path& folder, Facts names) {
  const std::vector<std::string> units = files.names_in(folder);
  if (units.empty()) return {};
  for (auto& [fact, file] : names)
    file = file.empty() ? units.front() : files.text(folder / units.front() / file).value_or("");
  return names;
}

Facts facts_of(const SystemFiles& files, const PciDevice& device) {
  Facts facts = link_facts(files, device);
  facts.insert({{"id", device.id},
                {"driver", device.driver.empty() ? "none" : device.driver},
                {"numa", device.domain < 0 ? "" : std::to_string(device.domain)},
                {"socket", device.socket < 0 ? "" : std::to_string(device.socket)}});
  facts.merge(driver_facts(files, device.folder() / "infiniband",
                           {{"name", ""}, {"guid", "node_guid"}, {"firmware", "fw_ver"}, {"board", "board_id"}}));
  facts.merge(driver_facts(files, device.folder() / "nvme",
                           {{"model", "model"}, {"serial", "serial"}, {"firmware", "firmware_rev"}}));
  if (device.kind == PciKind::ethernet) facts.merge(driver_facts(files, device.folder() / "net", {{"mac", "address"}}));
  return facts;
}

}  // namespace

Facts device_facts(const Topology& topology, const SystemFiles& files) {
  const std::vector<PciDevice> devices = pci_devices(files);
  Facts facts;
  for (const PciKind kind : {PciKind::gpu, PciKind::adapter, PciKind::ethernet, PciKind::nvme})
    facts[fmt::format("{}.count", to_string(kind))] =
        std::to_string(std::ranges::count(devices, kind, &PciDevice::kind));
  // A topology that was recorded as XML comes without a sysfs tree.
  if (facts["gpu.count"] == "0" && std::getenv("HWLOC_XMLFILE") != nullptr)
    facts["gpu.count"] = std::to_string(gpus_on_bus(topology).size());

  std::set<std::string> modules{"lustre", "mmfs26", "beegfs"};
  for (const PciDevice& device : devices) {
    for (const auto& [name, value] : facts_of(files, device))
      facts[fmt::format("{}.{}.{}", to_string(device.kind), device.address, name)] = value;
    if (!device.driver.empty()) modules.insert(device.driver);
  }
  for (const std::string& name : modules)
    facts["driver." + name] = files.text(fs::path("/sys/module") / name / "version").value_or("");
  return facts;
}

}  // namespace shakedown
