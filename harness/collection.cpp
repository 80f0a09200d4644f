#include "harness/collection.hpp"

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include "harness/stability/account.hpp"
#include "harness/standings.hpp"
#include "platform/clock.hpp"
#include "store/results_file.hpp"

namespace shakedown {
namespace {

// Why a step gave a node no figures, as told by its latest job.
struct Reason {
  std::string text;
  bool vanished = false;  // they were seen once and cannot be read now, so are owed whatever the journal says
  bool blamed = false;    // the node has its fault for the step already
};

class Collection {
 public:
  Collection(const RunFiles& files, const Words& nodes) : files_(files), run_(frame_of(files, nodes)) {
    if (std::filesystem::exists(files.directory.baseline()))
      run_.baseline = read_results(files.directory.baseline()).baseline;
  }

  void add(const JobRecord& record, const Conclusion& conclusion) {
    const Job& job = record.job;
    if (job.tidies != 0 || (!record.repaired.empty() && job.nodes.size() == 1)) return;
    const JobResults results = read_again(files_, record, deadline_);
    if (job.stability && (!record.repaired.empty() || job.number < first_of_mix())) {
      for (const Measurement& kept : kept_from_mix(files_.plan, results))
        if (stands_alone(kept) && std::ranges::count(record.repaired, kept.node) == 0) run_.measurements.add(kept);
      return;
    }
    if (!record.repaired.empty()) {
      add_void_job(results, record.repaired);
      return;
    }
    add_inventory(run_, results);
    if (job.stability) {
      add_from_mix(results, conclusion);
      return;
    }
    for (const StepResult& step : results.steps()) {
      add_step(step);
      const StepEnded ended = step.ended.value_or(StepEnded{});
      if (ended.outcome != Outcome::not_run) continue;
      const bool vanished = std::ranges::count(conclusion.settled, step.began.step) > 0;
      for (const std::string& node : job.tested())
        if (Reason& reason = reasons_[{node, step.began.step}]; !reason.vanished)
          reason = {ended.detail, vanished, std::ranges::count(step.blamed, node) > 0};
    }
  }

  Run finish() && {
    chains_.close(chained_);
    for (Measurement& series : chained_) run_.measurements.add(std::exchange(series, {}));
    return std::move(run_);
  }

  void add_all_unmeasured() {
    for (const Standing& standing : standings(files_.plan, files_.journal)) add_unmeasured(standing);
    for (const Shortfall& one : short_of_stability(files_.plan, files_.journal))
      add_owed(files_.plan.step(one.step), one.node, one.reason, one.outcome);
  }

 private:
  int first_of_mix() const {
    return files_.journal.stability().began > 0 ? files_.journal.stability().first_job : INT_MAX;
  }

  // No repair of another node clears a wrong answer or a crash.
  void add_void_job(const JobResults& results, const Words& repaired) {
    for (const StepResult& step : results.steps())
      for (const Measurement& measurement : step.measurements)
        if ((measurement.outcome == Outcome::wrong_answer || measurement.outcome == Outcome::node_failure) &&
            std::ranges::count(repaired, measurement.node) == 0)
          run_.measurements.add(measurement);
  }

  void add_from_mix(const JobResults& results, const Conclusion& conclusion) {
    for (const Measurement& measurement : kept_from_mix(files_.plan, results)) run_.measurements.add(measurement);
    // The journal says that a node failed in it, and the evidence can no longer be read.
    if (results.steps().front().measurements.empty())
      for (const std::string& node : conclusion.failed)
        add_owed(files_.plan.step(results.job().steps.front()), node, results.first_trouble().value_or(""));
  }

  void add_step(const StepResult& step) {
    const int chain = files_.plan.step(step.began.step).chain;
    for (const Measurement& measurement : step.measurements) {
      const Metric* metric = chain == 0 ? nullptr : find_metric(run_.metrics, measurement.metric);
      if (!metric || metric->kind != MetricKind::series) {
        run_.measurements.add(measurement);
        continue;
      }
      Measurement link = measurement;
      link.provenance["step"] = std::to_string(chain);
      chains_.add(chained_, std::move(link), metric);
    }
  }

  void add_owed(const Step& step, const std::string& node, const std::string& reason,
                Outcome outcome = Outcome::not_run) {
    for (const Measurement& owed : still_owed(step, {}, {outcome, reason}, {&node, 1}, 1)) run_.measurements.add(owed);
  }

  void add_unmeasured(const Standing& standing) {
    for (int number = 1; number <= std::ssize(files_.plan.steps); ++number) {
      const Standing::Progress progress = standing.steps[number];
      const auto given = reasons_.find({standing.node, number});
      const bool vanished = given != reasons_.end() && given->second.vanished;
      if (progress == Standing::Progress::not_planned || (progress == Standing::Progress::settled && !vanished))
        continue;
      if (given != reasons_.end() && given->second.blamed) continue;
      const Step& step = files_.plan.step(number);
      std::string reason = given == reasons_.end() ? standing.unfit_for(step.scope) : given->second.text;
      if (reason.empty() && standing.has_failed()) reason = standing.unfit_for_stability();
      if (reason.empty())
        reason = files_.journal.cancelled() ? "the run was cancelled" : "no healthy node was left to run it with";
      add_owed(step, standing.node, reason);
    }
  }

  const RunFiles& files_;
  const double deadline_ = calendar_time() + files_.plan.site.settle_seconds();
  Run run_;
  std::map<std::pair<std::string, int>, Reason> reasons_;  // by node and step
  SeriesJoiner chains_;
  std::vector<Measurement> chained_;
};

}  // namespace

Run collect_so_far(const RunFiles& files, const Words& nodes) {
  const std::set<std::string_view> wanted(nodes.begin(), nodes.end());
  Collection collection(files, nodes);
  for (const JobRecord& record : files.journal.jobs())
    if (record.conclusion && !record.job.stability && wanted.contains(record.job.nodes.front()))
      collection.add(record, *record.conclusion);
  return std::move(collection).finish();
}

Run collect_run(const RunFiles& files) {
  const Journal& journal = files.journal;
  Collection collection(files, journal.nodes());
  for (const JobRecord& record : journal.jobs())
    if (record.conclusion) collection.add(record, *record.conclusion);
  collection.add_all_unmeasured();
  Run run = std::move(collection).finish();
  run.name = journal.plan_name();
  run.command = journal.command();
  run.version = SHAKEDOWN_VERSION;
  run.plan = plan_to_toml(files.plan);
  run.needs_criteria = files.plan.needs_criteria;
  run.events = journal.events();
  std::ranges::move(stability_events(journal), std::back_inserter(run.events));
  run.started = run.events.front().time;
  run.finished = calendar_time();
  return run;
}

}  // namespace shakedown
