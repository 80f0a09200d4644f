#include "harness/run_directory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <system_error>

#include "platform/input_error.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const RunDirectory& directory, std::string_view reason) {
  throw InputError("cannot start a run in {}: {}; give --out a new or empty directory", directory.path().string(),
                   reason);
}

}  // namespace

fs::path RunDirectory::job(int number) const { return path_ / "jobs" / fmt::format("{:04}", number); }

fs::path RunDirectory::segment(int number, int segment) const {
  return job(number) / fmt::format("segment-{:04}", segment);
}

bool RunDirectory::holds_run() const { return fs::exists(journal()) || fs::exists(results()); }

fs::path fresh_run_path(const fs::path& folder, const std::string& plan_name) {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", std::gmtime(&now));
  // The process id keeps apart runs that start in the same second.
  const std::string name = folder / fmt::format("{}-{}-{}", stamp.data(), plan_name, getpid());
  fs::path path = name;
  std::error_code unreadable;
  for (int repeat = 2; fs::exists(path, unreadable); ++repeat) path = fmt::format("{}-{}", name, repeat);
  return path;
}

void check_vacant(const RunDirectory& directory) try {
  fs::path existing = fs::absolute(directory.path());
  if (fs::is_directory(existing) && directory.holds_run()) refuse(directory, "it holds another run");
  if (fs::is_directory(existing) && !fs::is_empty(existing) && !fs::exists(directory.leases()))
    refuse(directory, "it is not empty");
  while (!fs::exists(fs::symlink_status(existing))) existing = existing.parent_path();
  if (!fs::is_directory(existing)) refuse(directory, existing.string() + " is not a directory");
  if (access(existing.c_str(), W_OK | X_OK) != 0) refuse(directory, std::generic_category().message(errno));
} catch (const fs::filesystem_error& error) {
  refuse(directory, error.code().message());
}

}  // namespace shakedown
