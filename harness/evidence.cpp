#include "harness/evidence.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "acceptance/judge.hpp"
#include "harness/segments.hpp"
#include "harness/stability/account.hpp"
#include "platform/clock.hpp"
#include "store/host_list.hpp"

namespace shakedown {
namespace {

void add_measurements(Run& run, const StepResult& step) {
  for (const Measurement& measurement : step.measurements) run.measurements.add(measurement);
}

bool is_slow(Run run, const StepResult& step) {
  if (run.criteria.empty()) return false;
  add_measurements(run, step);
  return !slow_steps(run, judge_job(run)).empty();
}

Words failed_in(const Run& run) {
  const std::set<std::string_view> tested(run.nodes.begin(), run.nodes.end());
  Words failed;
  for (const NodeVerdict& node : judge_job(run).nodes)
    if (node.verdict == Verdict::fail && tested.contains(node.name)) failed.push_back(node.name);
  return failed;
}

// Only a fault takes a node out of the mix. Speed is judged at the end, over all its jobs.
void weigh_in_mix(const RunFiles& files, const JobResults& results, Conclusion& conclusion) {
  Run run = frame_of(files, results.job().nodes);
  run.criteria.clear();
  for (const Measurement& kept : kept_from_mix(files.plan, results)) {
    if (stands_alone(kept)) run.measurements.add(kept);
    conclusion.wrong |= kept.outcome == Outcome::wrong_answer;
  }
  if (run.measurements.size() > 0) conclusion.failed = failed_in(run);
  const StepResult& step = results.steps().front();
  std::optional<std::string> trouble = results.first_trouble();
  for (const Measurement& one : step.measurements)
    if (!trouble && one.outcome != Outcome::ok && one.outcome != Outcome::not_applicable &&
        one.outcome != Outcome::not_run)
      trouble = one.node + ": " + one.detail;
  if (!trouble) conclusion.settled = results.job().steps;
  conclusion.detail = files.plan.step(step.began.step).benchmark->name + (trouble ? ": " + *trouble : "");
  conclusion.never_ran = !step.ran;
  conclusion.seconds = static_cast<int>(step.ended.value_or(StepEnded{}).time - step.began.time);
  conclusion.void_job &= trouble && !conclusion.wrong;
  if (conclusion.blamed.empty()) conclusion.blamed = step.blamed.empty() ? conclusion.lost : step.blamed;
  if (results.job().nodes.size() == 1) conclusion.boot = results.boot();
}

}  // namespace

JobResults read_again(const RunFiles& files, const JobRecord& record, double deadline) {
  const Job& job = record.job;
  Conclusion conclusion = record.conclusion.value_or(Conclusion{});
  JobResults results(files.plan, files.journal, job);
  SegmentReader reader(files.directory, job.number, files.journal.job_name(job.number));
  while (true) {
    for (Record& one : reader.read_new(conclusion.segments)) results.add(std::move(one));
    if (reader.count() == conclusion.segments || calendar_time() > deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  if (reader.count() < conclusion.segments)
    conclusion = {.detail = files.directory.segment(job.number, reader.count() + 1).string() + " is gone or damaged"};
  results.close(conclusion);
  return results;
}

Run frame_of(const RunFiles& files, const Words& nodes) {
  const Plan& plan = files.plan;
  Run run{.nodes = nodes,
          .metrics = planned_metrics(plan),
          .criteria = plan.contract.criteria,
          .terms = plan.contract.terms};
  for (const std::string& node : nodes) {
    Facts facts = files.journal.declared(node);
    if (const std::string name = plan.site.class_of(node); !name.empty()) facts[kClassFact] = name;
    if (plan.site.switch_by_node.contains(node)) facts[kSwitchFact] = plan.site.switch_by_node.at(node);
    if (!facts.empty()) run.inventory[node] = facts;
  }
  return run;
}

void add_inventory(Run& run, const JobResults& results) {
  const Job& job = results.job();
  if (job.nodes.size() > 1 || job.scope == Scope::controller || results.inventory().empty()) return;
  Facts& facts = run.inventory[job.nodes.front()];
  std::erase_if(facts, [](const auto& fact) {
    return fact.first != kClassFact && fact.first != kSwitchFact && !fact.first.starts_with("scheduler.");
  });
  facts.insert(results.inventory().begin(), results.inventory().end());
}

Conclusion weigh_job(const RunFiles& files, JobResults& results, Conclusion conclusion) {
  const Job& job = results.job();
  if (job.tidies != 0) return {.detail = conclusion.detail, .segments = conclusion.segments};
  results.close(conclusion);
  if (job.nodes.size() == 1 && job.scope != Scope::controller && results.inventory().contains("hostname") &&
      !same_host(results.inventory().at("hostname"), job.nodes.front()))
    conclusion.hostname = results.inventory().at("hostname");
  if (job.stability) {
    weigh_in_mix(files, results, conclusion);
    return conclusion;
  }

  Run frame = frame_of(files, job.tested());
  add_inventory(frame, results);
  Run run = frame;
  for (const StepResult& step : results.steps()) {
    add_measurements(run, step);
    const Outcome outcome = step.ended.value_or(StepEnded{Outcome::not_run}).outcome;
    if (outcome != Outcome::not_run) conclusion.settled.push_back(step.began.step);
    if (step.broken) conclusion.broken.push_back(step.began.step);
    // A step stays under test whatever a retest shows, because it takes a third attempt to settle two that disagree.
    if (outcome == Outcome::ok && files.plan.step(step.began.step).can_be_retested() &&
        (job.attempt > 1 || is_slow(frame, step)))
      conclusion.retest.push_back(step.began.step);
  }
  for (int earlier = job.follows; earlier != 0; earlier = files.journal.job(earlier).job.follows) {
    const JobResults attempt =
        read_again(files, files.journal.job(earlier), calendar_time() + files.plan.site.settle_seconds());
    for (const StepResult& step : attempt.steps()) add_measurements(run, step);
  }
  conclusion.failed = failed_in(run);
  return conclusion;
}

}  // namespace shakedown
