#pragma once

#include <string>

#include "benchmarks/benchmark.hpp"
#include "harness/site.hpp"

namespace shakedown {

// The batch system itself under test. It runs where the controller does.
Benchmark scheduler_benchmark();

inline const DurationParameter kWait(
    {.name = "wait",
     .help = "how long its jobs may take to start and end before they are counted and removed",
     .default_value = "1h",
     .min = 1,
     .max = 7 * 86400});

// Throws InputError unless the site's scheduler is one that it can test.
void check_testable(const Site& site);

}  // namespace shakedown
