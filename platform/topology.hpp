#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct hwloc_bitmap_s;
struct hwloc_topology;

namespace shakedown {

// A physical core. Benchmarks run one thread on each.
struct Core {
  int cpu = 0;     // the operating system's number for its first hardware thread that this process may use
  int domain = 0;  // the operating system's number for the nearest NUMA domain

  bool operator==(const Core&) const = default;
};

struct NumaDomain {
  int index = 0;
  std::uint64_t memory_bytes = 0;
  std::vector<Core> cores;

  std::string name() const { return "numa" + std::to_string(index); }
};

// The part of the machine that this process was given, by its cgroup and its affinity mask.
class Topology {
 public:
  // Read once, before any thread is pinned.
  static const Topology& here();
  // A made-up machine in hwloc's synthetic notation, such as "numa:2 l3:1 core:4 pu:2".
  static Topology synthetic(const std::string& description);

  // Neighbours in the cache hierarchy are neighbours in this list.
  const std::vector<Core>& cores() const { return cores_; }
  // How many the machine has online, given to this process or not.
  int cores_present() const;
  // Only those that hold some of cores().
  const std::vector<NumaDomain>& numa_domains() const { return domains_; }
  // The sum of the outermost caches that serve cores(); 0 if the machine does not say.
  std::uint64_t cache_bytes() const { return cache_bytes_; }
  // The outermost cache of the first core, over all the machine's cores that share it.
  std::uint64_t cache_per_core() const { return cache_per_core_; }
  std::string cpu_model() const;

  void pin_this_thread(const Core& core) const;
  // Gives this thread, and so the processes that it starts, all our CPUs again. With OMP_PROC_BIND set, it starts out
  // pinned.
  void unpin_this_thread() const;
  hwloc_topology* handle() const { return handle_.get(); }

 private:
  explicit Topology(const std::string& synthetic_description);

  std::shared_ptr<hwloc_topology> handle_;
  std::shared_ptr<hwloc_bitmap_s> given_;
  std::vector<Core> cores_;
  std::vector<NumaDomain> domains_;
  std::uint64_t cache_bytes_ = 0;
  std::uint64_t cache_per_core_ = 0;
};

// The host name without its domain.
std::string node_name();

}  // namespace shakedown
