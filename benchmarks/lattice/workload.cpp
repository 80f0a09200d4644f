#include "benchmarks/lattice/workload.hpp"

#include <algorithm>

#include "benchmarks/gpu/team.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/sizing.hpp"
#include "kernels/gauge/file.hpp"
#include "kernels/seeded.hpp"
#include "kernels/stencil.hpp"
#include "platform/input_error.hpp"
#include "platform/instruction_set.hpp"
#include "store/quantity.hpp"

namespace shakedown::qcd {
namespace {

// The standard volumes give a core's hop at least 50 MB to sweep in single precision, several times any core's share
// of cache. Fermilab's for domain wall is 14x7x7x16, which has as many sites as the box here but odd extents.
Extents sites_per_core(Operator op, std::string_view volume) {
  if (volume == "fermilab") return op == Operator::dwf ? Extents{14, 14, 14, 4} : Extents{14, 14, 14, 14};
  if (op == Operator::wilson) return {16, 16, 32, 32};
  return {16, 16, 16, op == Operator::dwf ? 8 : 32};
}

// From the gauge file or the flag.
std::optional<Extents> given_lattice(const Arguments& arguments) {
  std::optional<Extents> lattice;
  if (const auto text = arguments.find(kLattice)) lattice = parse_extents(*text, "lattice");
  if (const auto file = arguments.find(kGauge)) {
    const Extents stored = gauge_file_lattice(*file);
    if (lattice && lattice != stored)
      throw InputError("lattice {} was asked for, but gauge file {} holds {}", format_extents(*lattice), file->string(),
                       format_extents(stored));
    lattice = stored;
  }
  if (lattice && (arguments.find(kVolume) || arguments.find(kSitesPerGpu)))
    throw InputError("give either a volume, or a lattice or gauge file, not both");
  return lattice;
}

GpuBytes gpu_bytes(const Workload& workload, Work work) {
  return gpu_backend_bytes(workload.action, workload.precision, Decomposition(workload.lattice, workload.grid), work);
}

void check_room(const Workload& workload, Work work, const GpuInfo& gpu, std::uint64_t bytes, std::string_view kind) {
  if (const double needed = gpu_bytes(workload, work).device; needed > static_cast<double>(bytes))
    throw InputError("lattice {} does not fit in the memory of {}: it needs {}, and there is {} {}",
                     format_extents(workload.lattice), part_of(gpu), format_quantity(needed, "B"),
                     format_quantity(static_cast<double>(bytes), "B"), kind);
}

}  // namespace

bool wants_gpu(const Arguments& arguments) {
  const bool gpu = arguments.find(kDevice) == "gpu";
  const auto only_for = [&](bool allowed, bool given, const Parameter& parameter) {
    if (given && !allowed) throw InputError("{} is only for device {}", parameter.name, gpu ? "cpu" : "gpu");
  };
  only_for(!gpu, arguments.find(kVolume).value_or("standard") != "standard", kVolume);
  only_for(!gpu, arguments.find(kInstructionSet).has_value(), kInstructionSet);
  only_for(gpu, arguments.find(kSitesPerGpu).has_value(), kSitesPerGpu);
  only_for(gpu, arguments.find(kDirectHalos).value_or(false), kDirectHalos);
  only_for(gpu, arguments.find(kIfPresent).value_or(false), kIfPresent);
  return gpu;
}

Extents sites_per_gpu(const Arguments& arguments) {
  const Extents box = parse_extents(arguments.find(kSitesPerGpu).value_or("32x32x32x32"), kSitesPerGpu.name);
  at_place(kSitesPerGpu.name, [&] { check_lattice(box); });
  return box;
}

Workload gpu_workload(const Action& action, const Extents& lattice) {
  return {.action = action, .lattice = lattice, .grid = {1, 1, 1, 1}, .on_gpu = true};
}

Workload Workload::of_one_rank() const {
  if (volume(grid) == 1) return *this;
  Workload share = gpu_workload(action, box.value_or(Decomposition(lattice, grid).local));
  share.precision = precision;
  share.box = box;
  return share;
}

Operator operator_named(std::string_view name) {
  return static_cast<Operator>(std::ranges::find(kOperatorNames, name) - kOperatorNames.begin());
}

Facts Workload::parameters(const Arguments& arguments) const {
  Facts facts{{"precision", precision == Precision::single ? "single" : "double"}};
  if (action.op == Operator::dwf) facts["ls"] = std::to_string(action.ls);
  // A lattice that follows from the cores is left out, so that machines of different sizes meet.
  if (box)
    facts[on_gpu ? "sites_per_gpu" : "sites_per_core"] = format_extents(*box);
  else
    facts["lattice"] = format_extents(lattice);
  // What the user chose, and which may move the speed.
  for (const Parameter* chosen :
       std::initializer_list<const Parameter*>{&kInstructionSet, &kGrid, &kThreads, &kIterations})
    if (arguments.given().contains(chosen->name)) facts[chosen->name] = arguments.given().at(chosen->name);
  if (on_gpu) facts["device"] = "gpu";
  if (on_gpu && volume(grid) == 1) facts.erase(kGrid.name);
  if (on_gpu && volume(grid) > 1) facts["halos"] = halos == HaloPath::direct ? "direct" : "staged";
  return facts;
}

Workload workload_of(Operator op, const Arguments& arguments, const Resources& resources) {
  Workload workload{.action = {.op = op, .ls = static_cast<int>(arguments.find(kLs).value_or(Action().ls))},
                    .precision = arguments.find(kPrecision) == "double" ? Precision::double_ : Precision::single,
                    .gauge_file = arguments.find(kGauge),
                    .instruction_set = arguments.find(kInstructionSet),
                    .on_gpu = wants_gpu(arguments),
                    .halos = arguments.find(kDirectHalos).value_or(false) ? HaloPath::direct : HaloPath::staged};
  if (workload.on_gpu && workload.action.slices() > kMostGpuSlices)
    throw InputError("ls: a GPU takes at most {}, not {}", kMostGpuSlices, workload.action.ls);
  if (workload.instruction_set) check_instruction_set(*workload.instruction_set);

  if (const auto lattice = given_lattice(arguments)) {
    workload.lattice = *lattice;
  } else if (workload.on_gpu) {
    workload.box = sites_per_gpu(arguments);
    workload.lattice = tiled_with(*workload.box, resources.ranks);
  } else {
    workload.box = sites_per_core(op, arguments.find(kVolume).value_or("standard"));
    const Extents each_rank = tiled_with(*workload.box, std::max(1, resources.cores / resources.ranks));
    workload.lattice = tiled_with(each_rank, resources.ranks);
  }

  const auto grid = arguments.find(kGrid);
  workload.grid = grid ? parse_extents(*grid, "grid") : choose_grid(workload.lattice, resources.ranks);
  if (volume(workload.grid) != resources.ranks)
    throw InputError("grid {} needs {} ranks, but there are {}", format_extents(workload.grid), volume(workload.grid),
                     resources.ranks);
  workload.grid = Decomposition(workload.lattice, workload.grid).grid;
  return workload;
}

void check_workload(const Workload& workload, const Resources& resources) {
  // A lattice that does not even fit in memory is better refused for that.
  if (memory_for(workload, Work::hop, resources) > resources.memory_budget) return;
  if (workload.on_gpu)
    for (const GpuInfo& gpu : visible_gpus().gpus) check_room(workload, Work::hop, gpu, gpu.memory_bytes, "in all");
  if (volume(workload.lattice) / volume(workload.grid) > kMostLocalSites)
    throw InputError("lattice {} gives each rank more than {} sites; use more ranks", format_extents(workload.lattice),
                     kMostLocalSites);
  if (workload.gauge_file) verify_gauge_file(*workload.gauge_file);
}

std::uint64_t memory_for(const Workload& workload, Work work, const Resources& resources) {
  // A node without a GPU will make no fields, and must not be refused for their size.
  if (workload.on_gpu && visible_gpus().gpus.empty()) return 0;
  const double each = workload.on_gpu ? gpu_bytes(workload, work).host
                                      : cpu_backend_bytes(workload.action, workload.precision,
                                                          Decomposition(workload.lattice, workload.grid),
                                                          resources.node_cores / resources.node_ranks, work);
  return static_cast<std::uint64_t>(std::min(each * resources.node_ranks, 0x1p63));
}

Placement lattice_placement(const Arguments& arguments, const Topology& topology) {
  const int cores = static_cast<int>(topology.cores().size());
  const auto& domains = topology.numa_domains();
  int ranks = static_cast<int>(domains.size());
  if (std::ranges::any_of(domains, [&](const NumaDomain& domain) { return std::ssize(domain.cores) * ranks != cores; }))
    ranks = 1;
  if (wants_gpu(arguments)) ranks = rank_per_gpu(arguments, topology).ranks;
  if (const auto lattice = given_lattice(arguments); lattice && !best_grid(*lattice, ranks)) ranks = 1;
  if (const auto grid = arguments.find(kGrid))
    ranks = static_cast<int>(std::min<std::int64_t>(volume(parse_extents(*grid, "grid")), std::max(cores, ranks)));
  return {ranks, std::max(1, cores / ranks)};
}

std::unique_ptr<Backend> make_backend(const Workload& workload, Work work, const Communicator& ranks, Gpu* gpu) {
  const Decomposition decomposition(workload.lattice, workload.grid, ranks.rank());
  if (gpu)
    check_room(workload, work, gpu->info(), gpu->free_bytes(), "free");
  else if (workload.instruction_set)
    use_instruction_set(*workload.instruction_set);
  else
    use_instruction_set_for(workload.action, workload.precision, decomposition);
  const GaugeField gauge =
      workload.gauge_file ? open_gauge_file(*workload.gauge_file) : seeded_gauge_field(workload.lattice, 1);
  const Problem problem{workload.action, workload.precision, gauge, decomposition, ranks};
  return gpu ? make_gpu_backend(problem, *gpu, workload.halos) : make_cpu_backend(problem);
}

}  // namespace shakedown::qcd
