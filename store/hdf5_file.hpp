#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace shakedown {

// What was being done, and the library's own reason why it failed.
class Hdf5Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An HDF5 file of one-dimensional datasets, opened without locks. Every byte that is read back is under a checksum,
// which is why strings are of fixed length: HDF5 checks no variable-length data. Cells are std::string, double,
// std::int32_t, std::uint32_t or std::uint64_t. Failures are Hdf5Errors, and the library prints nothing.
class Hdf5File {
 public:
  enum class Mode { read, create };

  Hdf5File(const std::filesystem::path& path, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  // A writer must call this to learn whether everything reached the file.
  void close();

  bool has(const std::string& path) const;
  // Makes the groups on the way to `path`. Text is stored as valid UTF-8.
  template <class Cell>
  void write(const std::string& path, const std::vector<Cell>& cells);
  template <class Cell>
  std::vector<Cell> read(const std::string& path) const;

  // Attributes of the group or dataset at `path`, each a std::string or a std::int32_t.
  bool has_attribute(const std::string& path, const std::string& name) const;
  template <class Cell>
  void set_attribute(const std::string& path, const std::string& name, const Cell& cell);
  template <class Cell>
  Cell attribute(const std::string& path, const std::string& name) const;

 private:
  std::int64_t id_ = -1;
};

}  // namespace shakedown
