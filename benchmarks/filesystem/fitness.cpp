#include "benchmarks/filesystem/fitness.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "benchmarks/filesystem/fault.hpp"
#include "benchmarks/filesystem/isolated.hpp"
#include "benchmarks/filesystem/options.hpp"
#include "platform/process.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::storage {
namespace {

constexpr std::uint64_t kScratchInodes = 2;  // a directory and its mark

Fault misconfigured(const char* cause, std::string detail) {
  return {cause, std::move(detail), Outcome::error, Culprit::node};
}

void require_as_declared(const std::filesystem::path& path, const Fitness& fitness, const Arguments& arguments) {
  const Mount& mount = fitness.mount;
  const std::string where = fmt::format("{} is on {}", path.string(), fitness.describe_mount());
  // Sites say "nfs" of any version.
  if (const auto type = arguments.find(kType); type && *type != mount.type && *type + "4" != mount.type)
    throw misconfigured(mount.point == "/" ? "not_mounted" : "wrong_type", where + ", not on " + *type);
  std::istringstream options(arguments.find(kOptions).value_or(""));
  for (std::string option; std::getline(options, option, ',');)
    if (const std::string_view wanted = trimmed(option); !wanted.empty() && !mount.has_option(wanted))
      throw misconfigured("wrong_options", fmt::format("{}, whose options lack {}: {}", where, wanted, mount.options));
}

}  // namespace

int nodes_of_run() {
  const char* text = std::getenv("SHAKEDOWN_RUN_NODES");
  return static_cast<int>(std::clamp(parse_number(text ? text : "").value_or(1), 1.0, 1e9));
}

std::string Fitness::describe_mount() const { return fmt::format("the {} mount {}", mount.type, mount.point.string()); }

int Fitness::writers(const Resources& resources, int ranks, bool shared) const {
  if (mount.is_local() && !shared) return ranks;
  return std::max(resources.ranks, static_cast<int>(std::min(1e9, 1.0 * nodes_of_run() * resources.node_ranks)));
}

Budget Fitness::budget(const Resources& resources, int writers) const {
  Budget each = budget_of(room, writers);
  each.inodes -= std::min(each.inodes, kScratchInodes);
  if (mount.is_memory()) each.bytes = std::min(each.bytes, resources.memory_budget / resources.node_ranks);
  return each;
}

Directory open_mounted(const std::filesystem::path& path) try { return Directory(path); } catch (const Fault& fault) {
  if (fault.cause == "vanished_file") throw misconfigured("not_mounted", fault.detail);
  throw;
}

std::filesystem::path real_path(const Directory& directory) {
  return std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", directory.get()));
}

Fitness survey(const Directory& top, const Arguments& arguments) {
  const auto real = real_path(top);
  Fitness fitness{mount_of(real)};
  if (const auto missing = missing_mount(real, fitness.mount))
    throw misconfigured("not_mounted",
                        fmt::format("{} is on {}, but /etc/fstab has {} mounted at {}", top.path().string(),
                                    fitness.describe_mount(), missing->source, missing->point.string()));
  require_as_declared(top.path(), fitness, arguments);
  beat("looking it up");
  if (faccessat(top.get(), ".", W_OK | X_OK, AT_EACCESS) != 0) throw failed_call("write in", top.path());
  fitness.room = room_in(top, fitness.mount);
  return fitness;
}

void set_stripes(const std::filesystem::path& directory, const Arguments& arguments) {
  std::vector<std::string> words{"lfs", "setstripe"};
  if (const auto count = arguments.find(kStripeCount)) words.insert(words.end(), {"-c", std::to_string(*count)});
  if (const auto size = arguments.find(kStripeSize)) words.insert(words.end(), {"-S", std::to_string(*size)});
  if (words.size() == 2) return;
  words.push_back(directory);
  std::string complaint = "there is no lfs on PATH";
  if (find_program("lfs")) {
    beat("setting stripes");
    const Completed done = run_process({words}, 2 * arguments.get(kPatience));
    if (done.ending.succeeded()) return;
    complaint = fmt::format("lfs {}: {}", done.ending.describe(), clipped(trimmed(done.error), 300));
  }
  throw Fault("unknown", fmt::format("cannot set the stripes of {}: {}", directory.string(), complaint),
              Outcome::not_run, Culprit::node);
}

}  // namespace shakedown::storage
