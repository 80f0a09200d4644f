#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/evidence.hpp"
#include "harness/fleet.hpp"
#include "harness/segments.hpp"

namespace shakedown {

// A job that is in the journal and has not been concluded: what has been seen of it, and what follows from that. The
// calls that give a Conclusion give one when the job is over, for weigh_job() to complete.
class LiveJob {
 public:
  // All that it is given must outlive it.
  LiveJob(const RunFiles& files, Scheduler& scheduler, Fleet& fleet, const Job& job);

  const Job& job() const { return results_.job(); }
  JobResults& results() { return results_; }
  Scheduler& scheduler() const { return scheduler_; }
  // Whether the scheduler is known not to have it, so that send() cannot double it.
  bool unsent() const { return unsent_; }
  bool running() const { return running_since_.has_value(); }

  // For a job that an earlier controller submitted, or was about to.
  void adopt();
  // Throws SchedulerError if the scheduler should be left alone for a while.
  std::optional<Conclusion> send();
  // Reads new segments.
  void follow();

  // After a poll at `now`, with the entries that have this job's name.
  std::optional<Conclusion> attend(std::span<const ListedJob> listed, double now);
  // After a poll that failed, as all have for `outage` seconds.
  std::optional<Conclusion> attend_blind(double outage, const std::string& problem);

 private:
  std::optional<Conclusion> attend_waiting(std::span<const ListedJob> listed, double now);
  std::optional<Conclusion> attend_running(std::span<const ListedJob> listed, double now);
  std::optional<Conclusion> attend_gone(double now);
  std::optional<Conclusion> attend_unsent(double now);
  // Whether `trouble` has lasted long enough to be believed.
  bool persists(bool trouble, double now);
  void cancel(std::span<const ListedJob> listed, bool force);
  Conclusion explain(double now);
  Conclusion explain_finished(double now);
  Conclusion conclude(const std::string& detail, const Words& lost = {});

  const JobRecord& record() const { return files_.journal.job(job().number); }
  // Tidying goes on all the same, if it can start soon.
  bool cancelled() const;
  const Site& site() const { return files_.plan.site; }

  const RunFiles& files_;
  Scheduler& scheduler_;
  Fleet& fleet_;
  JobResults results_;
  SegmentReader segments_;
  Seconds walltime_{};
  bool unsent_ = true;
  bool orphan_ = false;  // it died with an earlier controller
  std::string refusal_;  // why it was last not taken
  std::optional<double> running_since_;
  std::optional<double> trouble_since_;
  std::optional<double> gone_since_;
  std::optional<double> stopped_at_;
};

}  // namespace shakedown
