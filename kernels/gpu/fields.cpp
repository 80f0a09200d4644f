#include "kernels/gpu/fields.hpp"

#include "kernels/asqtad_links.hpp"

namespace shakedown::qcd::gpu {

template <class T>
Chunk<T>* GpuFields<T>::operator[](Field field) {
  GpuMemory& memory = fields_[static_cast<int>(field)];
  if (!memory) memory = gpu_.allocate(field_bytes());
  return static_cast<Chunk<T>*>(memory.get());
}

template <class T>
const Chunk<T>* GpuFields<T>::links(Parity parity) {
  if (!links_[parity]) {
    links_[parity] = gpu_.allocate(link_bytes());
    make_links(parity);
  }
  return static_cast<const Chunk<T>*>(links_[parity].get());
}

template <class T>
void GpuFields<T>::remake_links() {
  for (const Parity parity : {kEven, kOdd})
    if (links_[parity]) make_links(parity);
}

template <class T>
void GpuFields<T>::make_links(Parity parity) {
  const Action& action = problem_.action;
  const std::size_t sites = stencil_.blocks();
  const Pages host(link_bytes());
  const auto put = [&](std::size_t site, int hop, const Matrix& link) {
    const Element reals{&host.as<Chunk<T>>()[site], sites};
    const int first = link_offset(action.staggered(), hop);
    for (int k = 0; k < 3 * stored_rows(action.staggered(), hop); ++k) {
      reals[first + 2 * k] = static_cast<T>(link[k / 3][k % 3].real());
      reals[first + 2 * k + 1] = static_cast<T>(link[k / 3][k % 3].imag());
    }
  };
  if (action.staggered()) {
    make_asqtad_links(
        problem_.gauge, action.u0, problem_.precision, problem_.decomposition, parity,
        [&](const Coordinate& x, int hop, const Matrix& link) { put(stencil_.place_of(x).block, hop, link); });
  } else {
#pragma omp parallel for
    for (std::size_t site = 0; site < sites; ++site) {
      const Coordinate x = problem_.decomposition.to_global(stencil_.half(parity).sites[site]);
      for (int hop = 0; hop < action.hops(); ++hop) put(site, hop, problem_.gauge.link_along(x, hop_number(hop)));
    }
  }
  gpu_.copy(links_[parity].get(), host.as<T>().data(), link_bytes());
  gpu_.wait();
}

template <class T>
const Chunk<std::uint32_t>* GpuFields<T>::neighbours(Parity parity) {
  if (!neighbours_[parity]) {
    const std::size_t sites = stencil_.blocks();
    std::vector<Chunk<std::uint32_t>> table(sites * Chunk<std::uint32_t>::needed_for(stencil_.hops()));
#pragma omp parallel for
    for (std::size_t site = 0; site < sites; ++site)
      for (int hop = 0; hop < stencil_.hops(); ++hop) {
        const Neighbour neighbour = stencil_.half(parity).neighbours[site * stencil_.hops() + hop];
        const Crossing& crossing = stencil_.crossings()[neighbour.crossing];
        Element{&table[site], sites}[hop] = (crossing.remote != 0 ? neighbour.ghost | kRemote : neighbour.block) |
                                            (crossing.negative != 0 ? kNegative : 0);
      }
    neighbours_[parity] = upload(gpu_, std::span(table));
  }
  return static_cast<const Chunk<std::uint32_t>*>(neighbours_[parity].get());
}

template <class T>
const Ghost* GpuFields<T>::ghosts(Parity parity) {
  if (!ghosts_[parity]) ghosts_[parity] = upload(gpu_, std::span(stencil_.half(parity).ghosts));
  return static_cast<const Ghost*>(ghosts_[parity].get());
}

template <class T>
void GpuFields<T>::fill(Field field, const SpinorField& values) {
  const Pages filled(field_bytes());
#pragma omp parallel for
  for (std::size_t site = 0; site < stencil_.blocks(); ++site) {
    const Coordinate x = problem_.decomposition.to_global(stencil_.half(parity_of(field)).sites[site]);
    for (int slice = 0; slice < problem_.action.slices(); ++slice) {
      const Spinor spinor = values(x, slice);
      const Element reals{&filled.as<Chunk<T>>()[site * problem_.action.slices() + slice], plane()};
      for (int k = 0; k < problem_.action.components(); ++k) {
        reals[2 * k] = static_cast<T>(spinor[k].real());
        reals[2 * k + 1] = static_cast<T>(spinor[k].imag());
      }
    }
  }
  gpu_.copy((*this)[field], filled.as<T>().data(), field_bytes());
  gpu_.wait();
}

template <class T>
Spinor GpuFields<T>::read(Field field, const Coordinate& x, int slice) const {
  const std::size_t site = stencil_.place_of(problem_.decomposition.to_local(x)).block;
  const Element reals{
      &copies_[static_cast<int>(field)].template as<Chunk<T>>()[site * problem_.action.slices() + slice], plane()};
  Spinor spinor;
  for (int k = 0; k < problem_.action.components(); ++k) spinor[k] = {reals[2 * k], reals[2 * k + 1]};
  return spinor;
}

template <class T>
void GpuFields<T>::fetch(Field field) {
  Pages& copy = copies_[static_cast<int>(field)];
  if (copy.as<T>().empty()) copy = Pages(field_bytes());
  gpu_.copy(copy.as<T>().data(), (*this)[field], field_bytes());
  gpu_.wait();
}

template class GpuFields<float>;
template class GpuFields<double>;

}  // namespace shakedown::qcd::gpu
