#pragma once

#include <functional>
#include <random>

#include "benchmarks/benchmark.hpp"
#include "kernels/lattice.hpp"
#include "platform/input_error.hpp"

// What the benchmarks of this folder share.
namespace shakedown::burnin {

// A core's hop takes 0.5 MB, and its solve 40 MB. They are the same on every machine, so that rates can be compared.
constexpr qcd::Extents kCoreHops{4, 4, 4, 4};
constexpr qcd::Extents kCoreSolves{16, 16, 16, 8};

inline const IntegerParameter kSeed({.name = "seed",
                                     .help = "for every round, to replay a mismatch (default: a new one each round)",
                                     .min = 0,
                                     .max = 0x1p53});
inline const BytesParameter kMemory(
    {.name = "memory",
     .help = "for the memory test, over all cores, and at most so much on each GPU (default: most of what is free)",
     .min = 1 << 20});
inline const TextParameter kGpuSites({.name = "sites-per-gpu",
                                      .help = "of a GPU's hops, which its solves and matrices follow",
                                      .default_value = "16x16x16x16"});

// Gives the seed of each round in turn.
inline std::function<std::uint64_t()> seeds_for(const Arguments& arguments) {
  if (const auto seed = arguments.find(kSeed)) return [fixed = static_cast<std::uint64_t>(*seed)] { return fixed; };
  return [next = std::uint64_t{std::random_device()()}]() mutable { return next++; };
}

inline void check_one_rank(const Resources& resources) {
  if (resources.ranks > 1)
    throw InputError("it takes one process for each node, not {} ranks; for many nodes, use `shakedown run`",
                     resources.ranks);
}

Benchmark burnin_benchmark();
Benchmark cores_benchmark();
Benchmark latency_benchmark();
Benchmark noise_benchmark();

}  // namespace shakedown::burnin
