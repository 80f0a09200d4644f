#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "platform/files.hpp"

// Files reached from an open directory by one plain name at a time, and never through a link. Every call beats, and
// one that fails throws a Fault with its errno.
namespace shakedown::storage {

class Directory {
 public:
  Directory() = default;
  // The path that the user gave, which may lead through links.
  explicit Directory(const std::filesystem::path& path);
  Directory(const Directory& parent, const std::string& name);

  int get() const { return descriptor_.get(); }
  const std::filesystem::path& path() const { return path_; }

  // For this user alone.
  Directory make(const std::string& name) const;
  struct stat status(const std::string& name) const;
  // Why status() would fail, as an errno; or 0.
  int missing(const std::string& name) const;
  void rename(const std::string& from, const std::string& to) const;
  void remove(const std::string& name) const;
  void remove_directory(const std::string& name) const;
  // Without "." and "..".
  void list(const std::function<void(const char*)>& visit) const;

 private:
  Descriptor descriptor_;
  std::filesystem::path path_;
};

// An open file, by way of POSIX or of MPI-IO.
class Medium {
 public:
  virtual ~Medium() = default;
  virtual std::filesystem::path path() const = 0;
  virtual void write(std::span<const std::byte> bytes, std::uint64_t offset) = 0;
  // Fills `bytes` unless the file ends first.
  virtual std::size_t read(std::span<std::byte> bytes, std::uint64_t offset) = 0;
  virtual void sync() = 0;
  // Network filesystems report failed writes here.
  virtual void close() = 0;
};

class File final : public Medium {
 public:
  static constexpr std::uint64_t kAlignment = 4096;  // of addresses, offsets and lengths, for direct I/O

  // `directory` must outlive it.
  File(const Directory& directory, std::string name, int flags);
  ~File() override;
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  std::filesystem::path path() const override { return directory_.path() / name_; }
  void write(std::span<const std::byte> bytes, std::uint64_t offset) override;
  std::size_t read(std::span<std::byte> bytes, std::uint64_t offset) override;
  void sync() override;
  void close() override;

  std::uint64_t length() const;
  // Drops this node's cached pages, but for those that are still to be written.
  void evict() const;
  // Whether direct reads work. `block` is aligned.
  bool try_direct(std::span<std::byte> block) const;
  // Takes a POSIX write lock on all of it, without waiting. Gives the errno, or 0.
  int try_lock() const;
  // By another process.
  bool is_locked() const;

 private:
  const Directory& directory_;
  std::string name_;
  int descriptor_ = -1;
  std::uint64_t unsynced_ = 0;
};

// Whether an errno of File::try_lock() means that another process has the lock.
bool held_by_another(int error);

}  // namespace shakedown::storage
