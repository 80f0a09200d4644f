#include "benchmarks/filesystem/stamp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "benchmarks/payload.hpp"

namespace shakedown::storage {
namespace {

constexpr std::uint64_t kSector = 512;
constexpr std::uint64_t kPiece = 8192;  // made and compared at a time, within the first-level cache
constexpr int kVersionBits = 24;
constexpr std::uint64_t kVersionMask = (1U << kVersionBits) - 1;
constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
constexpr std::uint64_t kInverse = 0xF1DE83E19937733D;
static_assert(kOdd * kInverse == 1);

// Two words: the offset, and the file and version.
using Tag = std::array<std::uint64_t, 2>;

std::uint64_t folded(std::uint64_t word) { return word ^ (word >> 32); }
std::uint64_t scrambled(std::uint64_t word) { return folded(folded(word * kOdd) * kOdd); }
std::uint64_t unscrambled(std::uint64_t word) { return folded(folded(word) * kInverse) * kInverse; }

std::uint64_t identity_of(const Stamp& stamp) { return stamp.file << kVersionBits | (stamp.version & kVersionMask); }

std::uint64_t round_up(std::uint64_t offset) { return (offset + kSector - 1) / kSector * kSector; }

struct Origin {
  Stamp stamp;
  std::uint64_t offset;
};

Origin claimed_origin(std::uint64_t key, std::span<const std::byte> sector) {
  Tag tag{};
  std::memcpy(tag.data(), sector.data(), std::min(sizeof tag, sector.size()));
  const std::uint64_t identity = unscrambled(tag[1]) ^ tag[0] ^ key;
  return {{key, identity >> kVersionBits, identity & kVersionMask}, unscrambled(tag[0]) ^ scrambled(key ^ identity)};
}

std::vector<std::byte> content(const Stamp& stamp, std::uint64_t offset, std::size_t length) {
  std::vector<std::byte> bytes(length);
  stamp.fill(bytes, offset);
  return bytes;
}

// If the bytes from the first tag of `found` are whole, but another place's or an earlier version's.
std::optional<Damage> stray(const Stamp& stamp, std::span<const std::byte> found, std::uint64_t offset) {
  const std::uint64_t tagged = round_up(offset);
  if (tagged - offset + 2 * sizeof(Tag) > found.size()) return std::nullopt;
  const auto sector = found.subspan(tagged - offset, 2 * sizeof(Tag));
  const Origin origin = claimed_origin(stamp.key, sector);
  if (origin.offset % kSector != 0 || !std::ranges::equal(sector, content(origin.stamp, origin.offset, sector.size())))
    return std::nullopt;
  if (origin.stamp.file != stamp.file || origin.offset != tagged)
    return Damage{"misplaced_block", 0,
                  fmt::format("it holds the block at offset {} of {}", origin.offset, data_name(origin.stamp.file))};
  if (identity_of(origin.stamp) == identity_of(stamp)) return std::nullopt;
  return Damage{"stale_data", 0,
                fmt::format("it holds version {} of the block, not version {}", origin.stamp.version,
                            stamp.version & kVersionMask)};
}

// `found` starts with the first wrong word, which is at `offset`.
Damage diagnosis(const Stamp& stamp, std::span<const std::byte> found, std::uint64_t offset) {
  const auto sector = found.first(std::min<std::size_t>(found.size(), round_up(offset + 1) - offset));
  const std::vector<std::byte> expected = content(stamp, offset, sector.size());
  std::size_t bits = 0;
  std::size_t bytes = 0;
  for (std::size_t at = 0; at < sector.size(); ++at) {
    bits += std::popcount(std::to_integer<unsigned>(sector[at] ^ expected[at]));
    bytes += sector[at] == expected[at] ? 0 : 1;
  }
  const auto zeros = std::ranges::find_if(found, [](std::byte one) { return one != std::byte{}; }) - found.begin();
  if (zeros >= std::ssize(sector) && bytes > 1)
    return {"zeros", 0, fmt::format("it holds zeros for at least {} bytes, as after a lost write", zeros)};
  // Other data differs in four bits of every byte.
  if (bits <= 4 || bits <= 2 * bytes)
    return {"flipped_bits", 0, bits == 1 ? "1 bit is flipped" : fmt::format("{} bits are flipped", bits)};
  return stray(stamp, found, offset)
      .value_or(Damage{"corrupt_data", 0, fmt::format("{} bytes hold data that this test never wrote", bytes)});
}

}  // namespace

std::string data_name(std::uint64_t file) { return "data." + std::to_string(file); }

void Stamp::fill(std::span<std::byte> bytes, std::uint64_t offset) const {
  const std::uint64_t identity = identity_of(*this);
  const std::uint64_t seed = scrambled(key ^ identity);
  const auto tag_of = [seed, disguised = identity ^ key](std::uint64_t sector) {
    const std::uint64_t first = scrambled(sector ^ seed);
    return Tag{first, scrambled(disguised ^ first)};
  };
  const Payload payload(seed);
  for (std::size_t done = 0; done < bytes.size(); done += kPiece) {
    const auto piece = bytes.subspan(done, std::min(kPiece, bytes.size() - done));
    const std::uint64_t start = offset + done;
    payload.fill(piece, start);
    // A piece may begin or end in the middle of a tag.
    if (start % kSector == 8) std::memcpy(piece.data(), &tag_of(start - 8)[1], std::min<std::size_t>(8, piece.size()));
    std::size_t at = round_up(start) - start;
    for (; at + sizeof(Tag) <= piece.size(); at += kSector)
      std::memcpy(&piece[at], tag_of(start + at).data(), sizeof(Tag));
    if (at < piece.size()) std::memcpy(&piece[at], tag_of(start + at).data(), piece.size() - at);
  }
}

std::optional<Damage> Stamp::examine(std::span<const std::byte> found, std::uint64_t offset,
                                     std::uint64_t length) const {
  alignas(64) std::array<std::byte, kPiece> buffer;
  for (std::size_t done = 0; done < found.size(); done += kPiece) {
    const auto piece = found.subspan(done, std::min(kPiece, found.size() - done));
    fill(std::span(buffer).first(piece.size()), offset + done);
    if (std::memcmp(piece.data(), buffer.data(), piece.size()) == 0) continue;
    const std::size_t wrong = done + (std::ranges::mismatch(piece, buffer).in1 - piece.begin());
    Damage damage = diagnosis(*this, found.subspan(wrong / 8 * 8), offset + wrong / 8 * 8);
    damage.offset = offset + wrong;
    return damage;
  }
  if (found.size() == length) return std::nullopt;
  return Damage{"short_file", offset + found.size(), "the file has ended"};
}

Stamp Stamp::as_tagged(std::span<const std::byte> start) const {
  const Origin origin = claimed_origin(key, start);
  return origin.stamp.file == file && origin.offset == 0 ? origin.stamp : *this;
}

}  // namespace shakedown::storage
