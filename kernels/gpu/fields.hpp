#pragma once

#include <array>
#include <span>

#include "kernels/backend.hpp"
#include "kernels/gpu/layout.hpp"
#include "kernels/stencil.hpp"
#include "platform/gpu/gpu.hpp"
#include "platform/memory.hpp"

namespace shakedown::qcd::gpu {

// Returns once `values` may change again.
template <class V>
GpuMemory upload(Gpu& gpu, std::span<V> values) {
  GpuMemory memory = gpu.allocate(values.size_bytes());
  if (!values.empty()) gpu.copy(memory.get(), values.data(), values.size_bytes());
  gpu.wait();
  return memory;
}

// The links, neighbours and fermion fields of a rank, on its GPU, laid out as layout.hpp says. Each is made when it is
// first asked for: a timing of one hop needs only half of them.
template <class T>
class GpuFields {
 public:
  GpuFields(const Problem& problem, const Stencil& stencil, Gpu& gpu)
      : problem_(problem), stencil_(stencil), gpu_(gpu) {}

  Chunk<T>* operator[](Field field);
  // Of the hop to `parity`.
  const Chunk<T>* links(Parity parity);
  const Chunk<std::uint32_t>* neighbours(Parity parity);
  const Ghost* ghosts(Parity parity);
  void remake_links();

  std::span<const std::byte> stored(Field field) {
    return {reinterpret_cast<const std::byte*>((*this)[field]), field_bytes()};
  }
  std::span<const std::byte> stored_links(Parity parity) {
    return {reinterpret_cast<const std::byte*>(links(parity)), link_bytes()};
  }

  void fill(Field field, const SpinorField& values);
  void fetch(Field field);
  Spinor read(Field field, const Coordinate& x, int slice) const;

 private:
  void make_links(Parity parity);
  std::size_t link_bytes() const {
    return sizeof(T) * stencil_.blocks() * link_offset(problem_.action.staggered(), problem_.action.hops());
  }
  std::size_t plane() const { return std::size_t{stencil_.blocks()} * problem_.action.slices(); }
  std::size_t field_bytes() const {
    return plane() * Chunk<T>::needed_for(2 * problem_.action.components()) * sizeof(Chunk<T>);
  }

  const Problem& problem_;
  const Stencil& stencil_;
  Gpu& gpu_;
  std::array<GpuMemory, kFields> fields_;
  std::array<GpuMemory, 2> links_;
  std::array<GpuMemory, 2> neighbours_;
  std::array<GpuMemory, 2> ghosts_;
  std::array<Pages, kFields> copies_;  // on the host
};

}  // namespace shakedown::qcd::gpu
