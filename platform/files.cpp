#include "platform/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace shakedown {

void throw_errno(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

Descriptor::Descriptor(const std::filesystem::path& path, int flags, mode_t mode)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)), name_(path) {
  if (descriptor_ < 0) throw_errno("cannot open " + name_);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string Descriptor::read_all(std::size_t enough) const {
  std::string content;
  std::array<char, 16384> buffer{};
  while (content.size() < enough) {
    const ssize_t count = read(descriptor_, buffer.data(), buffer.size());
    if (count > 0) {
      content.append(buffer.data(), count);
    } else if (count == 0 || errno == EAGAIN) {
      return content;
    } else if (errno != EINTR) {
      throw_errno("cannot read " + name_);
    }
  }
  return content;
}

void Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      throw_errno("cannot write " + name_);
    }
  }
}

void Descriptor::sync() const {
  if (fsync(descriptor_) != 0) throw_errno("cannot sync " + name_);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  reader = {ends[0], "a pipe"};
  writer = {ends[1], "a pipe"};
  fcntl(reader.get(), F_SETFL, O_NONBLOCK);
}

Descriptor existing_writer(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (std::filesystem::equivalent(entry, path, ignored) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
      return {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), path};
  }
  return {};
}

std::string read_file(const std::filesystem::path& path) { return Descriptor(path, O_RDONLY).read_all(); }

void write_whole_with(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path& temporary)>& write) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  const std::filesystem::path temporary = folder / fmt::format(".{}.{}.part", path.filename().string(), getpid());
  try {
    write(temporary);
    Descriptor(temporary, O_RDONLY).sync();
    if (rename(temporary.c_str(), path.c_str()) != 0) throw_errno("cannot write " + path.string());
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
  // Makes the new name durable. Some filesystems cannot sync a folder, and the file is whole either way.
  const Descriptor parent(open(folder.c_str(), O_RDONLY | O_CLOEXEC), folder);
  fsync(parent.get());
}

void write_whole(const std::filesystem::path& path, std::string_view content) {
  write_whole_with(path, [&](const std::filesystem::path& temporary) {
    const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666), path);
    if (!file) throw_errno("cannot write " + path.string());
    file.write_all(content);
  });
}

void append_to_file(const std::filesystem::path& path, std::string_view content) {
  const Descriptor file(path, O_WRONLY | O_CREAT | O_APPEND);
  file.write_all(content);
  file.sync();
}

}  // namespace shakedown
