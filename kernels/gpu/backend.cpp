#include "kernels/gpu/backend.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernels/asqtad_links.hpp"
#include "kernels/gpu/fields.hpp"
#include "kernels/gpu/norm_kernels.hpp"
#include "kernels/gpu/step_kernel.hpp"
#include "kernels/verification.hpp"

namespace shakedown::qcd {
namespace {

using namespace gpu;

constexpr std::uint32_t kSumBlocks = 128;

std::uint32_t divided_up(std::uint32_t count, std::uint32_t by) { return (count + by - 1) / by; }

// A few time slices of a tile stay in L2, of which a multiprocessor is near to only half. A block of domain-wall
// threads holds few sites, and those share the most neighbours in L1 as a small box.
SweepOrder order_for(const Problem& problem, const GpuInfo& info) {
  const std::size_t site_bytes =
      std::size_t{2} * problem.action.components() * problem.action.slices() * bytes_of(problem.precision);
  const std::size_t link_bytes =
      std::size_t{1} * link_offset(problem.action.staggered(), problem.action.hops()) * bytes_of(problem.precision);
  SweepOrder order{.tile = tile_for(problem.decomposition.local, site_bytes + link_bytes, info.l2_bytes / 8)};
  if (problem.action.slices() >= 4) order.cell = {4, 2, 2, 2};
  return order;
}

// The weights of d D^-1 on the upper spins, from Ls - 1 slices above to as many below. Past the end, m comes in.
template <class T>
std::vector<T> inverse_weights(const Action& action) {
  const double kappa = 1 / action.diagonal();
  std::vector<T> weights;
  for (int below = 1 - action.ls; below < action.ls; ++below)
    weights.push_back(
        static_cast<T>((below < 0 ? -action.mass * std::pow(kappa, below + action.ls) : std::pow(kappa, below)) /
                       (1 + action.mass * std::pow(kappa, action.ls))));
  return weights;
}

template <class T, bool Staggered>
class GpuBackend final : public Backend {
 public:
  GpuBackend(Problem given, Gpu& gpu, HaloPath path) : Backend(std::move(given)), gpu_(gpu), path_(path) {
    if (action().op == Operator::dwf) {
      const std::vector<T> weights = inverse_weights<T>(action());
      inverse_ = upload(gpu_, std::span(weights));
    }
    if (path_ == HaloPath::staged && halo_bytes_ > 0) staging_ = gpu_.allocate_pinned(2 * halo_bytes_);
    launch(gpu_, RecordKernel{device_scalars()}, {});
    search_launch_shapes();
  }

  void fill(Field field, const SpinorField& values) override { fields_.fill(field, values); }
  void fetch(Field field) override { fields_.fetch(field); }
  Spinor read(Field field, const Coordinate& x, int slice) const override { return fields_.read(field, x, slice); }
  std::span<const std::byte> stored(Field field) override { return fields_.stored(field); }
  std::span<const std::byte> stored_links(Parity parity) override { return fields_.stored_links(parity); }
  int queue_depth() const override { return 10; }
  Waits waits() const override { return halo_.waits(); }

  Method method() const override {
    return {"cuda", Staggered ? "18 fat, 12 long" : "12", link_offset(Staggered, action().hops()),
            fmt::format("{} sites x {} slices a block", block_sites_, action().slices())};
  }

  Scalars scalars() const override {
    gpu_.copy(host_scalars_.get(), device_scalars(), sizeof(Scalars));
    gpu_.wait();
    return *static_cast<const Scalars*>(host_scalars_.get());
  }

  void run(const Step& step) override {
    const Parity parity = parity_of(step.out);
    const HalfStencil& half = stencil_.half(parity);
    const HopArguments<T> hop = hop_of(step);
    EpilogueArguments<T> epilogue = epilogue_of(step);
    const bool exchanges = step.hop_of && !half.faces.empty();

    if (exchanges) {
      const auto count = static_cast<std::uint32_t>(half.ghosts.size());
      launch(gpu_,
             PackKernel<T, Staggered>{hop, fields_.ghosts(parity), count, static_cast<Chunk<T>*>(outgoing_.get())},
             {divided_up(count, block_sites_), action().slices(), block_sites_});
      gpu_.order(Stream::compute, Stream::transfer);
    }
    launch_step<false>({hop, epilogue, 0, half.interior});
    if (exchanges) exchange(half);
    const std::uint32_t interior_groups = divided_up(half.interior, group_);
    if (epilogue.norms) epilogue.norms += interior_groups;
    launch_step<true>({hop, epilogue, half.interior, stencil_.blocks()});
    if (epilogue.norms) reduce(step, interior_groups + divided_up(stencil_.blocks() - half.interior, group_));
  }

 private:
  void remake_links() override { fields_.remake_links(); }
  const Action& action() const { return problem().action; }
  DeviceScalars* device_scalars() const { return static_cast<DeviceScalars*>(scalars_.get()); }

  HopArguments<T> hop_of(const Step& step) {
    HopArguments<T> hop{.sites = stencil_.blocks(), .slices = static_cast<std::size_t>(action().slices())};
    if (!step.hop_of) return hop;
    hop.in = fields_[*step.hop_of];
    hop.links = fields_.links(parity_of(step.out));
    hop.neighbours = fields_.neighbours(parity_of(step.out));
    hop.ghosts = static_cast<const Chunk<T>*>(ghosts_.get());
    hop.naik = static_cast<T>(action().naik());
    return hop;
  }

  EpilogueArguments<T> epilogue_of(const Step& step) {
    const StepWeights weights(step, action());
    const bool couples = inverse_ && step.diagonal;
    return {.out = fields_[step.out],
            .self = step.self ? fields_[*step.self] : nullptr,
            .solution = step.advance ? fields_[Field::solution] : nullptr,
            .direction = step.advance ? fields_[Field::direction] : nullptr,
            .factors = static_cast<const double*>(scalars_.get()) + offsetof(DeviceScalars, factors) / sizeof(double),
            .scale = step.scale,
            .keep = step.keep,
            .weight = {static_cast<T>(weights.upper), static_cast<T>(weights.lower)},
            .self_weight = static_cast<T>(weights.self),
            .below = step.transpose ? -1 : 1,
            .couple_weight = static_cast<T>(couples ? -weights.next_slice : 0),
            .wrap_weight = static_cast<T>(action().mass * weights.next_slice),
            .inverse = inverse_ && step.invert ? static_cast<const T*>(inverse_.get()) + action().ls - 1 : nullptr,
            .norms = step.norm == Norm::none ? nullptr : static_cast<double*>(norms_.get()),
            .group = group_};
  }

  template <bool Boundary>
  void launch_step(const StepKernel<T, Staggered, Boundary>& kernel) {
    if (kernel.begin == kernel.end) return;
    launch(gpu_, kernel,
           {divided_up(kernel.end - kernel.begin, block_sites_), action().slices(), block_sites_,
            kernel.shared_bytes(block_sites_ * action().slices())});
  }

  // On the transfer stream and the host, while the interior is being computed.
  void exchange(const HalfStencil& half) {
    const bool staged = path_ == HaloPath::staged;
    const std::size_t bytes = half.ghost_sites * ghost_site_bytes_;
    void* outgoing = staged ? staging_.get() : outgoing_.get();
    void* incoming = staged ? static_cast<char*>(staging_.get()) + halo_bytes_ : ghosts_.get();
    if (staged) gpu_.copy(outgoing, outgoing_.get(), bytes, Stream::transfer);
    gpu_.wait(Stream::transfer);
    halo_.start(half.faces, outgoing, incoming);
    halo_.wait();
    if (staged) gpu_.copy(ghosts_.get(), incoming, bytes, Stream::transfer);
    gpu_.order(Stream::transfer, Stream::compute);
  }

  void reduce(const Step& step, std::size_t groups) {
    auto* sums = static_cast<double*>(sums_.get());
    const auto shape = [](std::uint32_t blocks) {
      return Shape{blocks, kMostThreads, 1, kMostThreads * sizeof(double)};
    };
    const std::uint32_t blocks = std::min(kSumBlocks, divided_up(groups, kMostThreads));
    launch(gpu_, SumKernel{static_cast<const double*>(norms_.get()), groups, sums}, shape(blocks));
    launch(gpu_, SumKernel{sums, blocks, sums + kSumBlocks}, shape(1));
    // Only MPI can add over ranks, so only then does the host see a norm.
    const bool over_ranks = step.reduces() && problem().ranks.size() > 1;
    launch(gpu_, RecordKernel{device_scalars(), sums + kSumBlocks, over_ranks ? Norm::part : step.norm}, {});
    if (over_ranks) launch(gpu_, RecordKernel{device_scalars(), nullptr, step.norm, halo_.sum(scalars().pending)}, {});
  }

  // Times the hop, on whatever the ghost zone holds, with blocks of about 64, 128 and 256 threads.
  void search_launch_shapes() {
    using Clock = std::chrono::steady_clock;
    const StepKernel<T, Staggered, true> kernel{hop_of(bare_hop(action())), epilogue_of(bare_hop(action())), 0,
                                                stencil_.blocks()};
    // In double precision, shared memory holds the spinors of fewer.
    const int most_threads = action().op == Operator::dwf && sizeof(T) > 4 ? kMostThreads / 2 : kMostThreads;
    std::pair best{Clock::duration::max(), group_};
    for (int threads = 64; threads <= most_threads; threads *= 2) {
      block_sites_ = std::max(1, threads / (group_ * action().slices())) * group_;
      for (int repeat = 0; repeat < 3; ++repeat) {
        const Clock::time_point start = Clock::now();
        launch_step(kernel);
        gpu_.wait();
        best = std::min(best, {Clock::now() - start, block_sites_});
      }
    }
    block_sites_ = best.second;
  }

  Gpu& gpu_;
  HaloPath path_;
  Stencil stencil_{action(), problem().decomposition, choose_site_lanes(problem().decomposition, 1),
                   order_for(problem(), gpu_.info())};
  GpuFields<T> fields_{problem(), stencil_, gpu_};
  GpuMemory inverse_;

  std::size_t ghost_site_bytes_ = sizeof(Chunk<T>) * kGhostChunks<T, Staggered> * action().slices();
  std::size_t halo_bytes_ = stencil_.ghost_sites() * ghost_site_bytes_;
  GpuMemory outgoing_ = gpu_.allocate(halo_bytes_);
  GpuMemory ghosts_ = gpu_.allocate(halo_bytes_);
  GpuMemory staging_;
  HaloExchange halo_{problem().ranks, ghost_site_bytes_};

  int group_ = std::max(1, 32 / action().slices());  // sites to a partial norm
  int block_sites_ = group_;
  GpuMemory norms_ = gpu_.allocate((stencil_.blocks() / group_ + 2) * sizeof(double));
  GpuMemory sums_ = gpu_.allocate((kSumBlocks + 1) * sizeof(double));
  GpuMemory scalars_ = gpu_.allocate(sizeof(DeviceScalars));
  GpuMemory host_scalars_ = gpu_.allocate_pinned(sizeof(Scalars));
};

template <class T>
std::unique_ptr<Backend> make_in(Problem problem, Gpu& gpu, HaloPath path) {
  if (problem.action.staggered()) return std::make_unique<GpuBackend<T, true>>(std::move(problem), gpu, path);
  return std::make_unique<GpuBackend<T, false>>(std::move(problem), gpu, path);
}

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(Problem problem, Gpu& gpu, HaloPath path) {
  return (problem.precision == Precision::single ? make_in<float> : make_in<double>)(std::move(problem), gpu, path);
}

GpuBytes gpu_backend_bytes(const Action& action, Precision precision, const Decomposition& decomposition, Work work) {
  const double sites = static_cast<double>(volume(decomposition.local)) / 2;
  const double field = sites * action.slices() * 16 * std::ceil(2.0 * action.components() * bytes_of(precision) / 16);
  const double hop = sites * (link_offset(action.staggered(), action.hops()) * bytes_of(precision) + 4 * action.hops());
  const double halos = 2 * field * halo_share(action, decomposition);
  const double scratch = action.staggered() ? asqtad_scratch_bytes(precision, decomposition) : 0;
  return {.device = halos + (work == Work::hop ? hop + 2 * field : 2 * hop + kFields * field + sites * sizeof(double)),
          .host = halos + stencil_bytes(action, 2 * sites, 2 * sites) + scratch + hop +
                  (work == Work::hop ? 1 : 4) * field};
}

}  // namespace shakedown::qcd
