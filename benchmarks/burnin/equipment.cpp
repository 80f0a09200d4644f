#include "benchmarks/burnin/equipment.hpp"

#include <algorithm>

#include "benchmarks/burnin/parameters.hpp"
#include "kernels/decomposition.hpp"
#include "kernels/stencil.hpp"

namespace shakedown::burnin {
namespace {

constexpr std::uint64_t kPage = 4096;
// Allowances for the program and its libraries, and for each GPU's CUDA and cuBLAS.
constexpr double kProgramBytes = 32 << 20;
constexpr double kDriverBytes = 512 << 20;

}  // namespace

Equipment::Equipment(const Arguments& arguments, const Resources& resources, int gpus)
    : cores_(resources.node_cores),
      gpu_hops_(qcd::parse_extents(arguments.get(kGpuSites), kGpuSites.name)),
      most_gpu_test_bytes_(arguments.find(kMemory).value_or(UINT64_MAX)) {
  at_place(kGpuSites.name, [&] { qcd::check_lattice(gpu_hops_); });
  if (qcd::volume(gpu_hops_) > qcd::kMostLocalSites / 4)
    throw InputError("{}: at most {} sites", kGpuSites.name, qcd::kMostLocalSites / 4);
  gpu_solves_ = qcd::tiled_with(gpu_hops_, 4);
  matrix_side_ = 16 * static_cast<int>(std::clamp<std::int64_t>(qcd::volume(gpu_hops_) / 256, 1, 256));
  working_bytes_ = kProgramBytes + cores_ * lattice_bytes(false, kCoreHops, kCoreSolves) +
                   gpus * (kDriverBytes + lattice_bytes(true, gpu_hops_, gpu_solves_) + product_bytes(matrix_side_));
  const double spare = std::max(static_cast<double>(resources.memory_budget) - working_bytes_, kMemory.min);
  const std::uint64_t pages = arguments.find(kMemory).value_or(static_cast<std::uint64_t>(spare)) / cores_ / kPage;
  core_test_bytes_ = std::max<std::uint64_t>(pages, 1) * kPage;
}

std::uint64_t Equipment::host_bytes() const {
  return static_cast<std::uint64_t>(std::min(working_bytes_ + static_cast<double>(core_test_bytes_) * cores_, 0x1p63));
}

void Equipment::install(Station& station, Shift& shift, std::uint64_t seed) const {
  Gpu* const gpu = station.gpu();
  station.equip(Phase::hop, make_hops(gpu, gpu ? gpu_hops_ : kCoreHops));
  station.equip(Phase::solve, make_solves(gpu, gpu ? gpu_solves_ : kCoreSolves));
  try {
    if (gpu) station.equip(Phase::product, make_products(*gpu, matrix_side_));
  } catch (const InputError& error) {
    shift.incidents.push_back({station.part(), Verification::unknown(error.what())});
  }
  // A step of each takes the memory that it needs, and keeps the first touch of a page out of the rates.
  station.work({{{Phase::hop, seed}, {Phase::product, seed}, {Phase::solve, seed}}}, shift);
  const std::uint64_t bytes = gpu ? std::min(gpu->free_bytes() / 10 * 9, most_gpu_test_bytes_) : core_test_bytes_;
  station.equip(Phase::memory, make_memory_test(gpu, std::max(bytes / kPage, std::uint64_t{1}) * kPage,
                                                [&station] { station.beat(); }));
}

}  // namespace shakedown::burnin
