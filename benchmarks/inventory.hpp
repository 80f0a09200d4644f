#pragma once

#include <filesystem>

#include "platform/system_files.hpp"
#include "platform/topology.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// What this node is and runs: "cpu.model", "cpu.cores", "memory.bytes", "kernel", "bios.version", "env.NAME"...
// What cannot be read is left out. `root` is where /proc, /sys and /etc are found. It needs no running MPI.
Facts node_inventory(const Topology& topology, const std::filesystem::path& root = SystemFiles().at("/"));

// The same without what only the GPUs' driver can tell, which takes seconds to start.
Facts machine_inventory(const Topology& topology, const SystemFiles& files);

}  // namespace shakedown
