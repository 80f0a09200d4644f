#include "harness/controller.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "harness/job_results.hpp"
#include "harness/next_jobs.hpp"
#include "harness/progress.hpp"
#include "harness/segments.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/process.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

constexpr std::chrono::milliseconds kPollEvery(50);
// For starting a step, stopping one that hangs, and publishing.
constexpr std::chrono::seconds kSlackPerStep(30);

// "[2/5] n001: network"
std::string title_of(const Plan& plan, const Job& job, std::size_t index) {
  return fmt::format("[{}/{}] {}: {}{}", index + 1, job.steps.size(), job.node,
                     plan.step(job.steps[index]).benchmark->name,
                     job.attempt > 1 ? fmt::format(" (retest {} of {})", job.attempt - 1, plan.retests) : "");
}

// The first thing that went wrong, or the figures if they are few, or their number.
std::string summary_of(const std::vector<Measurement>& measurements, std::span<const Metric> metrics) {
  std::vector<std::string> figures;
  for (const Measurement& measurement : measurements) {
    if (measurement.outcome != Outcome::ok)
      return fmt::format("{}: {}", to_string(measurement.outcome), measurement.detail);
    const Metric* metric = find_metric(metrics, measurement.metric);
    figures.push_back(measurement.metric + " " + format_quantity(measurement.value, metric ? metric->unit : ""));
  }
  return figures.size() > 3 ? fmt::format("{} figures", figures.size()) : fmt::to_string(fmt::join(figures, ", "));
}

class Controller {
 public:
  Controller(const Plan& plan, const RunDirectory& directory, Scheduler& scheduler, Run& run)
      : plan_(plan), directory_(directory), scheduler_(scheduler), run_(run), journal_(directory.journal()) {}

  void control() {
    journal_.add({.kind = Kind::started, .detail = run_.command});
    submit_next();
    while (!live_.empty()) {
      std::this_thread::sleep_for(kPollEvery);
      if (interrupted() && !cancelled_) cancel();
      // In this order, so that the last segments of a job that has ended are not missed.
      const std::map<std::string, std::string> ended = scheduler_.poll();
      for (auto& [id, job] : live_) follow(job);
      for (const auto& [id, how] : ended) retire(live_.extract(id).mapped(), how);
      if (!ended.empty()) submit_next();
    }
    journal_.add({.kind = Kind::finished});
    run_.events = journal_.events();
    run_.started = run_.events.front().time;
    run_.finished = run_.events.back().time;
  }

 private:
  struct LiveJob {
    JobResults results;
    SegmentReader segments;
    std::size_t steps_shown = 0;
  };

  void submit_next() {
    for (const Job& job : next_jobs(plan_, run_.nodes, journal_.entries())) {
      LiveJob live{JobResults(plan_, job), SegmentReader(directory_, job.number)};
      if (cancelled_) {
        retire(live, "was not started");
        continue;
      }
      journal_.add({.kind = Kind::submitted, .job = job, .detail = fmt::format("attempt {}", job.attempt)});
      std::string id;
      try {
        const JobRequest request = job_request(plan_, directory_, job);
        std::filesystem::create_directories(directory_.job(job.number));
        write_whole(request.script, scheduler_.script(request));
        id = scheduler_.submit(request);
      } catch (const std::runtime_error& error) {
        retire(live, fmt::format("was not started ({})", error.what()));
        continue;
      }
      journal_.add({.kind = Kind::accepted, .job = job, .detail = "id " + id});
      live_.emplace(id, std::move(live));
    }
  }

  void cancel() {
    cancelled_ = true;
    progress_.line("Interrupted: stopping the benchmarks, then writing the report");
    journal_.add({.kind = Kind::interrupted});
    for (const auto& [id, job] : live_) scheduler_.cancel(id);
  }

  void follow(LiveJob& job) {
    for (Record& record : job.segments.read_new()) job.results.add(std::move(record));
    show(job);
  }

  void show(LiveJob& job) {
    for (; job.steps_shown < job.results.steps().size(); ++job.steps_shown) {
      const StepResult& step = job.results.steps()[job.steps_shown];
      const std::string title = title_of(plan_, job.results.job(), job.steps_shown);
      if (!step.ended) {
        progress_.status(title);
        return;
      }
      progress_.line(fmt::format("{} ({:.1f} s): {}", title, step.ended->time - step.began.time,
                                 summary_of(step.measurements, run_.metrics)));
    }
  }

  void retire(LiveJob job, std::string how) {
    const Job& identity = job.results.job();
    if (!job.segments.problem().empty()) how += ", and " + job.segments.problem();
    if (cancelled_) {
      job.results.close(Outcome::not_run, "the job was interrupted");
    } else {
      job.results.close(Outcome::error, "the job's agent " + how);
    }
    show(job);
    if (!job.results.inventory().empty()) run_.inventory.try_emplace(identity.node, job.results.inventory());
    for (const StepResult& step : job.results.steps())
      for (const Measurement& measurement : step.measurements) run_.measurements.add(measurement);
    journal_.add({.kind = Kind::ended, .job = identity, .retest = job.results.steps_to_retest(), .detail = how});
  }

  const Plan& plan_;
  const RunDirectory& directory_;
  Scheduler& scheduler_;
  Run& run_;
  Journal journal_;
  Progress progress_;
  std::map<std::string, LiveJob> live_;  // by the scheduler's id
  bool cancelled_ = false;
};

}  // namespace

JobRequest job_request(const Plan& plan, const RunDirectory& directory, const Job& job) {
  const RunDirectory absolute(std::filesystem::absolute(directory.path()));
  JobRequest request{
      .node = job.node,
      .agent = {this_program(), "agent", absolute.path(), "--job", std::to_string(job.number), "--attempt",
                std::to_string(job.attempt), "--steps", fmt::to_string(fmt::join(job.steps, ","))},
      .script = absolute.script(job.number),
      .log = absolute.log(job.number)};
  for (const int number : job.steps) request.walltime += plan.step(number).timeout + kSlackPerStep;
  return request;
}

void control_run(const Plan& plan, const RunDirectory& directory, Scheduler& scheduler, Run& run) {
  Controller(plan, directory, scheduler, run).control();
}

}  // namespace shakedown
