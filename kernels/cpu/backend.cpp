#include "kernels/cpu/backend.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <utility>

#include "kernels/asqtad_links.hpp"
#include "kernels/cpu/fields.hpp"
#include "kernels/halo.hpp"
#include "platform/instruction_set.hpp"
#include "platform/topology.hpp"

namespace shakedown::qcd {
namespace {

using Clock = std::chrono::steady_clock;

int tune(const char* name, int value) { return std::getenv(name) ? std::atoi(std::getenv(name)) : value; }

// The cross-section that is swept along t: as large as keeps a few of its time slices in a core's cache, and longest
// along x, where neighbours are nearest in memory.
Extents tile_for(const Extents& box, std::size_t block_bytes) {
  if (std::getenv("TUNE_TILE")) return parse_extents(std::getenv("TUNE_TILE"), "");
  const std::size_t slice_bytes =
      std::clamp<std::size_t>(Topology::here().cache_per_core() / 8, 128 << 10, tune("TUNE_SLICE", 512) << 10);
  Extents tiles{1, 1, 1, 1};
  Extents tile = box;
  while (volume(tile) / tile[kTime] / 2 * block_bytes > slice_bytes) {
    const std::array lengths{tile[0], 2 * tile[1], 2 * tile[2] + 1};
    const auto mu = std::ranges::max_element(lengths) - lengths.begin();
    if (tile[mu] <= 2) break;
    tile[mu] = (box[mu] + tiles[mu]) / (tiles[mu] + 1);
    ++tiles[mu];
  }
  return tile;
}

template <class T>
class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Problem given);

  void fill(Field field, const SpinorField& values) override { fields_.fill(field, values); }
  Spinor read(Field field, const Coordinate& x, int slice) const override { return fields_.read(field, x, slice); }
  void run(const Step& step) override;
  Scalars scalars() const override { return scalars_; }
  Method method() const override;
  Waits waits() const override { return waits_; }

 private:
  // What one thread does in a sweep. All threads make the same calls.
  class Worker;
  struct alignas(128) PartialNorm {
    double value = 0;
  };

  const Action& action() const { return problem().action; }
  // Prefetching and streaming stores double the speed from memory, and cost up to a tenth of that from cache.
  bool out_of_cache() const { return fields_.bytes_in_use() > Topology::here().cache_per_core() * threads_ * 3 / 4; }
  Epilogue<T> epilogue_of(const Step& step) const;
  Sweep<T> hop_to(Parity parity);
  double on_all_threads(const Sweep<T>& sweep, Parity parity, const auto& work);
  double gather(const Sweep<T>& sweep, Parity parity);
  double gather_and_scatter(Sweep<T> sweep);
  double sweep_of(const Step& step);

  std::string instruction_set_ = instruction_set();
  int threads_ = omp_get_max_threads();
  LaneLayout layout_{choose_lane_layout(action(), problem().decomposition, vector_lanes(sizeof(T)))};
  Stencil stencil_{action(), problem().decomposition, layout_.sites,
                   tile_for(layout_.sites.box, sizeof(T) * block_length(action(), layout_))};
  CpuFields<T> fields_{problem(), layout_, stencil_};
  Loops<T> loops_ = std::get<Loops<T>>(action().staggered() ? staggered_loops() : wilson_loops(action(), layout_));
  std::vector<LaneCrossing<T>> crossings_ = spread_crossings<T>(stencil_, layout_);
  std::array<std::vector<std::uint16_t>, 2> cold_hops_;
  std::vector<SliceChain<T>> chains_;  // up, then down

  std::size_t ghost_site_reals_ = std::size_t{action().staggered() ? 6U : 12U} * layout_.vectors * layout_.slice_lanes;
  Pages outgoing_;
  Pages ghosts_;
  HaloExchange halo_{problem().ranks, ghost_site_reals_ * sizeof(T)};

  ScatterPlan scatter_plan_;
  Pages sums_;
  bool scattered_ = false;  // the sums hold the hop of Field::odd

  std::vector<Pages> scratch_;
  std::vector<PartialNorm> partial_norms_;
  double norm_so_far_ = 0;
  Scalars scalars_;
  Waits waits_;
};

template <class T>
class CpuBackend<T>::Worker {
 public:
  Worker(CpuBackend& backend, const Sweep<T>& sweep, Parity parity)
      : share(backend.stencil_.half(parity), thread_, backend.threads_), backend_(backend), sweep_(sweep) {}

  void run(Loop<T> loop, Range range) {
    backend_.partial_norms_[thread_].value += loop(sweep_, range, backend_.scratch_[thread_].template as<T>().data());
  }

  void start_exchange(Loop<T> pack, HaloExchange::Way way) {
    if (alone()) return;
    run(pack, share.ghosts);
#pragma omp barrier
    if (thread_ == 0) backend_.halo_.start(sweep_.half->faces, sweep_.outgoing, const_cast<T*>(sweep_.ghosts), way);
  }

  void run_during_exchange(Loop<T> loop, Range range) {
    const int pieces = alone() ? 1 : 8;
    for (int piece = 0; piece < pieces; ++piece) {
      run(loop, range.part(piece, pieces));
      if (thread_ == 0) backend_.halo_.progress();
    }
  }

  void finish_exchange() {
    if (alone()) return;
    if (thread_ == 0) {
      const Clock::time_point start = Clock::now();
      backend_.halo_.wait();
      backend_.waits_.halos += Clock::now() - start;
    }
    meet();
  }

  void meet() const {
    if (alone()) return;
#pragma omp barrier
  }

 private:
  bool alone() const { return sweep_.half->faces.empty(); }

  int thread_ = omp_get_thread_num();

 public:
  const Share share;

 private:
  CpuBackend& backend_;
  const Sweep<T>& sweep_;
};

template <class T>
CpuBackend<T>::CpuBackend(Problem given) : Backend(std::move(given)), partial_norms_(threads_) {
  const std::size_t ghost_sites = std::max(stencil_.half(kEven).ghost_sites, stencil_.half(kOdd).ghost_sites);
  outgoing_ = Pages((ghost_sites * ghost_site_reals_ + kMostLanes) * sizeof(T));
  ghosts_ = Pages((ghost_sites * ghost_site_reals_ + kMostLanes) * sizeof(T));
  for (int thread = 0; thread < threads_; ++thread) scratch_.emplace_back(block_length(action(), layout_) * sizeof(T));

  if (action().op == Operator::dwf) chains_ = {{action(), layout_, true}, {action(), layout_, false}};
  if (action().staggered()) {
    scatter_plan_ = plan_scatter(stencil_, threads_);
    sums_ = Pages(scatter_plan_.sums * block_length(action(), layout_) * sizeof(T));
  }
  for (const Parity parity : {kEven, kOdd})
    cold_hops_[parity] = find_cold_hops(stencil_, parity, tune("TUNE_WINDOW", 64));
}

template <class T>
Method CpuBackend<T>::method() const {
  const auto reals = [&](int hop) { return 6 * stored_rows(action().op, hop); };
  return {instruction_set_,
          action().staggered() ? fmt::format("{} fat, {} long", reals(0), reals(8)) : std::to_string(reals(0)),
          link_offset(action().op, action().hops()),
          fmt::format("{} sites x {} slices of {}", stencil_.lanes(), layout_.used_slice_lanes, layout_.width)};
}

template <class T>
Epilogue<T> CpuBackend<T>::epilogue_of(const Step& step) const {
  const double scale = scalars_[step.scale] / (step.invert ? action().diagonal() : 1);
  Epilogue<T> epilogue{
      .out = fields_[step.out],
      .self = step.self ? fields_[*step.self] : nullptr,
      .solution = step.advance ? fields_[Field::solution] : nullptr,
      .vectors = layout_.vectors,
      .hop_weight = static_cast<T>(step.hop_weight),
      .self_weight = static_cast<T>(step.diagonal ? action().diagonal() : 1),
      .scale = {static_cast<T>(scale), static_cast<T>(step.gamma5 && !action().staggered() ? -scale : scale)},
      .keep = static_cast<T>(scalars_[step.keep]),
      .alpha = static_cast<T>(scalars_[Factor::alpha]),
      .keeps = step.keep != Factor::zero,
      .stream = out_of_cache() && !action().staggered()};
  if (!chains_.empty()) {
    const std::array chains{&chains_[step.transpose ? 1 : 0], &chains_[step.transpose ? 0 : 1]};
    if (step.diagonal) epilogue.couple = {chains[0], chains[1]};
    if (step.invert) epilogue.invert = {chains[0], chains[1]};
  }
  epilogue.plain =
      step.hop_of && !step.self && !epilogue.invert[0] && !step.gamma5 && !epilogue.keeps && step.norm == Norm::none;
  if (epilogue.plain) {
    epilogue.hop_weight = static_cast<T>(step.hop_weight * scale);
    epilogue.scale = {1, 1};
  }
  return epilogue;
}

template <class T>
Sweep<T> CpuBackend<T>::hop_to(Parity parity) {
  return {.half = &stencil_.half(parity),
          .crossings = crossings_.data(),
          .cold = out_of_cache() ? cold_hops_[parity].data() : nullptr,
          .links = fields_.links(parity),
          .outgoing = outgoing_.as<T>().data(),
          .ghosts = ghosts_.as<T>().data(),
          .ghost_site_reals = ghost_site_reals_,
          .naik = static_cast<T>(action().naik()),
          .plan = &scatter_plan_,
          .sums = sums_.as<T>().data()};
}

// Returns the norm of what they stored, added in a fixed order.
template <class T>
double CpuBackend<T>::on_all_threads(const Sweep<T>& sweep, Parity parity, const auto& work) {
#pragma omp parallel num_threads(threads_)
  work(Worker(*this, sweep, parity));
  double norm = 0;
  for (PartialNorm& part : partial_norms_) norm += std::exchange(part.value, 0);
  return norm;
}

template <class T>
double CpuBackend<T>::gather(const Sweep<T>& sweep, Parity parity) {
  return on_all_threads(sweep, parity, [&](Worker worker) {
    worker.start_exchange(loops_.pack, HaloExchange::Way::forwards);
    worker.run_during_exchange(loops_.hop, worker.share.interior);
    worker.finish_exchange();
    worker.run(loops_.hop, worker.share.boundary);
  });
}

// Each of the two exchanges has half of the interior to hide behind. The second is finished when the sums are
// collected.
template <class T>
double CpuBackend<T>::gather_and_scatter(Sweep<T> sweep) {
  sweep.scattered = fields_[Field::odd];
  scattered_ = true;
  return on_all_threads(sweep, kOdd, [&](Worker worker) {
    if (sweep.in) worker.start_exchange(loops_.pack, HaloExchange::Way::forwards);
    worker.run_during_exchange(loops_.hop, worker.share.interior.part(0, 2));
    worker.finish_exchange();
    worker.run(loops_.hop, worker.share.boundary);
    worker.meet();
    worker.start_exchange(loops_.unsum, HaloExchange::Way::backwards);
    worker.run_during_exchange(loops_.hop, worker.share.interior.part(1, 2));
  });
}

template <class T>
double CpuBackend<T>::sweep_of(const Step& step) {
  const Parity parity = parity_of(step.out);
  fields_.will_write(step.out);
  if (!step.hop_of)
    return on_all_threads({.epilogue = epilogue_of(step)}, parity, [&](Worker worker) {
      worker.run(loops_.no_hop, worker.share.interior);
      worker.run(loops_.no_hop, worker.share.boundary);
    });

  Sweep<T> sweep = hop_to(action().staggered() ? kOdd : parity);
  sweep.epilogue = epilogue_of(step);
  if (!action().staggered() || parity == kOdd) {
    sweep.in = fields_[*step.hop_of];
    return action().staggered() && step.hops_back ? gather_and_scatter(sweep) : gather(sweep, parity);
  }

  if (!scattered_) gather_and_scatter(sweep);
  scattered_ = false;
  return on_all_threads(sweep, kEven, [&](Worker worker) {
    worker.run_during_exchange(loops_.collect, worker.share.interior);
    worker.finish_exchange();
    worker.run(loops_.collect, worker.share.boundary);
  });
}

template <class T>
void CpuBackend<T>::run(const Step& step) {
  const double norm = sweep_of(step);
  if (step.norm == Norm::none) return;
  norm_so_far_ += norm;
  if (step.norm == Norm::part) return;
  const Clock::time_point start = Clock::now();
  scalars_.record(step.norm, problem().ranks.sum(std::exchange(norm_so_far_, 0)));
  waits_.reductions += Clock::now() - start;
}

}  // namespace

double cpu_backend_bytes(const Action& action, Precision precision, const Decomposition& decomposition, int threads,
                         Work work) {
  const double real = bytes_of(precision);
  const LaneLayout layout = choose_lane_layout(action, decomposition, vector_lanes(bytes_of(precision)));
  const auto sites = static_cast<double>(volume(decomposition.local));
  const auto blocks = static_cast<double>(volume(layout.sites.box)) / 2;
  const double field = blocks * static_cast<double>(block_length(action, layout)) * real;
  const double links = blocks * link_offset(action.op, action.hops()) * layout.site_lanes() * real;
  const double tables =
      sites * sizeof(Stencil::Place) + 2 * blocks * (sizeof(Coordinate) + action.hops() * sizeof(Neighbour));

  double halo = 0;  // as a share of a field, for each of the outgoing and the ghost zone
  for (int mu = 0; mu < kDimensions; ++mu)
    if (decomposition.split(mu)) halo += (action.staggered() ? 8.0 : 1.0) / decomposition.local[mu];
  const double bytes = tables + links + field * ((work == Work::hop ? 2 : kFields) + 2 * halo);
  if (!action.staggered()) return bytes + (work == Work::hop ? 0 : links);
  // Each site is within reach of at most sixteen threads, and usually of one or two.
  const double sums = field * (std::min(threads, 4) + halo) + blocks * action.hops() * sizeof(ScatterPlan::Targets);
  return bytes + sums + asqtad_scratch_bytes(decomposition);
}

std::unique_ptr<Backend> make_cpu_backend(Problem problem) {
  if (problem.precision == Precision::single) return std::make_unique<CpuBackend<float>>(std::move(problem));
  return std::make_unique<CpuBackend<double>>(std::move(problem));
}

}  // namespace shakedown::qcd
