#pragma once

#include <filesystem>
#include <string>

namespace shakedown {

// A file's SHA-256 as sha256sum prints it. Throws std::system_error if the file cannot be read.
std::string sha256_of(const std::filesystem::path& file);

}  // namespace shakedown
