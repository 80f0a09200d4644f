#include "harness/stability/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/progress.hpp"
#include "harness/stability/mix.hpp"
#include "platform/clock.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// When a controller dies, at most this much time that it did see is taken for unwatched.
constexpr double kMarkEverySeconds = 60;
constexpr double kLongestPauseSeconds = 60;
constexpr double kLookEverySeconds = 1;

}  // namespace

StabilityWatch::StabilityWatch(const RunFiles& files, Fleet& fleet) : files_(files), fleet_(fleet) {
  if (files.journal.stability().going()) files.journal.resume_watch(files.journal.last_watched());
}

void StabilityWatch::tick() {
  const double now = calendar_time();
  const double longest = std::clamp(files_.plan.stability.duration.count() / 10, 1.0, kLongestPauseSeconds);
  if (const double since = std::exchange(ticked_, now);
      files_.journal.stability().going() && since > 0 && now - since > longest)
    files_.journal.resume_watch(std::max(since, files_.journal.stability().began));
}

bool StabilityWatch::pending() const {
  return files_.plan.stability.duration > Seconds{} && files_.journal.stability().ended == 0 && !nobody_fit_;
}

void StabilityWatch::observe(const std::string& outage) {
  Journal& journal = files_.journal;
  const double now = calendar_time();
  if (!journal.stability().going() || now - observed_ < kLookEverySeconds) return;
  observed_ = now;
  if (now - journal.last_watched() > kMarkEverySeconds) journal.keep_watch();
  if (outage.empty()) fleet_.as_of(now - files_.plan.site.settle_seconds() / 3);

  std::map<std::string, Words> changed;  // by reason
  for (const Standing& standing : standings(files_.plan, journal)) {
    if (standing.node == kSchedulerNode) continue;
    std::string reason = standing.unfit_for_stability();
    if (!fleet_.unusable({standing.node}).empty())
      reason = "the node is " + fleet_.states().at(standing.node).describe();
    if (!outage.empty()) reason = "the scheduler did not answer: " + outage;
    if (reason.empty() == journal.stability().is_unavailable(standing.node)) changed[reason].push_back(standing.node);
  }
  for (const auto& [reason, nodes] : changed)
    reason.empty() ? journal.mark_available(nodes) : journal.mark_unavailable(nodes, reason);
}

std::vector<Job> StabilityWatch::next_jobs(bool any_live, bool any_ended) {
  tick();
  Journal& journal = files_.journal;
  const Plan& plan = files_.plan;
  const double now = calendar_time();
  if (!pending() || (any_live && !journal.stability().going())) return {};
  if (!any_ended && now - decided_ < kLookEverySeconds) return {};
  decided_ = now;
  const std::vector<Standing> all = standings(plan, journal);
  const bool any_fit = std::ranges::any_of(all, [](const Standing& one) { return one.unfit_for_stability().empty(); });
  if (!journal.stability().going()) {
    nobody_fit_ = !any_fit;
    if (nobody_fit_) return {};
    Progress().line("Stability phase, for " + format_quantity(plan.stability.duration.count(), "s"));
    journal.begin_stability();
    std::map<std::string, Words> left_out;  // by reason
    for (const Standing& standing : all)
      if (!standing.unfit_for_stability().empty() && standing.node != kSchedulerNode)
        left_out[standing.unfit_for_stability()].push_back(standing.node);
    for (const auto& [reason, nodes] : left_out) journal.remark("mix_without", nodes, reason);
    observe("");
  }
  if (any_fit && journal.stability().watched(now) < plan.stability.duration.count())
    return next_in_mix(
        plan, journal, all, [&](const std::string& node) { return fleet_.unusable({node}).empty(); }, now);
  if (!any_live) journal.end_stability();
  return {};
}

}  // namespace shakedown
