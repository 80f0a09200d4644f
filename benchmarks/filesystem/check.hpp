#pragma once

#include <cstdint>

#include "benchmarks/filesystem/workload.hpp"

namespace shakedown::storage {

// Of each transfer.
std::uint64_t block_bytes_of(const Workload& workload, const Arguments& arguments);
int least_ranks_of(const Workload& workload, const Arguments& arguments);

// As Benchmark::check. The path is looked at by a child process. A mount that hangs, is full or is not as declared is
// no mistake of the user's, and is left for the run to report.
void check_workload(const Workload& workload, const Arguments& arguments, const Resources& resources);

}  // namespace shakedown::storage
