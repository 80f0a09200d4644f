#include "benchmarks/filesystem/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <string_view>
#include <utility>

#include "benchmarks/filesystem/fault.hpp"
#include "benchmarks/filesystem/isolated.hpp"

namespace shakedown::storage {
namespace {

// A flush is one silent call, however much it has to write. It is given time for this rate, in bytes a second.
constexpr double kSlowestFlush = 10e6;

Seconds flush_time(std::uint64_t bytes) { return Seconds(static_cast<double>(bytes) / kSlowestFlush); }

[[noreturn]] void fail(std::string_view verb, const Directory& directory, const std::string& name) {
  const int error = errno;
  throw failed_call(verb, directory.path() / name, error);
}

}  // namespace

// The user may have the right to work in a directory without that to list it.
Directory::Directory(const std::filesystem::path& path) : path_(path) {
  beat("looking it up");
  const int descriptor = open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw failed_call("open", path);
  descriptor_ = Descriptor(descriptor, path_);
}

Directory::Directory(const Directory& parent, const std::string& name) : path_(parent.path() / name) {
  beat("opening a directory");
  const int descriptor = openat(parent.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) fail("open", parent, name);
  descriptor_ = Descriptor(descriptor, path_);
}

Directory Directory::make(const std::string& name) const {
  beat("making a directory");
  if (mkdirat(get(), name.c_str(), 0700) != 0) fail("make", *this, name);
  return {*this, name};
}

struct stat Directory::status(const std::string& name) const {
  beat("looking up a file");
  struct stat status{};
  if (fstatat(get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) fail("stat", *this, name);
  return status;
}

int Directory::missing(const std::string& name) const {
  beat("looking up a file");
  struct stat status{};
  return fstatat(get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
}

void Directory::rename(const std::string& from, const std::string& to) const {
  beat("renaming a file");
  if (renameat(get(), from.c_str(), get(), to.c_str()) != 0) fail("rename", *this, from);
}

void Directory::remove(const std::string& name) const {
  beat("removing a file");
  if (unlinkat(get(), name.c_str(), 0) != 0) fail("remove", *this, name);
}

void Directory::remove_directory(const std::string& name) const {
  beat("removing a directory");
  if (unlinkat(get(), name.c_str(), AT_REMOVEDIR) != 0) fail("remove", *this, name);
}

void Directory::list(const std::function<void(const char*)>& visit) const {
  beat("listing a directory");
  const int descriptor = openat(get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(descriptor < 0 ? nullptr : fdopendir(descriptor), closedir);
  if (!stream) throw failed_call("list", path_);
  while (true) {
    beat("listing a directory");
    errno = 0;
    const dirent* entry = readdir(stream.get());
    if (!entry) break;
    if (const std::string_view name = entry->d_name; name != "." && name != "..") visit(entry->d_name);
  }
  if (errno != 0) throw failed_call("list", path_);
}

File::File(const Directory& directory, std::string name, int flags) : directory_(directory), name_(std::move(name)) {
  beat("opening a file");
  descriptor_ = openat(directory.get(), name_.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "create" : "open", directory_, name_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::write(std::span<const std::byte> bytes, std::uint64_t offset) {
  unsynced_ += bytes.size();
  for (std::size_t done = 0; done < bytes.size();) {
    beat("writing");
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) throw failed_call("write", path(), EIO);
    if (count < 0 && errno != EINTR) fail("write", directory_, name_);
    if (count > 0) done += count;
  }
}

std::size_t File::read(std::span<std::byte> bytes, std::uint64_t offset) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    beat("reading");
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    // A direct read cannot go on from the ragged end of a file.
    if (count == 0 || (count < 0 && errno == EINVAL && done % kAlignment != 0)) break;
    if (count < 0 && errno != EINTR) fail("read", directory_, name_);
    if (count > 0) done += count;
  }
  return done;
}

void File::sync() {
  beat("syncing", flush_time(std::exchange(unsynced_, 0)));
  if (fsync(descriptor_) != 0) fail("sync", directory_, name_);
}

void File::close() {
  beat("closing a file", flush_time(unsynced_));
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("close", directory_, name_);
}

std::uint64_t File::length() const {
  beat("looking up a file");
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail("stat", directory_, name_);
  return status.st_size;
}

void File::evict() const {
  beat("dropping cached pages");
  if (const int error = posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); error != 0)
    throw failed_call("evict", path(), error);
}

// Some filesystems accept the flag and then refuse the read.
bool File::try_direct(std::span<std::byte> block) const {
  beat("reading");
  return fcntl(descriptor_, F_SETFL, O_DIRECT) == 0 && pread(descriptor_, block.data(), kAlignment, 0) >= 0;
}

int File::try_lock() const {
  beat("taking a lock");
  const struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(descriptor_, F_SETLK, &whole) == 0 ? 0 : errno;
}

bool File::is_locked() const {
  beat("asking about a lock");
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(descriptor_, F_GETLK, &whole) != 0) fail("ask about the lock on", directory_, name_);
  return whole.l_type != F_UNLCK;
}

bool held_by_another(int error) { return error == EAGAIN || error == EACCES; }

}  // namespace shakedown::storage
