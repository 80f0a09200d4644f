// MILC's format: a 96-byte header (magic number, four extents, a date, the site order, two sums), then 32-bit links.
#include "kernels/gauge/format.hpp"

namespace shakedown::qcd {

std::optional<StoredLinks> parse_milc(std::string_view file) {
  constexpr std::uint32_t kMagic = 20103;
  constexpr std::size_t kHeaderBytes = 96;
  if (file.size() < sizeof kMagic) return std::nullopt;

  StoredLinks links;
  const auto word = [&](std::size_t offset) { return decode<std::uint32_t>(&file[offset], links.byte_order); };
  if (word(0) != kMagic) links.byte_order = std::endian::little;
  if (word(0) != kMagic) return std::nullopt;
  if (file.size() < kHeaderBytes)
    throw InputError("truncated: it ends at byte {}, inside the MILC header", file.size());
  if (word(84) != 0) throw InputError("its sites are in MILC's checkpoint order; save it again with save_serial");

  for (int mu = 0; mu < kDimensions; ++mu) links.lattice[mu] = static_cast<int>(word(4 + 4 * mu));
  links.bytes = file.substr(kHeaderBytes);
  links.verify_checksum = [stated = RotatingSums{word(88), word(92)}](const StoredLinks& stored) {
    RotatingSums sums;
    for (std::size_t i = 0; i < stored.bytes.size() / 4; ++i)
      sums.add(decode<std::uint32_t>(&stored.bytes[4 * i], stored.byte_order), i);
    sums.expect(stated);
  };
  return links;
}

}  // namespace shakedown::qcd
