#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string_view>

#include "kernels/lattice.hpp"
#include "platform/input_error.hpp"
#include "platform/trimmed.hpp"

// What the readers of the gauge file formats share. Their InputErrors leave naming the file to the caller.
namespace shakedown::qcd {

template <class T>
T decode(const char* bytes, std::endian order) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<T>(copy);
}

// All formats store sites with x fastest, four links a site, row by row, real before imaginary.
struct StoredLinks {
  Extents lattice{};
  int rows = 3;
  int real_bytes = 4;
  std::endian byte_order = std::endian::big;
  std::string_view bytes;
  std::function<void(const StoredLinks&)> verify_checksum;  // empty if the file has none
  std::optional<double> plaquette;

  std::size_t link_bytes() const { return std::size_t{6} * rows * real_bytes; }
  double real(std::size_t number) const {
    const char* start = &bytes[number * real_bytes];
    return real_bytes == 4 ? decode<float>(start, byte_order) : decode<double>(start, byte_order);
  }
};

// Each gives nothing for a file that is not of its format.
std::optional<StoredLinks> parse_milc(std::string_view file);
std::optional<StoredLinks> parse_nersc(std::string_view file);
std::optional<StoredLinks> parse_ildg(std::string_view file);

// `base` is only for integers.
template <class T>
T header_number(std::string_view name, std::string_view text, auto... base) {
  text = trimmed(text);
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  if (error != std::errc{} || end != text.end())
    throw InputError(R"({} in the header should be a number, not "{:.40}")", name, text);
  return number;
}

// The checksum of MILC and SciDAC: each word XORed in, rotated left by its index mod 29, and mod 31.
struct RotatingSums {
  std::uint32_t mod29 = 0;
  std::uint32_t mod31 = 0;

  void add(std::uint32_t word, std::size_t index) {
    mod29 ^= std::rotl(word, static_cast<int>(index % 29));
    mod31 ^= std::rotl(word, static_cast<int>(index % 31));
  }
  void expect(const RotatingSums& stated) const {
    if (mod29 != stated.mod29 || mod31 != stated.mod31)
      throw InputError("corrupt: the links have checksums {:08x} {:08x}, but the file states {:08x} {:08x}", mod29,
                       mod31, stated.mod29, stated.mod31);
  }
};

}  // namespace shakedown::qcd
