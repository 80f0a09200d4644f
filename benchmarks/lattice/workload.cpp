#include "benchmarks/lattice/workload.hpp"

#include <algorithm>

#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/sizing.hpp"
#include "kernels/gauge/file.hpp"
#include "kernels/seeded.hpp"
#include "kernels/stencil.hpp"
#include "platform/input_error.hpp"
#include "platform/instruction_set.hpp"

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
  if (lattice && arguments.find(kVolume))
    throw InputError("give either a volume, or a lattice or gauge file, not both");
  return lattice;
}

}  // namespace

Operator operator_named(std::string_view name) {
  return static_cast<Operator>(std::ranges::find(kOperatorNames, name) - kOperatorNames.begin());
}

Facts Workload::parameters(const Arguments& arguments) const {
  Facts facts{{"precision", precision == Precision::single ? "single" : "double"}};
  if (action.op == Operator::dwf) facts["ls"] = std::to_string(action.ls);
  // A lattice that follows from the cores is left out, so that machines of different sizes meet.
  if (sites_per_core)
    facts["sites_per_core"] = format_extents(*sites_per_core);
  else
    facts["lattice"] = format_extents(lattice);
  // What the user chose, and which may move the speed.
  for (const Parameter* chosen :
       std::initializer_list<const Parameter*>{&kInstructionSet, &kGrid, &kThreads, &kIterations})
    if (arguments.given().contains(chosen->name)) facts[chosen->name] = arguments.given().at(chosen->name);
  return facts;
}

Workload workload_of(Operator op, const Arguments& arguments, const Resources& resources) {
  Workload workload{.action = {.op = op, .ls = static_cast<int>(arguments.find(kLs).value_or(Action().ls))},
                    .precision = arguments.find(kPrecision) == "double" ? Precision::double_ : Precision::single,
                    .gauge_file = arguments.find(kGauge),
                    .instruction_set = arguments.find(kInstructionSet)};
  if (workload.instruction_set) check_instruction_set(*workload.instruction_set);

  if (const auto lattice = given_lattice(arguments)) {
    workload.lattice = *lattice;
  } else {
    workload.sites_per_core = sites_per_core(op, arguments.find(kVolume).value_or("standard"));
    const Extents each_rank = tiled_with(*workload.sites_per_core, std::max(1, resources.cores / resources.ranks));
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
  if (volume(workload.lattice) / resources.ranks > kMostLocalSites)
    throw InputError("lattice {} gives each rank more than {} sites; use more ranks", format_extents(workload.lattice),
                     kMostLocalSites);
  if (workload.gauge_file) verify_gauge_file(*workload.gauge_file);
}

std::uint64_t memory_for(const Workload& workload, Work work, const Resources& resources) {
  const double each =
      cpu_backend_bytes(workload.action, workload.precision, Decomposition(workload.lattice, workload.grid),
                        resources.node_cores / resources.node_ranks, work);
  return static_cast<std::uint64_t>(std::min(each * resources.node_ranks, 0x1p63));
}

Placement rank_per_domain(const Arguments& arguments, const Topology& topology) {
  const int cores = static_cast<int>(topology.cores().size());
  const auto& domains = topology.numa_domains();
  int ranks = static_cast<int>(domains.size());
  if (std::ranges::any_of(domains, [&](const NumaDomain& domain) { return std::ssize(domain.cores) * ranks != cores; }))
    ranks = 1;
  if (const auto lattice = given_lattice(arguments); lattice && !best_grid(*lattice, ranks)) ranks = 1;
  if (const auto grid = arguments.find(kGrid))
    ranks = static_cast<int>(std::min<std::int64_t>(volume(parse_extents(*grid, "grid")), cores));
  return {ranks, cores / ranks};
}

std::unique_ptr<Backend> make_backend(const Workload& workload, const Communicator& ranks) {
  const Decomposition decomposition(workload.lattice, workload.grid, ranks.rank());
  if (workload.instruction_set)
    use_instruction_set(*workload.instruction_set);
  else
    use_instruction_set_for(workload.action, workload.precision, decomposition);
  const GaugeField gauge =
      workload.gauge_file ? open_gauge_file(*workload.gauge_file) : seeded_gauge_field(workload.lattice, 1);
  return make_cpu_backend({workload.action, workload.precision, gauge, decomposition, ranks});
}

}  // namespace shakedown::qcd
