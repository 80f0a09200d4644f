#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/system_files.hpp"

// The PCI bus as sysfs shows it to any user.
namespace shakedown {

// An adapter is one that can do RDMA: InfiniBand, Omni-Path, Slingshot or RoCE.
enum class PciKind { gpu, adapter, ethernet, nvme };

std::string_view to_string(PciKind kind);

struct PciDevice {
  std::string address;  // "0000:3b:00.0"
  PciKind kind = PciKind::gpu;
  std::string id;      // vendor and device: "10de:2330"
  std::string driver;  // empty if none is bound
  int domain = -1;     // the nearest NUMA domain, or -1 if the firmware does not say
  int socket = -1;

  std::filesystem::path folder() const { return std::filesystem::path("/sys/bus/pci/devices") / address; }
};

// By address, without virtual functions or the management controller's display.
std::vector<PciDevice> pci_devices(const SystemFiles& files);

// False for a device that has fallen off the bus, which the kernel goes on listing.
bool answers(const SystemFiles& files, const PciDevice& device);

// Zero where it is unknown.
struct LinkRate {
  int lanes = 0;
  double gigatransfers = 0;  // a second, on each lane
};

// One hop between a device and the processor.
struct PcieLink {
  std::string device;  // the lower end: the device itself, or a switch's upstream port
  std::string port;    // the upper end; empty where it is hidden, as in a virtual machine
  LinkRate now;
  LinkRate possible;   // the most that both ends can do; unknown without a port
  LinkRate of_device;  // the most that the lower end can do

  bool narrow() const { return now.lanes > 0 && now.lanes < possible.lanes; }
  // A fault only under load: idle links slow down to save power.
  bool slow() const { return now.gigatransfers > 0 && now.gigatransfers < possible.gigatransfers; }
  // For a sentence: "the PCIe link from 0000:3a:00.0 to 0000:3b:00.0".
  std::string name() const;
};

// From the device up to the root port, as they are now. Empty for a device that has no PCIe link.
std::vector<PcieLink> pcie_links(const SystemFiles& files, const std::string& address);

}  // namespace shakedown
