// The limits that this process inherited, which in a job are the job's.
#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/health/checkup.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// PID_MAX_LIMIT, and the most that fs.nr_open can be.
constexpr double kMostProcesses = 0x1p22;
constexpr double kMostFiles = 0x1p30;
constexpr double kUsualLeast = 1024;

const BytesParameter kLocked({.name = "locked-memory", .help = "the least limit on locked memory to expect"});
const IntegerParameter kProcesses({.name = "processes", .help = "the least limit on processes to expect", .min = 1});
const IntegerParameter kFiles({.name = "open-files", .help = "the least limit on open files to expect", .min = 1});

const Metric kLockedLimit = health_metric("locked_memory", "B", "system", "the limit, or all memory if there is none");
const Metric kProcessLimit = health_metric("processes", "", "system", "the limit, or the kernel's most");
const Metric kFileLimit = health_metric("open_files", "", "system", "the limit, or the kernel's most");

struct Limit {
  Metric metric;
  std::string fact;
  std::string what;
  double most = 0;    // that could be used without a limit
  double needed = 0;  // unless the arguments say
};

void check_limit(Checkup& checkup, const Limit& limit, auto asked) {
  if (fact_of(checkup.inventory, limit.fact).empty()) {
    checkup.add(limit.metric, "", 0, checkup.unknown("/proc/self/limits cannot be read"));
    return;
  }
  const double value = std::min(checkup.number(limit.fact).value_or(limit.most), limit.most);
  const double least = std::min(asked ? static_cast<double>(*asked) : limit.needed, limit.most);
  const std::string sentence = fmt::format(
      "the limit on {} is {}, and at least {} is {}", limit.what, format_quantity(value, limit.metric.unit, 7),
      format_quantity(least, limit.metric.unit, asked ? 7 : 4), asked ? "expected" : "needed");
  Verification verification = Verification::passed();
  if (value < least)
    verification = asked ? Verification::fault("low_limit", sentence) : checkup.soft("low_limit", sentence);
  checkup.add(limit.metric, "", value, verification);
}

void examine(Checkup& checkup) {
  const auto memory = static_cast<double>(checkup.machine.memory_bytes);
  // RDMA locks every buffer that it sends.
  const bool rdma = checkup.number("adapter.count") > 0;
  check_limit(checkup, {kLockedLimit, "limit.locked_bytes", "locked memory", memory, rdma ? memory / 2 : 0},
              checkup.arguments.find(kLocked));
  // Threads count as processes, and MPI adds a few to each rank.
  check_limit(checkup,
              {kProcessLimit, "limit.processes", "processes", kMostProcesses,
               std::max(kUsualLeast, 4.0 * checkup.machine.threads)},
              checkup.arguments.find(kProcesses));
  check_limit(checkup, {kFileLimit, "limit.open_files", "open files", kMostFiles, kUsualLeast},
              checkup.arguments.find(kFiles));
}

}  // namespace

HealthSubject limit_health() {
  return {.parameters = {kLocked, kProcesses, kFiles},
          .metrics = {kLockedLimit, kProcessLimit, kFileLimit},
          .examine = examine};
}

}  // namespace shakedown
