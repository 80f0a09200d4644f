#pragma once

#include <span>
#include <string_view>

#include "benchmarks/benchmark.hpp"

namespace shakedown {

// Every benchmark of the program: those that run on compute nodes, then the test of the scheduler.
std::span<const Benchmark> catalogue();
// Throws InputError, naming those that exist.
const Benchmark& from_catalogue(std::string_view name);

}  // namespace shakedown
