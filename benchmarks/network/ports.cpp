#include "benchmarks/network/ports.hpp"

#include <fmt/format.h>

#include <charconv>

#include "platform/pci.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// "ACTIVE" for "4: ACTIVE".
std::string state_name(const std::string& text) {
  return printable(trimmed(std::string_view(text).substr(text.find(':') + 1)));
}

// "100 Gb/sec (4X EDR)". Old kernels give no name for SDR.
void read_rate(Port& port) {
  const std::string& text = port.rate_text;
  double gigabits = 0;
  std::from_chars(text.data(), text.data() + text.size(), gigabits);
  if (const std::size_t bracket = text.find('('); bracket != std::string::npos)
    std::from_chars(text.data() + bracket + 1, text.data() + text.size(), port.width);
  port.data_rate = port.rate = gigabits * 1e9 / 8;
  if (port.layer != LinkLayer::infiniband) return;
  for (const char* eight_of_ten : {"X)", "SDR)", "DDR)", "QDR)"})
    if (text.ends_with(eight_of_ten)) port.data_rate *= 0.8;
  if (text.ends_with("FDR)")) port.data_rate *= 64.0 / 66;
}

}  // namespace

std::string to_string(LinkLayer layer) {
  if (layer == LinkLayer::omni_path) return "Omni-Path";
  return layer == LinkLayer::ethernet ? "RoCE" : "InfiniBand";
}

std::string Port::trouble() const {
  if (state.empty()) return fmt::format("the state of port {} cannot be read", name());
  const char* advice = "check its cable and the switch's port";
  if (physical_state == "Disabled") advice = "it has been disabled, or has no cable";
  if (physical_state == "LinkUp") advice = "the link is up, but no subnet manager has configured it";
  return fmt::format("port {} is {} ({}): {}", name(), state, physical_state, advice);
}

Facts Port::facts() const {
  Facts all{{"link_layer", to_string(layer)},
            {"port_rate", rate_text},
            {"firmware", firmware},
            {"pci", pci},
            {"adapter_numa", domain < 0 ? "" : std::to_string(domain)}};
  std::erase_if(all, [](const auto& fact) { return fact.second.empty(); });
  return all;
}

std::vector<Port> read_ports(const SystemFiles& files) {
  const std::filesystem::path root = "/sys/class/infiniband";
  std::vector<Port> ports;
  for (const std::string& device : files.names_in(root)) {
    for (const std::string& number : files.names_in(root / device / "ports")) {
      Port& port = ports.emplace_back(Port{.device = device, .number = number});
      const auto text = [&](const char* name) { return files.text(port.folder() / name).value_or(""); };
      // Omni-Path calls its link layer InfiniBand.
      if (device.starts_with("hfi")) port.layer = LinkLayer::omni_path;
      if (const std::string layer = text("link_layer"); !layer.empty() && layer != "InfiniBand")
        port.layer = LinkLayer::ethernet;
      port.state = state_name(text("state"));
      port.physical_state = state_name(text("phys_state"));
      port.rate_text = printable(text("rate"));
      read_rate(port);
      port.firmware = printable(files.text(root / device / "fw_ver").value_or(""));
      port.pci = files.target(root / device / "device").filename();
      if (const auto domain = files.count(root / device / "device/numa_node")) port.domain = static_cast<int>(*domain);
    }
  }
  return ports;
}

std::vector<std::string> portless_adapters(const SystemFiles& files) {
  std::vector<std::string> addresses;
  for (const PciDevice& device : pci_devices(files))
    if (device.kind == PciKind::adapter && files.names_in(device.folder() / "infiniband").empty() &&
        files.names_in(device.folder() / "cxi").empty() && device.driver != "vfio-pci")
      addresses.push_back(device.address);
  return addresses;
}

}  // namespace shakedown
