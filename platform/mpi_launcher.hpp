#pragma once

#include <mpi.h>

#include <filesystem>
#include <string>

#include "platform/process.hpp"

namespace shakedown {

// The flag of `mpirun` for the ranks on each node. MPICH and its descendants take -N for -n.
#ifdef OPEN_MPI
inline constexpr const char* kRanksPerNodeFlag = "-N";
#else
inline constexpr const char* kRanksPerNodeFlag = "-ppn";
#endif

// The program to start for a launcher's name. An installed shakedown has `shakedown-mpirun` beside it, which starts the
// MPI that it was built with, whatever a job has on its PATH; "mpirun" then means that one.
inline std::string resolve_launcher(const std::string& name) {
  const std::filesystem::path own = this_program().replace_filename("shakedown-mpirun");
  return name == "mpirun" && std::filesystem::exists(own) ? own.string() : name;
}

}  // namespace shakedown
