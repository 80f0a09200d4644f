#include "benchmarks/network/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <new>

#include "benchmarks/payload.hpp"
#include "platform/input_error.hpp"

namespace shakedown {
namespace {

constexpr std::align_val_t kPage{4096};

sigjmp_buf before_trial;

}  // namespace

const ChoiceParameter kBufferDevice(
    {.name = "device",
     .help = "where the messages are: gpu needs a CUDA-aware MPI, and gpu-staged copies them through the host",
     .default_value = "cpu",
     .choices = {"cpu", "gpu", "gpu-staged"}});
const IntegerParameter kBufferGpu({.name = "gpu",
                                   .help = "the GPU of a node's first rank; its other ranks take the following ones",
                                   .default_value = "0",
                                   .min = 0,
                                   .max = 255});

bool mpi_can_reach(std::span<std::byte> outgoing, std::span<std::byte> incoming) {
  struct sigaction escape{};
  struct sigaction earlier{};
  escape.sa_handler = [](int) { siglongjmp(before_trial, 1); };
  sigaction(SIGSEGV, &escape, &earlier);
  volatile bool reached = false;
  if (sigsetjmp(before_trial, 1) == 0) {
    const int count = static_cast<int>(outgoing.size());
    MPI_Sendrecv(outgoing.data(), count, MPI_BYTE, 0, 0, incoming.data(), count, MPI_BYTE, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    reached = true;
  }
  sigaction(SIGSEGV, &earlier, nullptr);
  return reached;
}

Buffers::Buffers(const Context& context, std::size_t bytes) {
  const std::string device = context.find(kBufferDevice).value_or("cpu");
  direct_ = device == "gpu";
  staged_ = device == "gpu-staged";
  if (!direct_ && !staged_) {
    // Each from the heap by itself, as OSU's and applications' are. Huge pages can triple the bandwidth of shared
    // memory.
    for (std::span<std::byte>& buffer : on_host_)
      buffer = keep({operator new(bytes, kPage), [](void* memory) { operator delete(memory, kPage); }}, bytes);
    for (const std::span<std::byte> buffer : on_host_) std::ranges::fill(buffer, std::byte{0});
    return;
  }

  parameters_["device"] = device;
  const auto first = static_cast<std::size_t>(context.get(kBufferGpu));
  const int place = context.ranks().same_node().rank();
  const VisibleGpus visible = visible_gpus();
  std::string refusal;
  if (first >= visible.gpus.size()) {
    refusal = fmt::format("there is no GPU {}{}", first, visible.why_none.empty() ? "" : ": " + visible.why_none);
  } else {
    gpu_ = std::make_unique<Gpu>(visible.gpus[(first + place) % visible.gpus.size()]);
    allocate_on_gpu(bytes);
    if (direct_ && !mpi_can_reach(on_gpu_[0], on_gpu_[1]))
      refusal = "this MPI cannot send from a GPU's memory; use a CUDA-aware one, or --device gpu-staged";
  }
  const Verification all = agreed(
      refusal.empty() ? Verification::passed() : Verification::error(node_name() + ": " + refusal), context.ranks());
  if (!all.ok()) throw InputError("{}", all.detail);
}

std::span<std::byte> Buffers::keep(GpuMemory memory, std::size_t bytes) {
  return {static_cast<std::byte*>(allocations_.emplace_back(std::move(memory)).get()), bytes};
}

void Buffers::allocate_on_gpu(std::size_t bytes) {
  for (std::span<std::byte>& buffer : on_host_) buffer = keep(gpu_->allocate_pinned(bytes), bytes);
  for (std::span<std::byte>& buffer : on_gpu_) buffer = keep(gpu_->allocate(bytes), bytes);
  gpu_->wait();
  gpu_->select();
  provenance_["uuid"] = gpu_->info().uuid;
}

void Buffers::copy(std::span<std::byte> to, std::span<std::byte> from, std::size_t offset, std::size_t bytes) const {
  gpu_->copy(to.data() + offset, from.data() + offset, bytes);
  gpu_->wait();
}

void Buffers::write(std::size_t bytes,
                    const std::function<void(std::span<std::byte>, std::span<std::byte>)>& fill) const {
  fill(on_host_[0].first(bytes), on_host_[1].first(bytes));
  if (!gpu_) return;
  copy(on_gpu_[0], on_host_[0], 0, bytes);
  copy(on_gpu_[1], on_host_[1], 0, bytes);
}

std::span<const std::byte> Buffers::read(std::size_t bytes) const {
  if (gpu_) copy(on_host_[1], on_gpu_[1], 0, bytes);
  return on_host_[1].first(bytes);
}

void Buffers::load(std::size_t bytes, std::uint64_t mine, std::uint64_t theirs) const {
  write(bytes, [&](std::span<std::byte> outgoing, std::span<std::byte> incoming) {
    Payload(mine).fill(outgoing);
    Payload(theirs).fill(incoming);
    for (std::byte& byte : incoming) byte = ~byte;
  });
}

std::optional<std::uint64_t> Buffers::first_difference(std::size_t bytes, std::uint64_t theirs) const {
  return Payload(theirs).first_difference(read(bytes));
}

}  // namespace shakedown
