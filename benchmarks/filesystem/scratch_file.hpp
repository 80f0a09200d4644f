#pragma once

#include <filesystem>

namespace shakedown {

// A name for one file, in a fresh private directory under `parent`. File and directory are removed when this object
// goes, or when a signal that can be caught ends the process. Only one may exist at a time.
class ScratchFile {
 public:
  // Throws std::system_error.
  explicit ScratchFile(const std::filesystem::path& parent);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path directory_;
  std::filesystem::path path_;
};

}  // namespace shakedown
