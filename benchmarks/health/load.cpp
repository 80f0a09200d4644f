// Load that is not ours, and the processes that cause it.
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "benchmarks/health/checkup.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kNotableCores = 0.5;
constexpr double kLeastNamedCores = 0.05;
constexpr std::size_t kMostNamed = 5;

const NumberParameter kMaxLoad({.name = "max-load",
                                .help = "the most cores that others may keep busy (default: over 0.5 is a remark)",
                                .min = 0.1});

const Metric kStrayLoad = health_metric("stray_load", "", "cpu", "the cores that other processes keep busy");

double seconds_of(double ticks) { return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)); }

// Over all CPUs, since boot.
std::optional<double> busy_seconds(const SystemFiles& files) {
  std::ifstream file(files.at("/proc/stat"));
  std::string name;
  std::array<double, 7> ticks{};
  file >> name;
  for (double& column : ticks) file >> column;
  const auto [user, nice, system, idle, waiting, interrupts, deferred] = ticks;
  return file ? std::optional(seconds_of(user + nice + system + interrupts + deferred)) : std::nullopt;
}

struct Usage {
  std::string name;
  double seconds = 0;
};

// By process id, but for our own.
std::map<std::string, Usage> usages(const SystemFiles& files) {
  constexpr int kFieldsBeforeTimes = 11;
  std::map<std::string, Usage> found;
  for (const std::string& id : files.names_in("/proc")) {
    if (id.find_first_not_of("0123456789") != std::string::npos || id == std::to_string(getpid())) continue;
    // "17 (any name) R ..."
    const std::string line = files.text(fmt::format("/proc/{}/stat", id)).value_or("");
    const std::size_t open = line.find('(');
    const std::size_t close = line.rfind(')');
    if (close == std::string::npos || open > close) continue;
    std::istringstream fields(line.substr(close + 1));
    std::string skipped;
    for (int field = 0; field < kFieldsBeforeTimes; ++field) fields >> skipped;
    double user = 0;
    double system = 0;
    if (fields >> user >> system) found[id] = {line.substr(open + 1, close - open - 1), seconds_of(user + system)};
  }
  return found;
}

// The user is given by number, since a lookup may hang.
std::string name_culprits(const SystemFiles& files, const std::map<std::string, Usage>& before, Seconds elapsed) {
  std::multimap<double, std::string, std::greater<>> busiest;
  for (const auto& [id, usage] : usages(files)) {
    const auto earlier = before.find(id);
    const double cores = (usage.seconds - (earlier == before.end() ? 0 : earlier->second.seconds)) / elapsed.count();
    struct stat owner{};
    if (cores >= kLeastNamedCores && stat(files.at("/proc/" + id).c_str(), &owner) == 0)
      busiest.emplace(cores,
                      fmt::format("{} (process {}, user {}) {:.2f}", printable(usage.name), id, owner.st_uid, cores));
  }
  std::vector<std::string> names;
  for (const auto& [cores, name] : busiest)
    if (names.size() < kMostNamed) names.push_back(name);
  if (busiest.size() > kMostNamed) names.push_back(fmt::format("and {} more", busiest.size() - kMostNamed));
  return names.empty() ? "they are short-lived, or hidden from this user" : joined(names, ", ");
}

double busy_cores(const Checkup& checkup) {
  const Clock::time_point start = Clock::now();
  const double before = busy_seconds(checkup.files).value_or(0);
  std::this_thread::sleep_for(checkup.arguments.get(kWatchSeconds));
  return std::max(0.0, busy_seconds(checkup.files).value_or(0) - before) / Seconds(Clock::now() - start).count();
}

void examine(Checkup& checkup) {
  const std::optional<double> limit = checkup.arguments.find(kMaxLoad);
  if (!busy_seconds(checkup.files)) {
    checkup.add(kStrayLoad, "", 0, checkup.unknown("/proc/stat cannot be read"));
    return;
  }
  double cores = busy_cores(checkup);
  Verification verification = Verification::passed();
  // A second look tells lasting load from a daemon that woke, and from the rest of this check.
  if (cores > limit.value_or(kNotableCores)) {
    const std::map<std::string, Usage> before = usages(checkup.files);
    const Clock::time_point start = Clock::now();
    cores = busy_cores(checkup);
    if (cores > limit.value_or(kNotableCores)) {
      const std::string sentence = fmt::format("other processes keep {:.2f} cores busy: {}", cores,
                                               name_culprits(checkup.files, before, Clock::now() - start));
      verification = limit ? Verification::fault("stray_load", sentence) : Verification::remark("stray_load", sentence);
    }
  }
  checkup.add(kStrayLoad, "", std::round(100 * cores) / 100, verification);
}

}  // namespace

HealthSubject load_health() { return {.parameters = {kMaxLoad}, .metrics = {kStrayLoad}, .examine = examine}; }

}  // namespace shakedown
