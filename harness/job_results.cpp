#include "harness/job_results.hpp"

#include <algorithm>

#include "acceptance/judge.hpp"
#include "platform/clock.hpp"

namespace shakedown {
namespace {

bool misses_criterion(const Plan& plan, const std::vector<Measurement>& measurements) {
  if (measurements.empty()) return false;
  Run run{.nodes = {measurements.front().node}, .metrics = planned_metrics(plan), .criteria = plan.criteria};
  for (const Measurement& measurement : measurements) run.measurements.add(measurement);
  return std::ranges::any_of(judge(run).criteria, [](const CriterionVerdict& verdict) { return verdict.missed > 0; });
}

}  // namespace

void JobResults::add(Record record) {
  if (auto* inventory = std::get_if<Inventory>(&record)) {
    inventory_ = std::move(inventory->facts);
  } else if (const auto* began = std::get_if<StepBegan>(&record)) {
    steps_.push_back({*began});
  } else if (auto* measurement = std::get_if<Measurement>(&record)) {
    measurement->provenance["step"] = std::to_string(steps_.at(steps_.size() - 1).began.step);
    steps_.back().measurements.push_back(std::move(*measurement));
  } else {
    end_step(std::get<StepEnded>(record));
  }
}

void JobResults::end_step(const StepEnded& ended) {
  StepResult& result = steps_.at(steps_.size() - 1);
  const Step& step = plan_->step(result.began.step);
  const int ranks = placement_of(*step.benchmark, step.arguments, Topology::here()).ranks;
  for (Measurement& owed : still_owed(step, result.measurements, ended, job_.node, ranks)) {
    owed.attempt = job_.attempt;
    result.measurements.push_back(std::move(owed));
  }
  result.ended = ended;
}

void JobResults::close(Outcome outcome, const std::string& reason) {
  const double now = calendar_time();
  if (!steps_.empty() && !steps_.back().ended) end_step({outcome, reason, now});
  while (steps_.size() < job_.steps.size()) {
    steps_.push_back({{job_.steps[steps_.size()], now}});
    end_step({Outcome::not_run, reason, now});
  }
}

std::vector<int> JobResults::steps_to_retest() const {
  std::vector<int> numbers;
  for (const StepResult& result : steps_)
    if (result.ended && result.ended->outcome == Outcome::ok &&
        (job_.attempt > 1 || misses_criterion(*plan_, result.measurements)))
      numbers.push_back(result.began.step);
  return numbers;
}

std::vector<Measurement> still_owed(const Step& step, const std::vector<Measurement>& measured, const StepEnded& ended,
                                    const std::string& node, int ranks) {
  const bool whole = ended.outcome == Outcome::ok;
  std::vector<Measurement> owed;
  // A step that does not apply to the node says so once.
  if (whole && !measured.empty() &&
      std::ranges::count(measured, Outcome::not_applicable, &Measurement::outcome) == std::ssize(measured))
    return owed;
  for (const Metric& metric : owed_metrics(*step.benchmark, step.arguments)) {
    if (whole && std::ranges::find(measured, metric.name, &Measurement::metric) != measured.end()) continue;
    owed.push_back({.node = node,
                    .metric = metric.name,
                    // Apart from every real figure, so that no other attempt can outvote it.
                    .parameters = {{"unfinished", step.benchmark->name}},
                    .provenance = {{"command", command_line(*step.benchmark, step.arguments, ranks)}},
                    .outcome = whole ? Outcome::error : ended.outcome,
                    .detail = whole ? "the benchmark ended without measuring it" : ended.detail});
  }
  return owed;
}

}  // namespace shakedown
