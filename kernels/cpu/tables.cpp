#include "kernels/cpu/tables.hpp"

#include <numeric>
#include <utility>

namespace shakedown::qcd {
namespace {

struct Entry {
  std::uint32_t row;
  std::uint32_t value;
};

// Each row keeps its entries in the order given.
RaggedRows sort_into_rows(std::size_t rows, const std::vector<Entry>& entries) {
  RaggedRows table{std::vector<std::uint32_t>(rows + 2), std::vector<std::uint32_t>(entries.size())};
  for (const Entry& entry : entries) ++table.starts[entry.row + 2];
  std::partial_sum(table.starts.begin(), table.starts.end(), table.starts.begin());
  for (const Entry& entry : entries) table.entries[table.starts[entry.row + 1]++] = entry.value;
  return table;
}

}  // namespace

template <class T>
std::vector<LaneCrossing<T>> spread_crossings(const Stencil& stencil, const LaneLayout& layout) {
  std::vector<LaneCrossing<T>> spread;
  for (const Crossing& crossing : stencil.crossings()) {
    LaneCrossing<T>& lanes = spread.emplace_back();
    for (int lane = 0; lane < layout.width; ++lane) {
      const int site = lane % layout.site_lanes();
      const int from = site < stencil.lanes() ? lane - site + stencil.shifted_lane(crossing.shift, site) : lane;
      lanes.move.from[lane] = from;
      lanes.move.weight[lane] = (crossing.negative >> site & 1) != 0 ? -1 : 1;
      lanes.back[from] = lane;
      if ((crossing.remote >> site & 1) == 0) continue;
      lanes.remote[lane] = 1;
      lanes.pack[lanes.remote_lanes] = lane;
      lanes.unpack[lane] = lanes.remote_lanes++;
    }
  }
  return spread;
}

template std::vector<LaneCrossing<float>> spread_crossings(const Stencil&, const LaneLayout&);
template std::vector<LaneCrossing<double>> spread_crossings(const Stencil&, const LaneLayout&);

std::vector<std::uint16_t> find_cold_hops(const Stencil& stencil, Parity parity, std::uint32_t window) {
  std::vector<std::uint16_t> cold(stencil.blocks());
  std::vector<std::uint32_t> warm_until(stencil.blocks());
  const Neighbour* neighbour = stencil.half(parity).neighbours.data();
  for (std::uint32_t block = 0; block < stencil.blocks(); ++block)
    for (int hop = 0; hop < stencil.hops(); ++hop, ++neighbour) {
      if (warm_until[neighbour->block] <= block) cold[block] |= 1U << hop;
      warm_until[neighbour->block] = block + window;
    }
  return cold;
}

RaggedRows ghosts_by_block(const Stencil& stencil, Parity parity) {
  const std::vector<Ghost>& ghosts = stencil.half(other(parity)).ghosts;
  std::vector<Entry> entries(ghosts.size());
  for (std::uint32_t k = 0; k < ghosts.size(); ++k) entries[k] = {ghosts[k].block, k};
  return sort_into_rows(stencil.blocks(), entries);
}

ScatterPlan plan_scatter(const Stencil& stencil, int threads) {
  const HalfStencil& half = stencil.half(kOdd);
  const std::size_t hops = stencil.hops();
  ScatterPlan plan{.targets = std::vector<ScatterPlan::Targets>(half.neighbours.size())};

  // Rows are the even blocks, then the places of the ghost zone.
  const auto for_each_target = [&](int thread, const auto& visit) {
    Share(half, thread, threads).for_each_block([&](std::size_t block) {
      for (std::size_t k = block * hops; k < (block + 1) * hops; ++k) {
        const Neighbour neighbour = half.neighbours[k];
        visit(neighbour.block, plan.targets[k].block);
        if (stencil.crossings()[neighbour.crossing].remote != 0)
          visit(stencil.blocks() + neighbour.ghost, plan.targets[k].ghost);
      }
    });
  };
  const std::size_t rows = std::size_t{stencil.blocks()} + half.ghost_sites;
  std::vector<Entry> sums;
  std::vector<std::uint32_t> sum_of_row(rows);
  std::vector<int> last_thread(rows, -1);
  for (int thread = 0; thread < threads; ++thread) {
    const std::size_t first = sums.size();
    for_each_target(thread, [&](std::uint32_t row, std::uint32_t&) {
      if (std::exchange(last_thread[row], thread) != thread) sums.push_back({row, 0});
    });
    // In the order of the blocks, so that collecting them reads memory in order.
    std::ranges::sort(std::span(sums).subspan(first), {}, &Entry::row);
    for (std::size_t sum = first; sum < sums.size(); ++sum) sum_of_row[sums[sum].row] = sums[sum].value = sum;
    for_each_target(thread, [&](std::uint32_t row, std::uint32_t& target) { target = sum_of_row[row]; });
  }
  plan.sums = sums.size();
  plan.sums_of = sort_into_rows(rows, sums);
  return plan;
}

}  // namespace shakedown::qcd
