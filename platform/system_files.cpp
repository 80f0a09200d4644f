#include "platform/system_files.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <system_error>

#include "platform/files.hpp"
#include "platform/trimmed.hpp"

namespace shakedown {

SystemFiles::SystemFiles() {
  const char* root = std::getenv("HWLOC_FSROOT");
  root_ = root ? root : "/";
}

std::optional<std::string> SystemFiles::text(const std::filesystem::path& path) const try {
  return std::string(trimmed(read_file(at(path))));
} catch (const std::system_error&) {
  return std::nullopt;
}

std::optional<std::uint64_t> SystemFiles::count(const std::filesystem::path& path) const {
  const std::string digits = text(path).value_or("");
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

std::filesystem::path SystemFiles::target(const std::filesystem::path& link) const {
  std::error_code absent;
  return std::filesystem::read_symlink(at(link), absent);
}

std::vector<std::string> SystemFiles::names_in(const std::filesystem::path& folder) const {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(at(folder), absent))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace shakedown
