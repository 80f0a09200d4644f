// What the operating system and its daemons take from each core. Every core reads the clock over and over, and a gap
// between two readings is time that something else had it. A parallel job waits for its most disturbed core.
#include <omp.h>

#include <algorithm>

#include "benchmarks/burnin/parameters.hpp"
#include "benchmarks/context.hpp"
#include "platform/clock.hpp"
#include "platform/threads.hpp"

namespace shakedown::burnin {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kWindows = 5;

const Metric kShareLeft{.name = "noise.share_left",
                        .better = Better::higher,
                        .subsystem = "cpu",
                        .least_gap = 0.05,
                        .help = "the share of a core's time that the operating system leaves to a job"};
const Metric kLongest{
    .name = "noise.longest", .unit = "s", .subsystem = "cpu", .help = "the longest interruption of any core"};

struct Interruptions {
  Samples shares_left;
  Seconds longest{};
};

// Well above the cost of a reading, which is a system call on some machines.
Seconds least_gap() {
  constexpr int kReadings = 100;
  Seconds quickest = Seconds::max();
  for (int trial = 0; trial < 10; ++trial) {
    const Clock::time_point start = Clock::now();
    for (int reading = 1; reading < kReadings; ++reading) static_cast<void>(Clock::now());
    quickest = std::min<Seconds>(quickest, Clock::now() - start);
  }
  return std::max(Seconds(1e-6), 10 * quickest / kReadings);
}

Interruptions listen(Seconds length) {
  const Seconds least = least_gap();
  Interruptions heard;
  Clock::time_point last = Clock::now();
  for (int window = 0; window < kWindows; ++window) {
    const Clock::time_point start = last;
    Seconds lost{};
    while (last - start < length / kWindows) {
      const Clock::time_point now = Clock::now();
      if (const Seconds gap = now - std::exchange(last, now); gap >= least) {
        lost += gap;
        heard.longest = std::max(heard.longest, gap);
      }
    }
    heard.shares_left.push_back({calendar_time(), 1 - lost / (last - start)});
  }
  return heard;
}

void run(Context& context) {
  std::vector<Interruptions> heard(context.cores().size());
#pragma omp parallel
  heard[omp_get_thread_num()] = listen(context.get(kSeconds));

  const auto record = [&](const Metric& metric, std::string part, Samples samples, Facts provenance) {
    context.record({.metric = metric.name,
                    .part = std::move(part),
                    .provenance = std::move(provenance),
                    .samples = std::move(samples),
                    .verification = Verification::passed()});
  };
  for (std::size_t index = 0; index < heard.size(); ++index)
    record(kShareLeft, part_of(context.cores()[index]), heard[index].shares_left, {});
  const auto worst = std::ranges::max_element(heard, {}, &Interruptions::longest);
  record(kLongest, "", single_sample(worst->longest.count()),
         {{"core", part_of(context.cores()[worst - heard.begin()])}});
}

}  // namespace

Benchmark noise_benchmark() {
  return {.name = "noise",
          .help = "the time that the operating system takes from each core",
          .parameters = {kSeconds, kThreads},
          .metrics = {kShareLeft, kLongest},
          .check = [](const Arguments&, const Resources& resources) { check_one_rank(resources); },
          .run = run};
}

}  // namespace shakedown::burnin
