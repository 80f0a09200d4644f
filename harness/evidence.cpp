#include "harness/evidence.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "acceptance/judge.hpp"
#include "harness/segments.hpp"
#include "harness/standings.hpp"
#include "platform/clock.hpp"
#include "store/host_list.hpp"

namespace shakedown {
namespace {

// The segments that the controller saw, and no later ones. One that has vanished is waited for until `deadline`.
JobResults read_again(const RunFiles& files, const Job& job, Conclusion conclusion, double deadline) {
  JobResults results(files.plan, files.journal, job);
  SegmentReader reader(files.directory, job.number, files.journal.job_name(job.number));
  while (true) {
    for (Record& record : reader.read_new(conclusion.segments)) results.add(std::move(record));
    if (reader.count() == conclusion.segments || calendar_time() > deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  if (reader.count() < conclusion.segments)
    conclusion = {.detail = files.directory.segment(job.number, reader.count() + 1).string() + " is gone or damaged"};
  results.close(conclusion);
  return results;
}

double deadline_for(const Plan& plan) { return calendar_time() + plan.site.settle_seconds(); }

// A run without measurements.
Run frame_of(const Plan& plan, const Words& nodes) {
  Run run{.nodes = nodes, .metrics = planned_metrics(plan), .criteria = plan.criteria};
  const std::map<std::string, std::string>& classes = plan.site.class_by_node;
  for (const std::string& node : nodes)
    if (classes.contains(node)) run.inventory[node][kClassFact] = classes.at(node);
  return run;
}

void add_measurements(Run& run, const StepResult& step) {
  for (const Measurement& measurement : step.measurements) run.measurements.add(measurement);
}

bool misses_criterion(Run run, const StepResult& step) {
  if (run.criteria.empty()) return false;
  add_measurements(run, step);
  return std::ranges::any_of(judge(run).criteria, [](const CriterionVerdict& verdict) { return verdict.missed > 0; });
}

// No repair of another node clears a wrong answer or a crash.
void add_void_job(Run& run, const JobResults& results, const Words& repaired) {
  for (const StepResult& step : results.steps())
    for (const Measurement& measurement : step.measurements)
      if ((measurement.outcome == Outcome::wrong_answer || measurement.outcome == Outcome::node_failure) &&
          std::ranges::find(repaired, measurement.node) == repaired.end())
        run.measurements.add(measurement);
}

// Why a step gave a node no figures, as told by its latest job.
struct Reason {
  std::string text;
  bool vanished = false;  // they were seen once and cannot be read now, so are owed whatever the journal says
};
using Reasons = std::map<std::pair<std::string, int>, Reason>;

void add_job(Run& run, const JobResults& results, const Steps& settled, Reasons& reasons) {
  const Job& job = results.job();
  if (job.nodes.size() == 1 && job.scope != Scope::controller && !results.inventory().empty())
    run.inventory[job.nodes.front()].insert(results.inventory().begin(), results.inventory().end());
  for (const StepResult& step : results.steps()) {
    add_measurements(run, step);
    const StepEnded ended = step.ended.value_or(StepEnded{});
    if (ended.outcome != Outcome::not_run) continue;
    const bool vanished = std::ranges::count(settled, step.began.step) > 0;
    for (const std::string& node : job.tested())
      if (Reason& reason = reasons[{node, step.began.step}]; !reason.vanished) reason = {ended.detail, vanished};
  }
}

void add_unmeasured(Run& run, const RunFiles& files, const Standing& standing, const Reasons& reasons) {
  for (int number = 1; number <= std::ssize(files.plan.steps); ++number) {
    const Standing::Progress progress = standing.steps[number];
    const auto given = reasons.find({standing.node, number});
    const bool vanished = given != reasons.end() && given->second.vanished;
    if (progress == Standing::Progress::not_planned || (progress == Standing::Progress::settled && !vanished)) continue;
    const Step& step = files.plan.step(number);
    std::string reason = given == reasons.end() ? standing.unfit_for(step.scope) : given->second.text;
    if (reason.empty())
      reason = files.journal.cancelled() ? "the run was cancelled" : "no healthy node was left to run it with";
    for (const Measurement& owed : still_owed(step, {}, {Outcome::not_run, reason}, {&standing.node, 1}, 1))
      run.measurements.add(owed);
  }
}

}  // namespace

Conclusion weigh_job(const RunFiles& files, JobResults& results, Conclusion conclusion) {
  const Job& job = results.job();
  results.close(conclusion);
  if (job.nodes.size() == 1 && job.scope != Scope::controller && results.inventory().contains("hostname") &&
      !same_host(results.inventory().at("hostname"), job.nodes.front()))
    conclusion.hostname = results.inventory().at("hostname");

  const Run frame = frame_of(files.plan, job.tested());
  Run run = frame;
  for (const StepResult& step : results.steps()) {
    add_measurements(run, step);
    const Outcome outcome = step.ended.value_or(StepEnded{Outcome::not_run}).outcome;
    if (outcome != Outcome::not_run) conclusion.settled.push_back(step.began.step);
    if (step.broken) conclusion.broken.push_back(step.began.step);
    // A step stays under test whatever a retest shows, because it takes a third attempt to settle two that disagree.
    if (outcome == Outcome::ok && (job.attempt > 1 || misses_criterion(frame, step)))
      conclusion.retest.push_back(step.began.step);
  }
  for (int earlier = job.follows; earlier != 0; earlier = files.journal.job(earlier).job.follows) {
    const JobRecord& record = files.journal.job(earlier);
    const JobResults attempt =
        read_again(files, record.job, record.conclusion.value_or(Conclusion{}), deadline_for(files.plan));
    for (const StepResult& step : attempt.steps()) add_measurements(run, step);
  }
  const std::set<std::string_view> tested(frame.nodes.begin(), frame.nodes.end());
  for (const NodeVerdict& node : judge(run).nodes)
    if (node.verdict == Verdict::fail && tested.contains(node.name)) conclusion.failed.push_back(node.name);
  return conclusion;
}

Run collect_run(const RunFiles& files) {
  const Journal& journal = files.journal;
  Run run = frame_of(files.plan, journal.nodes());
  run.name = journal.plan_name();
  run.command = journal.command();
  run.version = SHAKEDOWN_VERSION;
  run.plan = plan_to_toml(files.plan);
  run.needs_criteria = files.plan.needs_criteria;
  run.events = journal.events();
  run.started = run.events.front().time;
  run.finished = calendar_time();

  Reasons reasons;
  const double deadline = deadline_for(files.plan);
  for (const JobRecord& record : journal.jobs()) {
    if (!record.conclusion || (!record.repaired.empty() && record.job.nodes.size() == 1)) continue;
    const JobResults results = read_again(files, record.job, *record.conclusion, deadline);
    record.repaired.empty() ? add_job(run, results, record.conclusion->settled, reasons)
                            : add_void_job(run, results, record.repaired);
  }

  for (const Standing& standing : standings(files.plan, journal)) add_unmeasured(run, files, standing, reasons);
  return run;
}

}  // namespace shakedown
