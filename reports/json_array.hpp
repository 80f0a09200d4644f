#pragma once

#include <cstddef>
#include <ostream>
#include <string_view>
#include <vector>

#include "store/json_line.hpp"

namespace shakedown {

// Writes `,"key": [...]` an element at a time, so that memory does not grow with the report.
template <class Line>
void write_array(std::ostream& out, std::string_view key, std::size_t count, Line line) {
  out << ",\n\"" << key << "\": [";
  for (std::size_t i = 0; i < count; ++i) out << (i == 0 ? "\n" : ",\n") << line(i);
  out << "\n]";
}

// `encode` gives an item as a nlohmann value.
template <class Item, class Encode>
void write_each(std::ostream& out, std::string_view key, const std::vector<Item>& items, Encode encode) {
  write_array(out, key, items.size(), [&](std::size_t i) { return one_line(encode(items[i])); });
}

}  // namespace shakedown
