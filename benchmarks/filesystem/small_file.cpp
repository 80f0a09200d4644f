#include "benchmarks/filesystem/small_file.hpp"

#include <fcntl.h>

#include "benchmarks/filesystem/part.hpp"

namespace shakedown::storage {

void SmallFile::write(std::span<std::byte> buffer) const {
  File file(directory, name, O_WRONLY | O_CREAT);
  if (bytes > 0) Part{stamp, bytes, bytes}.write(file, 0, buffer);
  file.close();
}

void SmallFile::stat() const {
  if (const auto length = static_cast<std::uint64_t>(directory.status(name).st_size); length != bytes)
    throw wrong_length(directory.path() / name, length, bytes);
}

void SmallFile::verify(std::span<std::byte> buffer) const {
  File file(directory, name, O_RDONLY);
  if (bytes > 0) Part{stamp, bytes, bytes}.verify(file, 1, buffer);
}

}  // namespace shakedown::storage
