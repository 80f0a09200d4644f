// Which measurements of the stability phase are stored. Days of them would not fit.
#include "acceptance/judge.hpp"
#include "harness/stability/account.hpp"
#include "store/likeness.hpp"

namespace shakedown {
namespace {

// It sets a fault apart from the figure's other attempts, which would outvote it.
constexpr const char* kJobParameter = "job";

// Whether the course of any series is at fault. Its level is judged later, with the other jobs'.
bool any_series_fails(const Plan& plan, const std::vector<Metric>& metrics, const StepResult& step) {
  Run run{.metrics = metrics, .terms = plan.contract.terms};
  for (const Measurement& one : step.measurements)
    if (const Metric* metric = find_metric(metrics, one.metric);
        metric && metric->kind == MetricKind::series && one.outcome == Outcome::ok)
      run.measurements.add(one);
  run.nodes = run.measurements.node.labels();
  return run.measurements.size() > 0 && judge_job(run).verdict == Verdict::fail;
}

bool is_fault(const Measurement& one) {
  return one.outcome == Outcome::wrong_answer || (one.outcome == Outcome::error && one.provenance.contains(kCause));
}

}  // namespace

std::vector<Measurement> kept_from_mix(const Plan& plan, const JobResults& results) {
  const StepResult& step = results.steps().front();
  const Step& planned = plan.step(step.began.step);
  const std::vector<Metric> metrics = declared_metrics(*planned.benchmark, planned.arguments);
  const bool comparable = step.ended && step.ended->outcome == Outcome::ok && results.job().scope != Scope::group;
  const bool series_fail = any_series_fails(plan, metrics, step);
  std::vector<Measurement> kept;
  for (Measurement one : step.measurements) {
    if (one.parameters.contains(kUnfinished)) continue;
    const Metric* metric = find_metric(metrics, one.metric);
    if (is_fault(one) || (series_fail && metric && metric->kind == MetricKind::series))
      one.parameters[kJobParameter] = std::to_string(results.job().number);
    else if (one.outcome == Outcome::ok && comparable && !one.part.starts_with("core"))
      one.samples = {{step.began.time, one.value}};
    else if (one.outcome != Outcome::not_run || !comparable)
      continue;
    one.provenance[kPhaseFact] = kStabilityPhase;
    kept.push_back(std::move(one));
  }
  return kept;
}

bool stands_alone(const Measurement& kept) { return kept.parameters.contains(kJobParameter); }

}  // namespace shakedown
