#include "kernels/cpu/backend.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/cpu/fields.hpp"
#include "kernels/cpu/sizing.hpp"
#include "kernels/cpu/team.hpp"
#include "kernels/verification.hpp"
#include "platform/instruction_set.hpp"

namespace shakedown::qcd {
namespace {

// A neighbour that one of this many blocks has just read is not worth prefetching.
constexpr std::uint32_t kRecentBlocks = 64;

template <class T>
class CpuBackend final : public HostBackend {
 public:
  explicit CpuBackend(Problem given);

  void fill(Field field, const SpinorField& values) override {
    packed_.reset();
    fields_.fill(field, values);
  }
  Spinor read(Field field, const Coordinate& x, int slice) const override { return fields_.read(field, x, slice); }
  std::span<const std::byte> stored(Field field) override { return fields_.stored(field); }
  std::span<const std::byte> stored_links(Parity parity) override { return fields_.stored_links(parity); }
  void run(const Step& step) override;
  void checksummed_hop(Checksum& checksum) override;
  Scalars scalars() const override { return scalars_; }
  Method method() const override;
  Waits waits() const override { return halo_.waits(); }

 private:
  using Worker = Team<T>::Worker;

  void remake_links() override { fields_.remake_links(); }
  const Action& action() const { return problem().action; }
  bool from_memory() const { return out_of_cache(fields_.bytes_in_use(), team_.size()); }
  Epilogue<T> epilogue_of(const Step& step) const;
  Sweep<T> sweep_to(Parity parity, const Step& step);
  double gather(const Sweep<T>& sweep, const Loops<T>& loops);
  double gather_and_scatter(Sweep<T> sweep);
  double wilson_hop(const Step& step);
  double staggered_hop(const Step& step);
  double no_hop(const Step& step);

  std::string instruction_set_ = instruction_set();
  LaneLayout layout_{choose_lane_layout(action(), problem().decomposition, vector_lanes(sizeof(T)))};
  Stencil stencil_{action(), problem().decomposition, layout_.sites, sweep_order(problem(), layout_)};
  CpuFields<T> fields_{problem(), layout_, stencil_};
  Loops<T> loops_ = std::get<Loops<T>>(action().staggered() ? staggered_loops() : wilson_loops(action(), layout_));
  std::vector<LaneCrossing<T>> crossings_ = spread_crossings<T>(stencil_, layout_);
  std::array<std::vector<std::uint16_t>, 2> cold_hops_;
  std::array<RaggedRows, 2> own_ghosts_;
  std::vector<SliceChain<T>> chains_;  // up, then down

  std::size_t ghost_site_reals_ = std::size_t{action().staggered() ? 6U : 12U} * layout_.vectors * layout_.slice_lanes;
  Pages outgoing_{(stencil_.ghost_sites() * ghost_site_reals_ + kMostLanes) * sizeof(T)};
  Pages ghosts_{outgoing_.as<char>().size()};
  HaloExchange halo_{problem().ranks, ghost_site_reals_ * sizeof(T)};
  std::optional<Field> packed_;  // the field whose halo lies ready in outgoing_
  Team<T> team_{halo_, block_length(action(), layout_)};

  ScatterPlan scatter_plan_;
  Pages sums_;
  bool scattered_ = false;  // the sums hold the hop of Field::odd

  Scalars scalars_;
  std::optional<Step> last_plain_;
};

template <class T>
CpuBackend<T>::CpuBackend(Problem given) : HostBackend(std::move(given)) {
  settle_code_near(reinterpret_cast<const void*>(loops_.hop));
  for (const Parity parity : {kEven, kOdd}) {
    cold_hops_[parity] = find_cold_hops(stencil_, parity, kRecentBlocks);
    own_ghosts_[parity] = ghosts_by_block(stencil_, parity);
  }
  if (action().op == Operator::dwf) chains_ = {{action(), layout_, true}, {action(), layout_, false}};
  if (action().staggered()) {
    scatter_plan_ = plan_scatter(stencil_, team_.size());
    sums_ = Pages(scatter_plan_.sums * block_length(action(), layout_) * sizeof(T));
  }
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
  const StepWeights weights(step, action());
  const double scale = scalars_[step.scale];
  Epilogue<T> epilogue{.out = fields_[step.out],
                       .self = step.self ? fields_[*step.self] : nullptr,
                       .solution = step.advance ? fields_[Field::solution] : nullptr,
                       .direction = fields_[Field::direction],
                       .vectors = layout_.vectors,
                       .self_weight = static_cast<T>(weights.self),
                       .couple_weight = static_cast<T>(weights.next_slice),
                       .scale = {static_cast<T>(scale * weights.upper), static_cast<T>(scale * weights.lower)},
                       .keep = static_cast<T>(scalars_[step.keep]),
                       .alpha = static_cast<T>(scalars_[Factor::alpha]),
                       .keeps = step.keep != Factor::zero,
                       .plain = step.plain() && weights.upper == 1,
                       // A staggered field is small beside its links, and may well stay in cache.
                       .stream = from_memory() && !action().staggered(),
                       .norm = step.norm != Norm::none};
  if (!chains_.empty()) {
    const std::array chains{&chains_[step.transpose ? 1 : 0], &chains_[step.transpose ? 0 : 1]};
    if (step.diagonal) epilogue.couple = {chains[0], chains[1]};
    if (step.invert) epilogue.invert = {chains[0], chains[1]};
  }
  return epilogue;
}

template <class T>
Sweep<T> CpuBackend<T>::sweep_to(Parity parity, const Step& step) {
  const T* links = fields_.links(parity);
  return {.half = &stencil_.half(parity),
          .crossings = crossings_.data(),
          // In a solve, what other cores have just written is as far away as memory.
          .cold = from_memory() || (team_.size() > 1 && !step.plain()) ? cold_hops_[parity].data() : nullptr,
          .links = links,
          .in = step.hop_of && parity == parity_of(step.out) ? fields_[*step.hop_of] : nullptr,
          .outgoing = outgoing_.as<T>().data(),
          .ghosts = ghosts_.as<T>().data(),
          .ghost_site_reals = ghost_site_reals_,
          .epilogue = epilogue_of(step),
          .naik = static_cast<T>(action().naik()),
          .plan = &scatter_plan_,
          .sums = sums_.as<T>().data()};
}

template <class T>
double CpuBackend<T>::gather(const Sweep<T>& sweep, const Loops<T>& loops) {
  return team_.run({sweep, sweep.half, loops, [](Worker worker) {
                      worker.start_exchange(worker.loops().pack, HaloExchange::Way::forwards);
                      worker.run_during_exchange(worker.loops().hop, worker.share().interior);
                      worker.finish_exchange();
                      worker.run(worker.loops().hop, worker.share().boundary);
                    }});
}

// Each of the two exchanges has half of the interior to hide behind. The second ends when the sums are collected.
template <class T>
double CpuBackend<T>::gather_and_scatter(Sweep<T> sweep) {
  sweep.scattered = fields_[Field::odd];
  scattered_ = true;
  return team_.run({sweep, sweep.half, loops_, [](Worker worker) {
                      if (worker.sweep().in) worker.start_exchange(worker.loops().pack, HaloExchange::Way::forwards);
                      worker.run_during_exchange(worker.loops().hop, worker.share().interior.part(0, 2));
                      worker.finish_exchange();
                      worker.run(worker.loops().hop, worker.share().boundary);
                      worker.meet();
                      worker.start_exchange(worker.loops().unsum, HaloExchange::Way::backwards);
                      worker.run_during_exchange(worker.loops().hop, worker.share().interior.part(1, 2));
                    }});
}

template <class T>
double CpuBackend<T>::wilson_hop(const Step& step) {
  const Parity parity = parity_of(step.out);
  Sweep<T> sweep = sweep_to(parity, step);
  Loops<T> loops = loops_;
  if (std::exchange(packed_, std::nullopt) == step.hop_of) loops.pack = nullptr;
  // Only boundary blocks have Ghosts, and by the time that they are stored this hop's halo has left.
  if (step.hop_follows && !sweep.half->faces.empty()) {
    sweep.own_ghosts = &own_ghosts_[parity];
    sweep.next_half = &stencil_.half(other(parity));
    packed_ = step.out;
  }
  return gather(sweep, loops);
}

template <class T>
double CpuBackend<T>::staggered_hop(const Step& step) {
  Sweep<T> sweep = sweep_to(kOdd, step);
  if (step.out == Field::odd) return step.hop_follows ? gather_and_scatter(sweep) : gather(sweep, loops_);

  if (!scattered_) gather_and_scatter(sweep);
  scattered_ = false;
  sweep.own_ghosts = &own_ghosts_[kEven];
  return team_.run({sweep, &stencil_.half(kEven), loops_, [](Worker worker) {
                      worker.run_during_exchange(worker.loops().collect, worker.share().interior);
                      worker.finish_exchange();
                      worker.run(worker.loops().collect, worker.share().boundary);
                    }});
}

template <class T>
double CpuBackend<T>::no_hop(const Step& step) {
  packed_.reset();
  return team_.run({{.epilogue = epilogue_of(step)}, &stencil_.half(parity_of(step.out)), loops_, [](Worker worker) {
                      worker.run(worker.loops().no_hop, worker.share().interior);
                      worker.run(worker.loops().no_hop, worker.share().boundary);
                    }});
}

template <class T>
void CpuBackend<T>::run(const Step& step) {
  // Setting out a sweep takes a hundredth of a small lattice's hop, and a plain one is the same every time.
  if (last_plain_ == step) {
    team_.run_again();
    return;
  }
  const bool repeatable = step.plain() && !packed_ && step.out == Field::odd;
  last_plain_ = repeatable ? std::optional(step) : std::nullopt;
  fields_.will_write(step.out);
  const auto hop = [&] { return action().staggered() ? staggered_hop(step) : wilson_hop(step); };
  const double norm = step.hop_of ? hop() : no_hop(step);
  if (step.norm != Norm::none) scalars_.pending += norm;
  if (step.reduces()) scalars_.record(step.norm, halo_.sum(scalars_.pending));
}

template <class T>
void CpuBackend<T>::checksummed_hop(Checksum& checksum) {
  constexpr std::uint32_t kPiece = 4;  // blocks
  fields_.will_write(Field::odd);
  const Sweep<T> sweep = sweep_to(kOdd, bare_hop(action()));
  const std::size_t block_bytes = block_length(action(), layout_) * sizeof(T);
  const std::span<const std::byte> result = stored(Field::odd);
  checksum = {};
  for (std::uint32_t first = 0; first < stencil_.blocks(); first += kPiece) {
    const std::uint32_t count = std::min<std::uint32_t>(kPiece, stencil_.blocks() - first);
    loops_.hop(sweep, {first, first + count}, nullptr);
    checksum.add(result.subspan(first * block_bytes, count * block_bytes));
  }
}

}  // namespace

std::unique_ptr<HostBackend> make_cpu_backend(Problem problem) {
  if (problem.precision == Precision::single) return std::make_unique<CpuBackend<float>>(std::move(problem));
  return std::make_unique<CpuBackend<double>>(std::move(problem));
}

}  // namespace shakedown::qcd
