#pragma once

#include <array>
#include <bitset>

#include "kernels/backend.hpp"
#include "kernels/cpu/tables.hpp"
#include "platform/memory.hpp"

namespace shakedown::qcd {

// The reals in a block of a field.
inline std::size_t block_length(const Action& action, const LaneLayout& layout) {
  return std::size_t{2} * action.components() * layout.vectors * layout.width;
}

// The links and fermion fields of a rank, laid out as sweep.hpp says. Each page is first written by the thread that
// will sweep it, and a field that is never written takes no memory.
template <class T>
class CpuFields {
 public:
  CpuFields(const Problem& problem, const LaneLayout& layout, const Stencil& stencil);

  void will_write(Field field) {
    if (!written_[static_cast<int>(field)]) written_.set(static_cast<int>(field));
  }
  std::size_t bytes_in_use() const;

  T* operator[](Field field) const { return fields_[static_cast<int>(field)].template as<T>().data() + stagger(field); }
  // Those of the hop to `parity`, made when first asked for: a timing of one hop needs only half of them.
  const T* links(Parity parity);
  void remake_links();

  std::span<const std::byte> stored(Field field) const {
    return {reinterpret_cast<const std::byte*>((*this)[field]), field_bytes()};
  }
  std::span<const std::byte> stored_links(Parity parity) {
    return std::as_bytes(std::span(links(parity), stencil_.blocks() * links_length_));
  }

  void fill(Field field, const SpinorField& values);
  Spinor read(Field field, const Coordinate& x, int slice) const;

 private:
  // Fields are swept side by side, so they start in different cache sets.
  static std::size_t stagger(Field field) { return static_cast<std::size_t>(field) * 13 * 1024 / sizeof(T); }
  std::size_t field_bytes() const { return stencil_.blocks() * block_length_ * sizeof(T); }
  T* first_real(Field field, Stencil::Place place, int slice) const;
  void put_link(T* links, Stencil::Place place, int hop, const Matrix& link) const;
  void make_links(Parity parity);
  void for_each_own_place(Parity parity, const auto& visit) const;

  const Problem& problem_;
  const LaneLayout& layout_;
  const Stencil& stencil_;
  std::size_t block_length_;
  std::size_t links_length_;
  std::array<Pages, kFields> fields_;
  std::bitset<kFields> written_;
  std::array<Pages, 2> links_;
};

}  // namespace shakedown::qcd
