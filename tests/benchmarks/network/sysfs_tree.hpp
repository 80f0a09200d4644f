#pragma once

#include <cstdlib>
#include <string>

#include "platform/system_files.hpp"
#include "platform/topology.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {

// A made-up /sys in the kernel's formats, which the benchmarks read in place of the real one for as long as it lives.
class SysfsTree {
 public:
  SysfsTree() {
    Topology::here();  // hwloc must not read it
    setenv("HWLOC_FSROOT", root_.path().c_str(), 1);
  }
  ~SysfsTree() { unsetenv("HWLOC_FSROOT"); }
  SysfsTree(const SysfsTree&) = delete;
  SysfsTree& operator=(const SysfsTree&) = delete;

  void write(const std::string& path, const std::string& text) const { root_.write(path, text + "\n"); }
  void set(const std::string& file, const std::string& text, const std::string& device = "mlx5_0") const {
    write("sys/class/infiniband/" + device + "/ports/1/" + file, text);
  }

  // A healthy NDR port.
  void add_port(const std::string& device = "mlx5_0") const {
    write("sys/class/infiniband/" + device + "/fw_ver", "28.39.1002");
    write("sys/class/infiniband/" + device + "/device/numa_node", "1");
    set("state", "4: ACTIVE", device);
    set("phys_state", "5: LinkUp", device);
    set("rate", "400 Gb/sec (4X NDR)", device);
    set("link_layer", "InfiniBand", device);
    set_counters("0", device);
  }
  void set_counters(const std::string& text, const std::string& device = "mlx5_0") const {
    for (const std::string name :
         {"symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors", "local_link_integrity_errors",
          "excessive_buffer_overrun_errors", "port_xmit_discards", "port_xmit_data"})
      set("counters/" + name, text, device);
  }
  void take_down(const std::string& device = "mlx5_0") const {
    set("state", "1: DOWN", device);
    set("phys_state", "2: Polling", device);
    set("rate", "10 Gb/sec (4X SDR)", device);
  }
  void set_interface(const std::string& name, int type, std::uint64_t sent) const {
    write("sys/class/net/" + name + "/type", std::to_string(type));
    write("sys/class/net/" + name + "/statistics/tx_bytes", std::to_string(sent));
  }

  const std::filesystem::path& path() const { return root_.path(); }

 private:
  ScratchFolder root_;
};

}  // namespace shakedown
