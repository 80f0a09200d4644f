#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string_view>

namespace shakedown {

// Writes `content` whole to the file, device or pipe that the user named with `flag`. It never replaces one of
// `inputs`, a results file or any file of a run: that, like a failure to write, is an InputError.
void write_output(std::string_view flag, const std::filesystem::path& output,
                  std::span<const std::filesystem::path> inputs, std::string_view content);

// The same for what may be too large to hold.
void stream_output(std::string_view flag, const std::filesystem::path& output,
                   std::span<const std::filesystem::path> inputs, const std::function<void(std::ostream&)>& write);

}  // namespace shakedown
