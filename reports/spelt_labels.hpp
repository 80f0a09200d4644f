#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "store/interned.hpp"

namespace shakedown {

// A column as some format writes it. Each label is spelt once, however many rows have it.
class SpeltLabels {
 public:
  template <class Label, class Spell>
  SpeltLabels(const Interned<Label>& column, Spell spell) : codes_(column.codes()) {
    texts_.reserve(column.labels().size());
    for (const Label& label : column.labels()) texts_.push_back(spell(label));
  }

  const std::string& operator[](std::size_t row) const { return texts_[codes_[row]]; }

 private:
  const std::vector<std::uint32_t>& codes_;
  std::vector<std::string> texts_;
};

}  // namespace shakedown
