#include "harness/duration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "platform/input_error.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr int kLeastJobsInPhase = 30;

void set_seconds(Step& step, Seconds seconds, Seconds margin) {
  step.set(kSeconds.name, format_number(seconds.count()));
  step.timeout = seconds + margin;
}

// The shortest limit of the queues that it may run in; zero if they have none.
Seconds limit_for(const Step& step, const Site& site) {
  if (!step.node_class.empty()) return site.jobs_of(step.node_class).max_walltime;
  Seconds limit = site.jobs.max_walltime;
  for (const NodeClass& node_class : site.classes)
    if (const Seconds own = node_class.jobs.max_walltime; own > Seconds{} && (limit == Seconds{} || own < limit))
      limit = own;
  return limit;
}

void shorten_for_mix(Step& step, Seconds phase, Seconds limit) {
  const Seconds seconds = step.arguments.find(kSeconds).value_or(Seconds{});
  Seconds longest = std::max(phase / kLeastJobsInPhase, Seconds(1));
  if (limit > Seconds{}) longest = std::min(longest, limit / 4);
  if (seconds <= longest) return;
  // Starting takes as long as ever.
  const Seconds margin = step.timeout - seconds;
  const Seconds start = std::min<Seconds>(margin, std::chrono::minutes(10));
  set_seconds(step, longest, start + (margin - start) * (longest / seconds));
}

}  // namespace

void set_duration(Plan& plan, Seconds duration) {
  if (plan.stability.duration > Seconds{}) {
    plan.stability.duration = duration;
    if (duration == Seconds{}) std::erase_if(plan.steps, [](const Step& step) { return step.stability; });
    if (plan.steps.empty()) throw InputError("without its stability phase, the plan measures nothing");
    return;
  }
  // A node runs the steps of its own class, and those of all classes.
  std::map<std::string, Seconds> planned;
  for (const Step& step : plan.steps)
    if (step.benchmark->divisible) planned[step.node_class] += step.arguments.get(kSeconds);
  if (planned.empty()) throw InputError("the plan has neither a burn-in nor a stability phase");
  Seconds longest{};
  for (const auto& [name, seconds] : planned)
    if (!name.empty()) longest = std::max(longest, seconds);
  longest += planned[""];
  for (Step& step : plan.steps)
    if (const Seconds seconds = step.arguments.find(kSeconds).value_or(Seconds{}); step.benchmark->divisible)
      set_seconds(step, duration * (seconds / longest), step.timeout - seconds);
}

void fit_to_limits(Plan& plan) {
  int chain = 0;
  for (int number = 0; Step step : std::exchange(plan.steps, {})) {
    const Seconds limit = limit_for(step, plan.site);
    const int place = static_cast<int>(plan.steps.size()) + 1;
    if (step.chain == ++number) chain = place;
    if (step.chain != 0) step.chain = chain;
    if (step.stability) shorten_for_mix(step, plan.stability.duration, limit);
    double links = 1;
    if (step.benchmark->divisible && !step.stability && limit > Seconds{} && step.arguments.get(kSeconds) > limit / 4) {
      // Even a lone link has a job to itself, so that no other step eats into its time.
      if (step.chain == 0) step.chain = place;
      const Seconds seconds = step.arguments.get(kSeconds);
      const Seconds margin = std::min(step.timeout - seconds, limit / 4);
      links = std::ceil(seconds / (limit - margin));
      if (place + links > kMostSteps)
        throw InputError("{}: in jobs of {}, this takes more than {} steps", step.place,
                         format_quantity(limit.count(), "s"), kMostSteps);
      set_seconds(step, seconds / links, margin);
    }
    plan.steps.insert(plan.steps.end(), static_cast<std::size_t>(links), step);
  }
}

}  // namespace shakedown
