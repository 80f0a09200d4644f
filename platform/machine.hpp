#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "platform/system_files.hpp"
#include "platform/topology.hpp"

namespace shakedown {

// All that is online in the node, whatever share of it this process was given.
struct Machine {
  struct Domain {
    std::string name;  // "numa1"
    std::uint64_t memory_bytes = 0;
    int threads = 0;  // those to which it is the nearest memory: none for HBM or an expander
  };

  int sockets = 0;
  int cores = 0;
  int threads = 0;
  std::uint64_t memory_bytes = 0;
  std::vector<Domain> domains;
};

Machine machine_of(const Topology& topology);

// The CPUs ("cpu17") under each frequency governor. Empty without a frequency driver.
std::map<std::string, std::vector<std::string>> governors(const SystemFiles& files);

}  // namespace shakedown
