#include "platform/machine.hpp"

#include <hwloc.h>

namespace shakedown {

Machine machine_of(const Topology& topology) {
  hwloc_topology_t handle = topology.handle();
  Machine machine{.sockets = hwloc_get_nbobjs_by_type(handle, HWLOC_OBJ_PACKAGE),
                  .cores = topology.cores_present(),
                  .threads = hwloc_get_nbobjs_by_type(handle, HWLOC_OBJ_PU)};
  for (hwloc_obj_t memory = nullptr; (memory = hwloc_get_next_obj_by_type(handle, HWLOC_OBJ_NUMANODE, memory));) {
    // Further memory hangs beside the nearest, or above it.
    bool nearest = memory->sibling_rank == 0;
    for (hwloc_obj_t other = nullptr; (other = hwloc_get_next_obj_by_type(handle, HWLOC_OBJ_NUMANODE, other));)
      if (hwloc_bitmap_iszero(other->cpuset) == 0 && hwloc_bitmap_isincluded(other->cpuset, memory->cpuset) != 0 &&
          hwloc_bitmap_isequal(other->cpuset, memory->cpuset) == 0)
        nearest = false;
    machine.domains.push_back({NumaDomain{static_cast<int>(memory->os_index)}.name(),
                               memory->attr->numanode.local_memory, nearest ? hwloc_bitmap_weight(memory->cpuset) : 0});
    machine.memory_bytes += memory->attr->numanode.local_memory;
  }
  return machine;
}

std::map<std::string, std::vector<std::string>> governors(const SystemFiles& files) {
  const std::filesystem::path folder = "/sys/devices/system/cpu";
  std::map<std::string, std::vector<std::string>> cpus;
  for (const std::string& cpu : files.names_in(folder))
    if (const auto governor = files.text(folder / cpu / "cpufreq/scaling_governor")) cpus[*governor].push_back(cpu);
  return cpus;
}

}  // namespace shakedown
