// The skew between the nodes' clocks, which breaks make, credentials and the order of logs.
#include "benchmarks/health/clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "platform/clock.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr int kRounds = 10;

const DurationParameter kMaxSkew(
    {.name = "max-skew", .help = "from the middle clock", .default_value = "1", .min = 1e-6, .max = 86400});

const Metric kSkew{.name = "clock.skew",
                   .unit = "s",
                   .subsystem = "system",
                   .least_gap = 1,
                   .help = "how far the node's clock is from the middle one of the job"};

// No rank leaves a barrier before all have entered it, so some instant lies within every rank's stay. The round with
// the shortest stays is the best.
ClockReading read_together(const Communicator& ranks) {
  ClockReading best;
  double least_doubt = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    const double entered = calendar_time();
    ranks.barrier();
    const double half = std::abs(calendar_time() - entered) / 2;
    if (const double doubt = ranks.max(half); doubt < least_doubt) {
      least_doubt = doubt;
      best = {entered + half, half};
    }
  }
  return best;
}

void run(Context& context) {
  if (context.resources().node_ranks == context.ranks().size()) {
    context.record({.metric = kSkew.name, .verification = {Outcome::not_applicable, "it needs two nodes"}});
    return;
  }
  const ClockReading own = read_together(context.ranks());
  context.record(skew_figure(context.ranks().all_gather(own), own, context.get(kMaxSkew)));
}

}  // namespace

Figure skew_figure(std::span<const ClockReading> all, ClockReading own, Seconds limit) {
  std::vector<ClockReading> sorted(all.begin(), all.end());
  std::ranges::sort(sorted, {}, &ClockReading::time);
  const ClockReading middle = sorted[sorted.size() / 2];
  const auto is_off = [&](ClockReading one) {
    return std::abs(one.time - middle.time) - one.doubt - middle.doubt > limit.count();
  };
  const auto in_words = [](double seconds) { return format_quantity(std::abs(seconds), "s"); };
  const double skew = own.time - middle.time;
  const double doubt = own.doubt + middle.doubt;

  Verification verification = Verification::passed();
  if (2 * std::ranges::count_if(all, is_off) >= std::ssize(all))
    verification =
        Verification::fault("clock_skew",
                            fmt::format("the clocks are up to {} apart, and too few agree to tell which are wrong",
                                        in_words(sorted.back().time - sorted.front().time)),
                            Outcome::not_run);
  else if (is_off(own))
    verification = Verification::fault("clock_skew",
                                       fmt::format("the clock is {} {} the others, and {} is allowed", in_words(skew),
                                                   skew > 0 ? "ahead of" : "behind", in_words(limit.count())));
  else if (std::abs(skew) + doubt > limit.count())
    verification =
        Verification::unknown(fmt::format("the skew of {} is known only to {}", in_words(skew), in_words(doubt)));
  return {.metric = kSkew.name,
          .provenance = {{"doubt", in_words(doubt)}},
          .samples = single_sample(std::abs(skew)),
          .verification = verification,
          .peers = std::vector<std::string>()};
}

Benchmark clock_benchmark() {
  return {.name = "clock",
          .help = "how far each node's clock is from the others'",
          .parameters = {kMaxSkew},
          .metrics = {kSkew},
          .scope = Scope::all_nodes,
          .single_threaded = true,
          .run = run};
}

}  // namespace shakedown
