#pragma once

#include <memory>
#include <optional>

#include "benchmarks/benchmark.hpp"
#include "kernels/backend.hpp"
#include "kernels/cost.hpp"
#include "kernels/gpu/backend.hpp"

// From the arguments that the lattice benchmarks share to a problem that is ready to run.
namespace shakedown::qcd {

inline const ChoiceParameter kOperator({.name = "operator",
                                        .help = "the Dirac operator",
                                        .default_value = "dwf",
                                        .choices = {kOperatorNames.begin(), kOperatorNames.end()}});
inline const TextParameter kLattice(
    {.name = "lattice", .help = "the extents of the whole lattice, such as 16x16x16x32 (default: from --volume)"});
inline const ChoiceParameter kVolume({.name = "volume",
                                      .help = "the sites for each core, when no lattice is given (default: standard)",
                                      .choices = {"standard", "fermilab"}});
inline const IntegerParameter kLs(
    {.name = "ls", .help = "the fifth extent, for domain wall", .default_value = "16", .min = 1, .max = 1024});
inline const ChoiceParameter kPrecision({.name = "precision",
                                         .help = "of storage and arithmetic",
                                         .default_value = "single",
                                         .choices = {"single", "double"}});
inline const ChoiceParameter kDevice(
    {.name = "device", .help = "what computes", .default_value = "cpu", .choices = {"cpu", "gpu"}});
inline const TextParameter kSitesPerGpu(
    {.name = "sites-per-gpu", .help = "the sites for each GPU, when no lattice is given (default: 32x32x32x32)"});
inline const FlagParameter kDirectHalos({.name = "direct-halos",
                                         .help = "send halos straight from GPU memory, which needs a CUDA-aware MPI"});
inline const PathParameter kGauge({.name = "gauge",
                                   .help = "a MILC, NERSC or ILDG file (default: seeded random links)"});
inline const TextParameter kGrid({.name = "grid",
                                  .help = "the ranks along each dimension, such as 1x1x2x4 (default: the least halo)"});
inline const ChoiceParameter kInstructionSet({.name = "instruction-set",
                                              .help = "the SIMD instructions (default: the best that the CPU has)",
                                              .choices = {"avx512", "avx2", "ssse3", "neon", "portable"}});
inline const IntegerParameter kIterations({.name = "iterations",
                                           .help = "in each timed solve, unless it reaches rounding error sooner",
                                           .default_value = "20",
                                           .min = 1,
                                           .max = 1e6});
// Longer than the usual, so that it outlasts making the links.
inline const DurationParameter kSamplingSeconds(
    {.name = kSeconds.name, .help = kSeconds.help, .default_value = "2", .min = kSeconds.min, .max = kSeconds.max});

struct Workload {
  Action action;
  Precision precision = Precision::single;
  Extents lattice{};
  Extents grid{};
  std::optional<Extents> box;  // the sites for each core or GPU, if the lattice was made from them
  std::optional<std::filesystem::path> gauge_file;
  std::optional<std::string> instruction_set;
  bool on_gpu = false;
  HaloPath halos = HaloPath::staged;

  // Those that say what was measured.
  Facts parameters(const Arguments& arguments) const;
  // Its share, as a lattice of its own. A part of a gauge file is no gauge field, so that gets seeded links.
  Workload of_one_rank() const;
};

// These two throw InputError for arguments that contradict each other or the device.
bool wants_gpu(const Arguments& arguments);
Extents sites_per_gpu(const Arguments& arguments);
// For one GPU, in single precision.
Workload gpu_workload(const Action& action, const Extents& lattice);

// A benchmark need not declare all of the parameters above. Throws InputError for arguments that cannot work.
Workload workload_of(Operator op, const Arguments& arguments, const Resources& resources);
Operator operator_named(std::string_view name);

// Also reads and verifies the gauge file.
void check_workload(const Workload& workload, const Resources& resources);
// For all ranks on this node.
std::uint64_t memory_for(const Workload& workload, Work work, const Resources& resources);

// A rank for each GPU, or for each NUMA domain where they are alike; but one rank if so many cannot share the lattice.
Placement lattice_placement(const Arguments& arguments, const Topology& topology);

// On `gpu`, if there is one. Throws InputError if others have left too little of its memory.
std::unique_ptr<Backend> make_backend(const Workload& workload, Work work, const Communicator& ranks, Gpu* gpu);

}  // namespace shakedown::qcd
