#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/system_files.hpp"
#include "store/measurement.hpp"

// The ports of InfiniBand, Omni-Path and RoCE adapters, as sysfs shows them to any user.
namespace shakedown {

enum class LinkLayer { infiniband, omni_path, ethernet };

// "InfiniBand", "Omni-Path" or "RoCE".
std::string to_string(LinkLayer layer);

struct Port {
  std::string device;  // "mlx5_0"
  std::string number;
  LinkLayer layer = LinkLayer::infiniband;
  std::string state;           // "ACTIVE"; empty if it cannot be read
  std::string physical_state;  // "LinkUp"
  std::string rate_text;       // "400 Gb/sec (4X NDR)"
  double rate = 0;             // bytes a second, as advertised
  double data_rate = 0;        // what its line code leaves of that
  int width = 0;               // lanes
  std::string firmware;
  std::string pci;
  int domain = -1;  // the nearest NUMA domain, or -1 if the firmware does not say

  std::string name() const { return device + ":" + number; }
  std::filesystem::path folder() const {
    return std::filesystem::path("/sys/class/infiniband") / device / "ports" / number;
  }
  bool active() const { return state.starts_with("ACTIVE"); }
  // By its own name or its adapter's.
  bool is_called(const std::string& text) const { return text == device || text == name(); }
  // Why it is not active, as a sentence.
  std::string trouble() const;
  // For a figure's provenance.
  Facts facts() const;
};

std::vector<Port> read_ports(const SystemFiles& files);

// The addresses of InfiniBand and Omni-Path adapters on the PCI bus that have no driver, or show no port.
std::vector<std::string> portless_adapters(const SystemFiles& files);

}  // namespace shakedown
