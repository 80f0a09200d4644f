#include "benchmarks/gpu/inventory.hpp"

#include "platform/gpu/bus.hpp"
#include "platform/gpu/gpu.hpp"
#include "platform/gpu/nvml.hpp"
#include "store/text.hpp"

namespace shakedown {

Facts gpu_inventory(const Topology& topology) {
  Facts facts;
  if (const std::size_t count = gpus_on_bus(topology).size(); count > 0) facts["gpu.on_bus"] = std::to_string(count);
  for (const GpuInfo& gpu : visible_gpus().gpus) {
    const Nvml nvml(gpu.pci);
    const Facts own{{"model", gpu.name},
                    {"uuid", gpu.uuid},
                    {"ecc", gpu.ecc ? "on" : "off"},
                    {"bytes", std::to_string(gpu.memory_bytes)},
                    {"serial", nvml.serial()},
                    {"vbios", nvml.vbios()}};
    for (const auto& [name, value] : own) facts["gpu." + gpu.pci + "." + name] = printable(value);
    facts.try_emplace("gpu.driver", printable(nvml.driver()));
  }
  return facts;
}

}  // namespace shakedown
