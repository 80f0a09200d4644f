#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/topology.hpp"

// What the PCI bus says of GPUs, whatever the state of their driver.
namespace shakedown {

struct BusGpu {
  std::string pci;          // as in GpuInfo
  std::vector<Core> cores;  // those of the topology that are nearest; none if the process was given none of them
};

// NVIDIA's display and 3D controllers, by address.
std::vector<BusGpu> gpus_on_bus(const Topology& topology);

// How many of `present` GPUs this value of CUDA_VISIBLE_DEVICES leaves. As in CUDA, a bad entry ends the list.
std::size_t gpus_left_visible(std::string_view variable, std::size_t present);

}  // namespace shakedown
