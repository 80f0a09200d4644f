// Copies within each GPU, to and from each NUMA domain, and between each pair of GPUs: finds bad memory, slots, risers
// and NVLinks. One process does them one at a time, so that each has its path to itself.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "benchmarks/gpu/team.hpp"
#include "benchmarks/list.hpp"
#include "benchmarks/payload.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// A copy within a GPU is of this many blocks, which takes it well out of the L2 cache.
constexpr std::size_t kBlocks = 8;

const BytesParameter kSize({.name = "size",
                            .help = "of each transfer; a copy within a GPU is 8 times as large",
                            .default_value = "128 MiB",
                            .min = 4096,
                            .max = 0x1p36});

Metric bandwidth(std::string name, std::string help) {
  return {.name = std::move(name),
          .unit = "B/s",
          .better = Better::higher,
          .subsystem = "gpu",
          .least_gap = 0.05,
          .help = std::move(help)};
}

const Metric kMemory = bandwidth("gpu.memory_bandwidth", "a copy within a GPU, counting the bytes read and written");
const Metric kToDevice = bandwidth("gpu.host_to_device", "from page-locked memory in a NUMA domain");
const Metric kToHost = bandwidth("gpu.device_to_host", "to page-locked memory in a NUMA domain");
const Metric kPeer = bandwidth("gpu.peer_bandwidth", "from one GPU to another");

// Memory on a GPU or, if `on_host`, in the calling thread's NUMA domain. Its content comes and goes a block at a time.
class Buffer {
 public:
  Buffer(Gpu& gpu, std::size_t block, std::size_t blocks, bool on_host = false)
      : gpu_(gpu),
        block_(block),
        blocks_(blocks),
        host_(gpu.allocate_pinned(block)),
        device_(on_host ? GpuMemory() : gpu.allocate(bytes())) {}

  std::byte* data() const { return static_cast<std::byte*>(device_ ? device_.get() : host_.get()); }
  std::size_t bytes() const { return block_ * blocks_; }

  void fill(const Payload& payload) const {
    for (std::size_t index = 0; index < blocks_; ++index) {
      payload.fill(staged(), index * stride());
      move(data() + index * block_, host_.get());
    }
  }

  void clear() const {
    std::memset(host_.get(), 0, block_);
    for (std::size_t index = 0; index < blocks_; ++index) move(data() + index * block_, host_.get());
  }

  Verification compare(const Payload& payload) const {
    for (std::size_t index = 0; index < blocks_; ++index) {
      move(host_.get(), data() + index * block_);
      if (const auto at = payload.first_difference(staged(), index * stride()))
        return Verification::wrong_answer(
            fmt::format("byte {} of {} arrived changed", *at - index * (stride() - block_), bytes()));
    }
    return Verification::passed();
  }

 private:
  std::span<std::byte> staged() const { return {static_cast<std::byte*>(host_.get()), block_}; }
  // A payload's offsets are whole words.
  std::size_t stride() const { return (block_ + 7) / 8 * 8; }
  void move(void* to, const void* from) const {
    if (to == from) return;
    gpu_.copy(to, from, block_);
    gpu_.wait();
  }

  Gpu& gpu_;
  std::size_t block_;
  std::size_t blocks_;
  GpuMemory host_;
  GpuMemory device_;
};

class Transfers {
 public:
  explicit Transfers(const Context& context) : context_(context), size_(context.get(kSize)) {}

  std::vector<Figure> alone(Gpu& gpu) {
    context_.progress("transfers of " + part_of(gpu.info()));
    if (const std::uint64_t needed = 2 * kBlocks * size_; needed > gpu.free_bytes())
      throw InputError("it needs {} of free memory; lower the size", format_quantity(static_cast<double>(needed), "B"));
    std::vector figures{time_copies(kMemory, gpu, Buffer(gpu, size_, kBlocks), Buffer(gpu, size_, kBlocks))};
    figures.back().samples = scaled(figures.back().samples, 2);
    for (const NumaDomain& domain : context_.topology().numa_domains()) {
      context_.topology().pin_this_thread(domain.cores.front());
      const Buffer host(gpu, size_, 1, true);
      const Buffer device(gpu, size_, 1);
      for (Figure figure : {time_copies(kToDevice, gpu, host, device), time_copies(kToHost, gpu, device, host)}) {
        figure.parameters["host"] = domain.name();
        figures.push_back(figure);
      }
    }
    if (std::ranges::all_of(figures, &Verification::ok, &Figure::verification)) sound_.push_back(gpu.info().index);
    return figures;
  }

  // A GPU that has failed is left out, or its fault would be laid to its partners too.
  Figure between(const GpuInfo& source, const GpuInfo& target) {
    Figure figure{.metric = kPeer.name, .verification = {Outcome::not_run, "one of the two has already failed"}};
    const std::string part = fmt::format("{} to {}", part_of(source), target.pci);
    if (std::ranges::count(sound_, source.index) > 0 && std::ranges::count(sound_, target.index) > 0) {
      context_.progress(part);
      const Verification ending = attempt([&] {
        Gpu from(source);
        Gpu to(target);
        const bool direct = from.reach(to) && to.reach(from);
        figure = time_copies(kPeer, from, Buffer(from, size_, 1), Buffer(to, size_, 1));
        figure.provenance["path"] = direct ? "direct" : "through the host";
      });
      if (!ending.ok()) figure.verification = ending;
      if (ending.outcome == Outcome::timeout) std::erase(sound_, source.index);
    }
    figure.part = part;
    figure.provenance["uuid"] = fmt::format("{} to {}", source.uuid, target.uuid);
    return of_gpu(figure, source);
  }

 private:
  // Each sample is one copy, into cleared memory, and is checked whole.
  Figure time_copies(const Metric& metric, Gpu& gpu, const Buffer& from, const Buffer& to) {
    const Payload payload(++copies_);
    from.fill(payload);
    Verification verification = Verification::passed();
    const auto copy = [&] {
      gpu.copy(to.data(), from.data(), to.bytes());
      gpu.wait();
    };
    const auto check = [&] {
      if (verification.ok()) verification = to.compare(payload);
    };
    const Samples seconds = time_work(copy, {.limit = context_.get(kSeconds)}, {}, [&] { to.clear(); }, check);
    return {.metric = metric.name,
            .parameters = {{"bytes", std::to_string(to.bytes())}},
            .samples = rates(static_cast<double>(to.bytes()), seconds),
            .verification = verification};
  }

  const Context& context_;
  std::size_t size_;
  std::uint64_t copies_ = 0;
  std::vector<int> sound_;
};

void run(Context& context) {
  const GpuTeam team(context);
  Transfers transfers(context);
  team.each_alone({{.metric = kMemory.name}, {.metric = kToDevice.name}, {.metric = kToHost.name}},
                  [&](Gpu& gpu) { return transfers.alone(gpu); });
  std::vector<Figure> pairs;
  for (const GpuInfo& source : team.own())
    for (const GpuInfo& target : team.own())
      if (source.index != target.index) pairs.push_back(transfers.between(source, target));
  if (team.own().size() == 1)
    pairs.push_back({.metric = kPeer.name, .verification = {Outcome::not_applicable, "there is only one GPU"}});
  context.record_all(pairs);
}

}  // namespace

Benchmark gpu_transfer_benchmark() {
  return {.name = "gpu-transfer",
          .help = "checked copies within each GPU, to and from each NUMA domain, and between GPUs",
          .parameters = {kSize, kSeconds, kIfPresent},
          .metrics = {kMemory, kToDevice, kToHost, kPeer, kGpuCount},
          .check =
              [](const Arguments&, const Resources& resources) {
                if (resources.node_ranks > 1) throw InputError("gpu-transfer takes one rank on each node");
              },
          .memory = [](const Arguments& arguments,
                       const Resources&) { return visible_gpus().gpus.empty() ? 0 : 2 * arguments.get(kSize); },
          .owes = [](const Arguments&) { return std::vector{kMemory.name, kToDevice.name, kToHost.name, kPeer.name}; },
          .run = run};
}

}  // namespace shakedown
