#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "platform/system_files.hpp"

// Which way a known transfer went, from the byte counters of ports and interfaces. It holds for any MPI.
namespace shakedown {

enum class Transport { rdma, ipoib, ethernet, loopback, shared_memory, unknown };

// "rdma", "shared-memory"...
std::string to_string(Transport transport);

// IPoIB, loopback, or else Ethernet.
Transport transport_of_interface(const SystemFiles& files, const std::string& name);

struct Carrier {
  Transport transport = Transport::unknown;
  std::uint64_t sent = 0;  // bytes
  double rate = 0;         // bytes a second; 0 if it does not say
};

// By name: "mlx5_0:1", "ib0", "eth0". A port whose counter is missing or saturated is left out.
using Traffic = std::map<std::string, Carrier>;

Traffic read_traffic(const SystemFiles& files);

struct Passage {
  Transport transport = Transport::unknown;
  std::vector<std::string> carriers;  // those that took a good part of it
  double share = 0;                   // of the known bytes, that they counted; at most 1
  double rate = 0;                    // theirs together
};

// `bytes` were sent between the two readings. Bytes that nothing counted went by shared memory if both ends
// `share_memory`.
Passage passage_of(const Traffic& before, const Traffic& after, std::uint64_t bytes, bool share_memory);

}  // namespace shakedown
