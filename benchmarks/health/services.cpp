// What a node has from others: names, users and the time. An outage strikes all nodes at once, so none is a hard fault.
#include <fmt/format.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <future>
#include <system_error>

#include "benchmarks/health/checkup.hpp"
#include "platform/process.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const TextParameter kHost({.name = "host", .help = "the host name to look up (default: this node's)"});
const TextParameter kUser({.name = "user", .help = "the user to look up (default: the job's, or else this process's)"});
const DurationParameter kLookupTime(
    {.name = "lookup-time", .help = "the longest wait for a lookup", .default_value = "0.5", .min = 0.01, .max = 300});

const Metric kNameLookup = health_metric("name_lookup", "s", "system", "the time to find a host's address");
const Metric kUserLookup = health_metric("user_lookup", "s", "system", "the time to find a user");
const Metric kClockError = health_metric("clock_error", "s", "system", "the kernel's bound on its clock's error");

struct Lookup {
  double seconds = 0;
  Verification verification;
};

// In a child, since the C library's calls cannot be given up.
Lookup look_up(const Checkup& checkup, const std::string& database, const std::string& what,
               const std::string& key) try {
  const Seconds limit = checkup.arguments.get(kLookupTime);
  const auto start = std::chrono::steady_clock::now();
  const Ending ending = run_process({.arguments = {"getent", "--", database, key}}, limit).ending;
  const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  if (ending.succeeded()) return {seconds, Verification::passed()};
  const std::string subject = fmt::format("the {} \"{}\"", what, printable(key));
  return {seconds, ending.stopped ? checkup.soft("slow_lookup", fmt::format("{} was not found within {}", subject,
                                                                            format_quantity(limit.count(), "s")))
                                  : checkup.soft("failed_lookup", subject + " is unknown")};
} catch (const std::system_error& error) {
  return {0, checkup.unknown(error.what())};
}

// A time daemon need not tell the kernel, so this decides nothing. The `clock` benchmark measures the skew itself.
void check_clock(Checkup& checkup) {
  timex clock{};
  if (checkup.files.at("/") != "/") {
    checkup.skip(kClockError, "a recorded tree has no clock");
    return;
  }
  if (adjtimex(&clock) < 0) {
    checkup.skip(kClockError, "the kernel does not say");
    return;
  }
  checkup.add(kClockError, "", 1e-6 * static_cast<double>(clock.maxerror),
              (clock.status & STA_UNSYNC) != 0
                  ? Verification::remark("unsynchronised_clock", "no time daemon keeps the kernel's clock in step")
                  : Verification::passed());
}

void examine(Checkup& checkup) {
  utsname system{};
  uname(&system);
  const char* job_user = std::getenv("SLURM_JOB_UID");
  auto naming = std::async(std::launch::async, [&] {
    return look_up(checkup, "ahosts", "host", checkup.arguments.find(kHost).value_or(system.nodename));
  });
  const Lookup user = look_up(checkup, "passwd", "user",
                              checkup.arguments.find(kUser).value_or(job_user ? job_user : std::to_string(getuid())));
  const Lookup name = naming.get();
  checkup.add(kNameLookup, "", name.seconds, name.verification);
  checkup.add(kUserLookup, "", user.seconds, user.verification);
  check_clock(checkup);
}

}  // namespace

HealthSubject service_health() {
  return {.parameters = {kHost, kUser, kLookupTime},
          .metrics = {kNameLookup, kUserLookup, kClockError},
          .examine = examine};
}

}  // namespace shakedown
