#include "harness/lease.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <system_error>

#include "harness/schedulers/dialogue.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "platform/topology.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kStaleAfter(10);
constexpr double kRenewSeconds = 1;

fs::path lease_path(const RunDirectory& directory, int number) { return directory.leases() / std::to_string(number); }

int latest_lease(const RunDirectory& directory) {
  int number = 0;
  while (fs::exists(lease_path(directory, number + 1))) ++number;
  return number;
}

// When a live process started, which tells it from a later one with its id. Empty if it is dead.
std::string birth_of(const std::string& process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + process + "/stat"), status);
  const Words fields = words_of(status.substr(status.rfind(')') + 1));
  return fields.size() > 19 && fields[0] != "Z" ? fields[19] : "";
}

std::string this_process() {
  const std::string process = std::to_string(getpid());
  return fmt::format("{} {} {}\n", node_name(), process, birth_of(process));
}

std::optional<std::string> holder_of(const fs::path& lease) {
  std::string line;
  std::getline(std::ifstream(lease / "holder"), line);
  const Words holder = words_of(line);
  if (holder.size() != 3) return std::nullopt;
  std::error_code released;
  const bool alive = holder[0] == node_name() ? birth_of(holder[1]) == holder[2]
                                              : fs::last_write_time(lease / "holder", released) >
                                                    fs::file_time_type::clock::now() - kStaleAfter;
  return alive ? std::optional(fmt::format("process {} on {}", holder[1], holder[0])) : std::nullopt;
}

}  // namespace

std::optional<std::string> lease_holder(const RunDirectory& directory) {
  return holder_of(lease_path(directory, latest_lease(directory)));
}

// The directory is filled first and then renamed, so that it is never seen without its holder.
Lease::Lease(const RunDirectory& directory) try : directory_(directory), number_(latest_lease(directory) + 1) {
  std::optional<std::string> holder = holder_of(lease_path(directory, number_ - 1));
  if (!holder) {
    const fs::path draft = directory.leases() / fmt::format(".{}.{}", node_name(), getpid());
    fs::create_directories(draft);
    write_whole(draft / "holder", this_process());
    if (rename(draft.c_str(), lease_path(directory, number_).c_str()) == 0) return;
    fs::remove_all(draft);
    holder = lease_holder(directory);
  }
  throw InputError("{} already has a controller, {}; see `shakedown status`", directory.path().string(),
                   holder.value_or("which has just started"));
} catch (const std::system_error& error) {
  throw InputError("cannot control a run in {}: {}", directory.path().string(), error.code().message());
}

Lease::~Lease() {
  const fs::path lease = lease_path(directory_, number_);
  rename((lease / "holder").c_str(), (lease / "released").c_str());
}

void Lease::move_here() const { write_whole(lease_path(directory_, number_) / "holder", this_process()); }

void Lease::renew() {
  if (calendar_time() - renewed_ < kRenewSeconds) return;
  renewed_ = calendar_time();
  if (std::error_code unknown; fs::exists(lease_path(directory_, number_ + 1), unknown))
    throw std::runtime_error("another controller has taken over this run");
  utimensat(AT_FDCWD, (lease_path(directory_, number_) / "holder").c_str(), nullptr, 0);
}

}  // namespace shakedown
