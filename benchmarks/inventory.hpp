#pragma once

#include <filesystem>

#include "platform/topology.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// What this node is and runs: "cpu.model", "cpu.cores", "memory.bytes", "kernel", "bios.version", "env.NAME"...
// What cannot be read is left out. `root` is where /proc, /sys and /etc are found. It needs no running MPI.
Facts node_inventory(const Topology& topology, const std::filesystem::path& root = "/");

}  // namespace shakedown
