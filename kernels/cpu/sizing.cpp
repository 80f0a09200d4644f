#include "kernels/cpu/sizing.hpp"

#include <omp.h>

#include <algorithm>

#include "kernels/asqtad_links.hpp"
#include "kernels/cpu/fields.hpp"
#include "platform/instruction_set.hpp"
#include "platform/topology.hpp"

namespace shakedown::qcd {

void use_instruction_set_for(const Action& action, Precision precision, const Decomposition& decomposition) {
  use_instruction_set(instruction_sets().front());
  const double filled = choose_lane_layout(action, decomposition, vector_lanes(bytes_of(precision))).filled();
  if (filled <= 0.5 && instruction_set() == "avx512") use_instruction_set("avx2");
}

SweepOrder sweep_order(const Problem& problem, const LaneLayout& layout) {
  // Within a node the cores themselves copy the halos, so there is little to hide but a rank's being late.
  const bool one_node = problem.ranks.size() > 1 && problem.ranks.same_node().size() == problem.ranks.size();
  // Links are read once, but push some of the fields out on their way through.
  const std::size_t links =
      link_offset(problem.action.op, problem.action.hops()) * std::size_t{1} * layout.site_lanes();
  const std::size_t block_bytes = bytes_of(problem.precision) * (block_length(problem.action, layout) + links / 4);
  const std::size_t slice_bytes = std::clamp<std::size_t>(Topology::here().cache_per_core() / 8, 128 << 10, 2 << 20);
  Extents tile = tile_for(layout.sites.box, block_bytes, slice_bytes);
  // A thread's sums reach three sites past its share, which should therefore be thick in every direction.
  if (problem.action.staggered()) tile[kTime] = std::max(8, (tile[kTime] - 1) / omp_get_max_threads() + 1);
  return {.tile = tile, .overlap = one_node ? 0.25 : 1};
}

bool out_of_cache(std::size_t bytes, int threads) {
  return bytes > Topology::here().cache_per_core() * threads * 3 / 4;
}

double cpu_backend_bytes(const Action& action, Precision precision, const Decomposition& decomposition, int threads,
                         Work work) {
  const double real = bytes_of(precision);
  const LaneLayout layout = choose_lane_layout(action, decomposition, vector_lanes(bytes_of(precision)));
  const auto sites = static_cast<double>(volume(decomposition.local));
  const auto blocks = static_cast<double>(volume(layout.sites.box)) / 2;
  const double field = blocks * static_cast<double>(block_length(action, layout)) * real;
  const double links = blocks * link_offset(action.op, action.hops()) * layout.site_lanes() * real;
  const double tables = stencil_bytes(action, sites, 2 * blocks);
  const double halo = halo_share(action, decomposition);
  const double bytes = tables + links + field * ((work == Work::hop ? 2 : kFields) + 2 * halo);
  if (!action.staggered()) return bytes + (work == Work::hop ? 0 : links);
  // Each site is within reach of at most sixteen threads, and usually of one or two.
  const double sums = field * (std::min(threads, 4) + halo) +
                      blocks * action.hops() * static_cast<double>(sizeof(ScatterPlan::Targets));
  return bytes + sums + asqtad_scratch_bytes(precision, decomposition);
}

}  // namespace shakedown::qcd
