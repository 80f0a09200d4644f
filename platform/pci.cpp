#include "platform/pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <optional>

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// "10de" for a file that holds "0x10de".
std::string hexadecimal(const SystemFiles& files, const fs::path& file) {
  const std::string text = files.text(file).value_or("");
  return text.starts_with("0x") ? text.substr(2) : text;
}

std::optional<PciKind> kind_of(const SystemFiles& files, const fs::path& folder) {
  const std::string code = hexadecimal(files, folder / "class").substr(0, 4);
  if (code == "0108") return PciKind::nvme;
  if (code == "0207" || code == "0208" || code == "0c06") return PciKind::adapter;
  if (code.starts_with("02"))
    return files.names_in(folder / "infiniband").empty() && files.names_in(folder / "cxi").empty() ? PciKind::ethernet
                                                                                                   : PciKind::adapter;
  if (!code.starts_with("03") && code != "1200") return std::nullopt;
  const std::string vendor = hexadecimal(files, folder / "vendor");
  if (vendor == "10de" || vendor == "1002" || (vendor == "8086" && code == "0380")) return PciKind::gpu;
  return std::nullopt;
}

// `state` is "current" or "max". A device that is asleep or gone reads as all ones.
LinkRate rate_of(const SystemFiles& files, const std::string& address, std::string_view state) {
  constexpr std::uint64_t kMostLanes = 32;
  const fs::path folder = PciDevice{address}.folder();
  const std::uint64_t lanes = files.count(folder / fmt::format("{}_link_width", state)).value_or(0);
  if (lanes == 0 || lanes > kMostLanes) return {};
  LinkRate rate{.lanes = static_cast<int>(lanes)};
  const std::string speed = files.text(folder / fmt::format("{}_link_speed", state)).value_or("");
  std::from_chars(speed.data(), speed.data() + speed.size(), rate.gigatransfers);
  return rate;
}

}  // namespace

std::string_view to_string(PciKind kind) {
  constexpr std::array kNames{"gpu", "adapter", "ethernet", "nvme"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<PciDevice> pci_devices(const SystemFiles& files) {
  std::vector<PciDevice> devices;
  for (const std::string& address : files.names_in("/sys/bus/pci/devices")) {
    PciDevice device{address};
    const fs::path folder = device.folder();
    const std::optional<PciKind> kind = kind_of(files, folder);
    if (!kind || !files.target(folder / "physfn").empty()) continue;
    device.kind = *kind;
    device.id = fmt::format("{}:{}", hexadecimal(files, folder / "vendor"), hexadecimal(files, folder / "device"));
    device.driver = files.target(folder / "driver").filename();
    if (const auto domain = files.count(folder / "numa_node")) {
      device.domain = static_cast<int>(*domain);
      const std::string cpus = files.text(folder / "local_cpulist").value_or("");
      if (const auto socket = files.count(fmt::format("/sys/devices/system/cpu/cpu{}/topology/physical_package_id",
                                                      cpus.substr(0, cpus.find_first_of(",-")))))
        device.socket = static_cast<int>(*socket);
    }
    devices.push_back(device);
  }
  return devices;
}

bool answers(const SystemFiles& files, const PciDevice& device) {
  // Only the vendor's number is read: some devices take ill to having all their registers read.
  std::ifstream registers;
  registers.rdbuf()->pubsetbuf(nullptr, 0);
  registers.open(files.at(device.folder() / "config"), std::ios::binary);
  return registers.get() != 0xff || registers.get() != 0xff;
}

std::string PcieLink::name() const {
  return port.empty() ? "the PCIe link of " + device : fmt::format("the PCIe link from {} to {}", port, device);
}

std::vector<PcieLink> pcie_links(const SystemFiles& files, const std::string& address) {
  // Below a host bridge ("pci0000:3a") stand a root port, the upstream and downstream port of each switch, and the
  // device. The two ports of a switch have no link between them.
  std::vector<std::string> chain;
  for (const fs::path& step : files.target(PciDevice{address}.folder()))
    if (step.native().starts_with("pci"))
      chain.clear();
    else if (std::ranges::count(step.native(), ':') == 2)
      chain.push_back(step);
  if (chain.empty()) chain.push_back(address);

  std::vector<PcieLink> links;
  for (auto lower = std::ssize(chain) - 1; lower >= 0; lower -= 2) {
    PcieLink link{.device = chain[lower],
                  .port = lower > 0 ? chain[lower - 1] : "",
                  .now = rate_of(files, chain[lower], "current"),
                  .of_device = rate_of(files, chain[lower], "max")};
    if (link.of_device.lanes == 0) continue;
    const LinkRate of_port = link.port.empty() ? LinkRate{} : rate_of(files, link.port, "max");
    link.possible = {std::min(of_port.lanes, link.of_device.lanes),
                     std::min(of_port.gigatransfers, link.of_device.gigatransfers)};
    links.push_back(link);
  }
  return links;
}

}  // namespace shakedown
