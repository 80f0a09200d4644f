#pragma once

#include "platform/topology.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// "gpu.on_bus", "gpu.driver" and, by PCI address, "gpu.0000:3b:00.0.uuid" and so on. What is unknown is empty.
Facts gpu_inventory(const Topology& topology);

}  // namespace shakedown
