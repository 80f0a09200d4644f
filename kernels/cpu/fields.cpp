#include "kernels/cpu/fields.hpp"

#include <omp.h>

#include "kernels/asqtad_links.hpp"

namespace shakedown::qcd {

template <class T>
CpuFields<T>::CpuFields(const Problem& problem, const LaneLayout& layout, const Stencil& stencil)
    : problem_(problem),
      layout_(layout),
      stencil_(stencil),
      block_length_(block_length(problem.action, layout)),
      links_length_(std::size_t{1} * link_offset(problem.action.op, stencil.hops()) * layout.site_lanes()) {
  for (int field = 0; field < kFields; ++field)
    fields_[field] = Pages(field_bytes() + stagger(static_cast<Field>(field)) * sizeof(T));
}

template <class T>
std::size_t CpuFields<T>::bytes_in_use() const {
  return written_.count() * field_bytes() + links_[kEven].template as<char>().size() +
         links_[kOdd].template as<char>().size();
}

template <class T>
void CpuFields<T>::for_each_own_place(Parity parity, const auto& visit) const {
#pragma omp parallel
  Share(stencil_.half(parity), omp_get_thread_num(), omp_get_num_threads()).for_each_block([&](std::uint32_t block) {
    for (int lane = 0; lane < stencil_.lanes(); ++lane)
      visit(Stencil::Place{block, static_cast<unsigned>(lane)},
            stencil_.decomposition().to_global(stencil_.site_at(parity, block, lane)));
  });
}

template <class T>
void CpuFields<T>::put_link(T* links, Stencil::Place place, int hop, const Matrix& link) const {
  const std::size_t lanes = layout_.site_lanes();
  T* real = links + place.block * links_length_ + link_offset(problem_.action.op, hop) * lanes + place.lane;
  for (int i = 0; i < stored_rows(problem_.action.op, hop); ++i)
    for (const std::complex<double>& entry : link[i]) {
      real[0] = static_cast<T>(entry.real());
      real[lanes] = static_cast<T>(entry.imag());
      real += 2 * lanes;
    }
}

template <class T>
const T* CpuFields<T>::links(Parity parity) {
  if (links_[parity].template as<T>().empty()) {
    links_[parity] = Pages(stencil_.blocks() * links_length_ * sizeof(T));
    make_links(parity);
  }
  return links_[parity].template as<T>().data();
}

template <class T>
void CpuFields<T>::remake_links() {
  for (const Parity parity : {kEven, kOdd})
    if (!links_[parity].template as<T>().empty()) make_links(parity);
}

template <class T>
void CpuFields<T>::make_links(Parity parity) {
  T* links = links_[parity].template as<T>().data();
  if (problem_.action.staggered()) {
    for_each_own_place(parity, [&](Stencil::Place place, const Coordinate&) {
      for (int hop = 0; hop < stencil_.hops() && place.lane == 0; ++hop) put_link(links, place, hop, {});
    });
    make_asqtad_links(
        problem_.gauge, problem_.action.u0, problem_.precision, stencil_.decomposition(), parity,
        [&](const Coordinate& x, int hop, const Matrix& link) { put_link(links, stencil_.place_of(x), hop, link); });
  } else {
    for_each_own_place(parity, [&](Stencil::Place place, const Coordinate& x) {
      for (int hop = 0; hop < stencil_.hops(); ++hop)
        put_link(links, place, hop, problem_.gauge.link_along(x, hop_number(hop)));
    });
  }
}

template <class T>
T* CpuFields<T>::first_real(Field field, Stencil::Place place, int slice) const {
  const std::size_t vector = slice % layout_.vectors;
  const std::size_t lane = slice / layout_.vectors * layout_.site_lanes() + place.lane;
  return (*this)[field] + place.block * block_length_ + vector * (block_length_ / layout_.vectors) + lane;
}

template <class T>
void CpuFields<T>::fill(Field field, const SpinorField& values) {
  will_write(field);
  const std::size_t width = layout_.width;
  for_each_own_place(parity_of(field), [&](Stencil::Place place, const Coordinate& x) {
    for (int slice = 0; slice < problem_.action.slices(); ++slice) {
      const Spinor spinor = values(x, slice);
      T* real = first_real(field, place, slice);
      for (int k = 0; k < problem_.action.components(); ++k, real += 2 * width) {
        real[0] = static_cast<T>(spinor[k].real());
        real[width] = static_cast<T>(spinor[k].imag());
      }
    }
  });
}

template <class T>
Spinor CpuFields<T>::read(Field field, const Coordinate& x, int slice) const {
  const std::size_t width = layout_.width;
  const T* real = first_real(field, stencil_.place_of(stencil_.decomposition().to_local(x)), slice);
  Spinor spinor;
  for (int k = 0; k < problem_.action.components(); ++k, real += 2 * width) spinor[k] = {real[0], real[width]};
  return spinor;
}

template class CpuFields<float>;
template class CpuFields<double>;

}  // namespace shakedown::qcd
