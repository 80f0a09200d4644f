#include "platform/topology.hpp"

#include <hwloc.h>
#include <hwloc/linux.h>
#include <omp.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "platform/input_error.hpp"
#include "platform/system_files.hpp"

namespace shakedown {
namespace {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

CpuSet empty_cpu_set() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

void check(int status, const std::string& action) {
  if (status != 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

// hwloc's portable calls do nothing when HWLOC_XMLFILE or HWLOC_SYNTHETIC describes the machine, so the affinity is
// read and set by its Linux calls, which always ask the kernel.
CpuSet given_cpus(hwloc_topology_t topology) {
  CpuSet cpus = empty_cpu_set();
  check(hwloc_linux_get_tid_cpubind(topology, 0, cpus.get()), "read the CPU affinity");
  // With OMP_PROC_BIND set, the OpenMP runtime has already narrowed our mask to one of its places.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) hwloc_bitmap_set(cpus.get(), id);
  }
  return cpus;
}

hwloc_obj_t nearest_memory(hwloc_obj_t object) {
  while (object->memory_arity == 0) object = object->parent;
  while (object->type != HWLOC_OBJ_NUMANODE) object = object->memory_first_child;
  return object;
}

hwloc_obj_t outermost_cache(hwloc_obj_t object) {
  hwloc_obj_t cache = nullptr;
  for (; object; object = object->parent)
    if (hwloc_obj_type_is_dcache(object->type) != 0) cache = object;
  return cache;
}

}  // namespace

Topology::Topology(const std::string& synthetic_description) {
  hwloc_topology_t topology = nullptr;
  check(hwloc_topology_init(&topology), "start hwloc");
  handle_.reset(topology, hwloc_topology_destroy);
  if (!synthetic_description.empty())
    check(hwloc_topology_set_synthetic(topology, synthetic_description.c_str()), "parse " + synthetic_description);
  check(hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED), "see past the cgroup");
#if HWLOC_API_VERSION >= 0x00020100
  // To ask each CPU itself, hwloc must run on each, which takes long on a large and busy node, and would mix this
  // machine into a recorded one. Only a sandbox that hides the caches needs it.
  if (const SystemFiles files; files.at("/") != "/" || files.text("/sys/devices/system/cpu/cpu0/cache/index0/size"))
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
  check(hwloc_topology_load(topology), "read the machine's topology");

  given_ = synthetic_description.empty() ? given_cpus(topology) : CpuSet(hwloc_bitmap_alloc_full(), hwloc_bitmap_free);
  std::set<hwloc_obj_t> seen_cores;
  std::set<hwloc_obj_t> seen_caches;
  for (hwloc_obj_t pu = nullptr; (pu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, pu));) {
    if (hwloc_bitmap_isset(given_.get(), pu->os_index) == 0) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, pu);
    if (core != nullptr && !seen_cores.insert(core).second) continue;

    hwloc_obj_t memory = nearest_memory(pu);
    cores_.push_back({static_cast<int>(pu->os_index), static_cast<int>(memory->os_index)});
    auto domain = std::ranges::find(domains_, cores_.back().domain, &NumaDomain::index);
    if (domain == domains_.end())
      domain = domains_.insert(domain, {cores_.back().domain, memory->attr->numanode.local_memory, {}});
    domain->cores.push_back(cores_.back());

    hwloc_obj_t cache = outermost_cache(pu);
    if (cache != nullptr && seen_caches.insert(cache).second) cache_bytes_ += cache->attr->cache.size;
    if (cache && cores_.size() == 1)
      cache_per_core_ =
          cache_bytes_ / std::max(1, hwloc_get_nbobjs_inside_cpuset_by_type(topology, cache->cpuset, HWLOC_OBJ_CORE));
  }
  if (cores_.empty())
    throw InputError(
        "the topology has none of the CPUs that this process may use; unset HWLOC_XMLFILE and HWLOC_SYNTHETIC");
}

int Topology::cores_present() const {
  return static_cast<int>(hwloc_get_nbobjs_by_depth(handle(), hwloc_get_type_or_below_depth(handle(), HWLOC_OBJ_CORE)));
}

const Topology& Topology::here() {
  static const Topology topology("");
  return topology;
}

Topology Topology::synthetic(const std::string& description) { return Topology(description); }

std::string Topology::cpu_model() const {
  hwloc_obj_t package = hwloc_get_obj_by_type(handle(), HWLOC_OBJ_PACKAGE, 0);
  const char* model = hwloc_obj_get_info_by_name(package ? package : hwloc_get_root_obj(handle()), "CPUModel");
  return model ? model : "unknown";
}

void Topology::pin_this_thread(const Core& core) const {
  const CpuSet cpu = empty_cpu_set();
  hwloc_bitmap_only(cpu.get(), core.cpu);
  check(hwloc_linux_set_tid_cpubind(handle(), 0, cpu.get()), "pin a thread to CPU " + std::to_string(core.cpu));
}

void Topology::unpin_this_thread() const {
  check(hwloc_linux_set_tid_cpubind(handle(), 0, given_.get()), "restore the CPU affinity");
}

std::string node_name() {
  utsname system{};
  uname(&system);
  const std::string name = system.nodename;
  return name.substr(0, name.find('.'));
}

}  // namespace shakedown
