#pragma once

#include <chrono>

namespace shakedown {

// How long this process's MpiSession waited for MPI to start.
std::chrono::duration<double> mpi_start_up_time();

}  // namespace shakedown
