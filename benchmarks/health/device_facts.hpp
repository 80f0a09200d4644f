#pragma once

#include "platform/system_files.hpp"
#include "platform/topology.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// "gpu.count", "adapter.0000:41:00.0.guid", "driver.mlx5_core" and so on. What is unknown is empty.
Facts device_facts(const Topology& topology, const SystemFiles& files);

}  // namespace shakedown
