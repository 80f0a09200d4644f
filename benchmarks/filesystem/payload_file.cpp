#include "benchmarks/filesystem/payload_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "benchmarks/payload.hpp"
#include "platform/files.hpp"

namespace shakedown {
namespace {

// Unlike any other rank's or run's, so that their blocks, or a deduplicating store, cannot stand in for ours.
std::uint64_t fresh_seed() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

// Fills `block` unless the file ends first.
std::size_t read_block(const Descriptor& file, std::span<std::byte> block, const std::filesystem::path& path) {
  std::size_t filled = 0;
  while (filled < block.size()) {
    const ssize_t count = ::read(file.get(), &block[filled], block.size() - filled);
    if (count == 0) break;
    if (count > 0)
      filled += count;
    else if (errno != EINTR)
      throw_errno("cannot read " + path.string());
  }
  return filled;
}

}  // namespace

std::string_view to_string(PageCache cache) {
  return std::array{"bypassed", "evicted", "in memory"}.at(static_cast<std::size_t>(cache));
}

bool is_memory_filesystem(const std::filesystem::path& path) {
  struct statfs filesystem{};
  return statfs(path.c_str(), &filesystem) == 0 &&
         (filesystem.f_type == TMPFS_MAGIC || std::cmp_equal(filesystem.f_type, RAMFS_MAGIC));
}

PayloadFile::PayloadFile(std::filesystem::path path, std::uint64_t bytes, std::uint64_t block_bytes)
    : path_(std::move(path)), bytes_(bytes), block_(block_bytes), seed_(fresh_seed()) {}

void PayloadFile::write() {
  const Payload payload(++seed_);
  const Descriptor file(path_, O_WRONLY | O_CREAT | O_EXCL, 0600);
  const auto buffer = block_.as<char>();
  for (std::uint64_t offset = 0; offset < bytes_; offset += buffer.size()) {
    const auto block = buffer.first(std::min(buffer.size(), bytes_ - offset));
    payload.fill(std::as_writable_bytes(block), offset);
    file.write_all({block.data(), block.size()});
  }
  file.sync();
}

PageCache PayloadFile::leave_cache() {
  if (is_memory_filesystem(path_)) return PageCache::in_memory;
  const Descriptor file(path_, O_RDONLY | O_NOFOLLOW);
  if (const int error = posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED); error != 0)
    throw std::system_error(error, std::generic_category(), "cannot evict " + path_.string());
  // Some filesystems accept the flag and then refuse the read.
  direct_ = fcntl(file.get(), F_SETFL, O_DIRECT) == 0 && ::read(file.get(), block_.as<char>().data(), kAlignment) >= 0;
  return direct_ ? PageCache::bypassed : PageCache::evicted;
}

Verification PayloadFile::read() const {
  const Payload payload(seed_);
  const Descriptor file(path_, O_RDONLY | O_NOFOLLOW | (direct_ ? O_DIRECT : 0));
  const auto buffer = block_.as<std::byte>();
  std::uint64_t length = std::filesystem::file_size(path_);
  for (std::uint64_t offset = 0; offset < bytes_ && length == bytes_; offset += buffer.size()) {
    const auto block = buffer.first(std::min(buffer.size(), bytes_ - offset));
    if (const std::size_t filled = read_block(file, block, path_); filled < block.size())
      length = offset + filled;
    else if (const auto wrong = payload.first_difference(block, offset))
      return Verification::wrong_answer(fmt::format("byte {} of {} is not what was written", *wrong, path_.string()));
  }
  if (length == bytes_) return Verification::passed();
  return Verification::wrong_answer(
      fmt::format("{} holds {} bytes, but {} were written", path_.string(), length, bytes_));
}

}  // namespace shakedown
