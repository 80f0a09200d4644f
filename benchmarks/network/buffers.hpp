#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "benchmarks/context.hpp"
#include "platform/gpu/gpu.hpp"

namespace shakedown {

extern const ChoiceParameter kBufferDevice;
extern const IntegerParameter kBufferGpu;

// Whether MPI can send from this memory and receive into it. No query tells reliably, and an MPI that cannot will
// crash, so the rank sends a message to itself and catches that.
bool mpi_can_reach(std::span<std::byte> outgoing, std::span<std::byte> incoming);

// One buffer to send from and one to receive into, in the memory that the arguments choose.
class Buffers {
 public:
  // Collective. Throws the same InputError on every rank if one has no GPU, or MPI cannot reach it.
  Buffers(const Context& context, std::size_t bytes);
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;

  // What MPI is given, which the host may not be able to read.
  std::span<std::byte> outgoing() const { return direct_ ? on_gpu_[0] : on_host_[0]; }
  std::span<std::byte> incoming() const { return direct_ ? on_gpu_[1] : on_host_[1]; }
  // Staged messages pass through the host: these come before sending a part of the buffer, and after receiving one.
  void stage_out(std::size_t offset, std::size_t bytes) const {
    if (staged_) copy(on_host_[0], on_gpu_[0], offset, bytes);
  }
  void stage_in(std::size_t offset, std::size_t bytes) const {
    if (staged_) copy(on_gpu_[1], on_host_[1], offset, bytes);
  }

  // Lets the host fill the first `bytes` of both buffers, and read what has arrived.
  void write(std::size_t bytes, const std::function<void(std::span<std::byte>, std::span<std::byte>)>& fill) const;
  std::span<const std::byte> read(std::size_t bytes) const;
  // Writes the Payload `mine` to be sent, and the complement of `theirs` where that is to arrive, so that even a single
  // byte that never does is noticed.
  void load(std::size_t bytes, std::uint64_t mine, std::uint64_t theirs) const;
  std::optional<std::uint64_t> first_difference(std::size_t bytes, std::uint64_t theirs) const;

  // For a figure.
  const Facts& parameters() const { return parameters_; }
  const Facts& provenance() const { return provenance_; }

 private:
  std::span<std::byte> keep(GpuMemory memory, std::size_t bytes);
  void allocate_on_gpu(std::size_t bytes);
  void copy(std::span<std::byte> to, std::span<std::byte> from, std::size_t offset, std::size_t bytes) const;

  bool direct_ = false;
  bool staged_ = false;
  Facts parameters_;
  Facts provenance_;
  std::unique_ptr<Gpu> gpu_;
  std::vector<GpuMemory> allocations_;
  std::array<std::span<std::byte>, 2> on_host_;  // outgoing and incoming
  std::array<std::span<std::byte>, 2> on_gpu_;
};

}  // namespace shakedown
