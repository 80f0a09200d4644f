#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <string>

#include "kernels/gauge/field.hpp"

// Gauge files as other codes write them, made from the published formats and not from our readers.
namespace shakedown::qcd {

template <class T>
std::string big_endian(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

template <class T>
std::string link_bytes(const GaugeField& gauge, int rows) {
  std::string bytes;
  for (std::int64_t k = 0; k < 4 * volume(gauge.lattice); ++k) {
    const Matrix link = gauge.link(coordinate_of(k / 4, gauge.lattice), static_cast<int>(k % 4));
    for (int i = 0; i < rows; ++i)
      for (const auto& z : link[i])
        bytes += big_endian(static_cast<T>(z.real())) + big_endian(static_cast<T>(z.imag()));
  }
  return bytes;
}

inline std::uint32_t word_at(const std::string& bytes, std::size_t index) {
  std::uint32_t word = 0;
  for (const char byte : bytes.substr(4 * index, 4)) word = word << 8 | static_cast<unsigned char>(byte);
  return word;
}

inline std::uint32_t rotating_sum(std::size_t count, std::size_t modulus, const auto& word) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < count; ++i)
    sum ^= std::rotl(static_cast<std::uint32_t>(word(i)), static_cast<int>(i % modulus));
  return sum;
}

inline std::string milc_file(const GaugeField& gauge) {
  const std::string links = link_bytes<float>(gauge, 3);
  std::string file = big_endian(20103);
  for (const int extent : gauge.lattice) file += big_endian(extent);
  file += std::string(68, '\0');
  for (const int modulus : {29, 31})
    file += big_endian(rotating_sum(links.size() / 4, modulus, [&](std::size_t i) { return word_at(links, i); }));
  return file + links;
}

inline std::string nersc_file(const GaugeField& gauge) {
  const std::string links = link_bytes<double>(gauge, 2);
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < links.size() / 4; ++i) sum += word_at(links, i);
  const Extents& n = gauge.lattice;
  return fmt::format(
             "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE\nDIMENSION_1 = {}\nDIMENSION_2={}\nDIMENSION_3 ={}\r\nDIMENSION_4  "
             "=  {}\n"
             "CHECKSUM = {:x}\nPLAQUETTE = {:.6f}\nFLOATING_POINT = IEEE64BIG\nEND_HEADER\n",
             n[0], n[1], n[2], n[3], sum, plaquette(gauge)) +
         links;
}

inline std::string lime_record(std::string type, std::string payload) {
  const std::string length = big_endian(std::uint64_t{payload.size()});
  type.resize(128);
  payload.resize((payload.size() + 7) / 8 * 8);
  return big_endian(0x456789ab) + big_endian(0x00010000) + length + type + payload;
}

inline std::string ildg_file(const GaugeField& gauge, bool scidac) {
  const std::string links = link_bytes<float>(gauge, 3);
  const Extents& n = gauge.lattice;
  const std::string file =
      lime_record(
          "ildg-format",
          fmt::format(
              "<ildgFormat><precision> 32 </precision><lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt></ildgFormat>", n[0],
              n[1], n[2], n[3])) +
      lime_record("ildg-binary-data", links);
  const auto sum = [&](std::size_t modulus) {
    return rotating_sum(volume(n), modulus, [&](std::size_t site) {
      return crc32(0, reinterpret_cast<const Bytef*>(&links[288 * site]), 288);
    });
  };
  const std::string sums =
      fmt::format("<scidacChecksum><suma>{:x}</suma><sumb>{:x}</sumb></scidacChecksum>", sum(29), sum(31));
  return scidac
             ? lime_record("scidac-private-record-xml", "<scidacRecord/>") + file + lime_record("scidac-checksum", sums)
             : file;
}

}  // namespace shakedown::qcd
