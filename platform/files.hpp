#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

// Every failure here is a std::system_error that carries errno and names the file.
namespace shakedown {

// Throws errno as "<what>: <strerror>".
[[noreturn]] void throw_errno(const std::string& what);

// An open file descriptor, closed when it goes.
class Descriptor {
 public:
  Descriptor() = default;
  // Takes over one that is already open.
  Descriptor(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  // As open(2), and never inherited by child processes.
  Descriptor(const std::filesystem::path& path, int flags, mode_t mode = 0666);
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

  // Up to the end of the file or, if the descriptor does not block, all that is there now. It may stop once it has
  // `enough`.
  std::string read_all(std::size_t enough = SIZE_MAX) const;
  void write_all(std::string_view bytes) const;
  void sync() const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

// Reading never blocks.
struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

// A copy of the descriptor by which this process already writes to the regular file `path`, as /dev/stdout may name
// one; otherwise none.
Descriptor existing_writer(const std::filesystem::path& path);

// Works on /proc and /sys too, whose files state no size.
std::string read_file(const std::filesystem::path& path);

// The file appears whole or not at all, even across a crash: `write` fills a hidden neighbour, which is synced and then
// renamed to `path`, replacing any file there.
void write_whole_with(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path& temporary)>& write);
void write_whole(const std::filesystem::path& path, std::string_view content);

// Adds to the end of a file, made if need be, and syncs it.
void append_to_file(const std::filesystem::path& path, std::string_view content);

}  // namespace shakedown
