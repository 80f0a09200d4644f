#include "benchmarks/filesystem/part.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "benchmarks/filesystem/options.hpp"

namespace shakedown::storage {
namespace {

// A permutation of the numbers below `count`, with no table and no stride that read-ahead could follow: one of the
// numbers below the next power of two, applied until it gives a number in range.
std::uint64_t shuffle(std::uint64_t index, std::uint64_t count) {
  const std::uint64_t bits = std::bit_width(count - 1);
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  do {
    for (int round = 0; round < 3; ++round) {
      index = (index * 0xD1342543DE82EF95 + 0x632BE59BD9B4E019) & mask;
      index ^= index >> (bits / 2 + 1);
    }
  } while (index >= count);
  return index;
}

}  // namespace

Extent Part::extent(std::uint64_t index) const {
  const std::uint64_t slot = shuffled ? shuffle(index, transfers()) : index;
  return {start + slot * interleave * block, std::min(block, bytes - slot * block)};
}

std::uint64_t Part::bytes_in(std::uint64_t count) const {
  if (count == transfers()) return bytes;
  std::uint64_t sum = 0;
  for (std::uint64_t index = 0; index < count; ++index) sum += extent(index).length;
  return sum;
}

void Part::write(Medium& file, std::uint64_t index, std::span<std::byte> buffer) const {
  const auto [offset, length] = extent(index);
  stamp.fill(buffer.first(length), offset);
  file.write(buffer.first(length), offset);
}

void Part::verify(Medium& file, std::uint64_t count, std::span<std::byte> buffer, Laps* laps) const {
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto [offset, length] = extent(index);
    const std::size_t filled = file.read(buffer.first(length), offset);
    if (laps) laps->lap();
    require_intact(stamp, file, buffer.first(filled), {offset, length});
  }
}

void write_file(Trial& trial, const Part& part, Laps& laps) {
  File file(trial.directory(), part.name(), O_WRONLY | O_CREAT);
  for (std::uint64_t index = 0; index < part.transfers(); ++index) {
    part.write(file, index, trial.buffer());
    trial.mind_room(laps.lap());
  }
  file.sync();
  file.close();
  laps.lap();
}

CacheEscape::CacheEscape(const Trial& trial, const Part& part, bool once_from_afar) {
  const File file(trial.directory(), part.name(), O_RDONLY);
  file.evict();
  const bool aligned = (part.block | part.start | part.bytes) % File::kAlignment == 0;
  const bool buffered = uses_mpi_io(trial.arguments) || (once_from_afar && !trial.arguments.get(kDirect));
  if (trial.in_memory())
    method_ = "in memory";
  else if (aligned && !buffered && file.try_direct(trial.buffer()))
    method_ = "bypassed";
  else
    method_ = once_from_afar ? "another node" : "evicted";
}

int CacheEscape::flags() const { return O_RDONLY | (method_ == "bypassed" ? O_DIRECT : 0); }

void require_intact(const Stamp& stamp, const Medium& file, std::span<const std::byte> found, Extent extent) {
  if (const auto damage = stamp.examine(found, extent.offset, extent.length))
    throw Fault(damage->cause,
                fmt::format("at offset {} of {}, {}", damage->offset, file.path().string(), damage->what),
                Outcome::wrong_answer);
}

void require_length(const File& file, std::uint64_t bytes) {
  if (const std::uint64_t length = file.length(); length != bytes) throw wrong_length(file.path(), length, bytes);
}

Fault wrong_length(const std::filesystem::path& path, std::uint64_t length, std::uint64_t bytes) {
  return {length < bytes ? "short_file" : "long_file",
          fmt::format("{} holds {} bytes, but {} were written", path.string(), length, bytes), Outcome::wrong_answer};
}

std::string verify_file(const Trial& trial, const Part& part, bool once_from_afar, Laps* laps) {
  const CacheEscape escape(trial, part, once_from_afar);
  File file(trial.directory(), part.name(), escape.flags());
  require_length(file, part.bytes);
  part.verify(file, part.transfers(), trial.buffer(), laps);
  return escape.method();
}

}  // namespace shakedown::storage
