#include "harness/controller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <unordered_map>
#include <utility>

#include "harness/live_job.hpp"
#include "harness/next_jobs.hpp"
#include "harness/run_table.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/second_look.hpp"
#include "harness/stability/watch.hpp"
#include "harness/step_display.hpp"
#include "platform/clock.hpp"
#include "platform/interrupt.hpp"
#include "store/host_list.hpp"

namespace shakedown {
namespace {

constexpr std::chrono::milliseconds kTick(50);
constexpr int kMostBackOff = 16;
// A long round of submissions must not keep the controller from its other work.
constexpr double kLongestRoundSeconds = 20;
// Each costs the controller four descriptors.
constexpr std::size_t kMostChildren = 200;

using Listing = std::unordered_map<std::string, std::vector<ListedJob>>;

Listing by_name(std::vector<ListedJob> jobs) {
  Listing listing;
  for (ListedJob& job : jobs) listing[job.name].push_back(std::move(job));
  return listing;
}

class Controller {
 public:
  Controller(const RunFiles& files, Scheduler& scheduler, Lease& lease)
      : files_(files),
        site_(files.plan.site),
        journal_(files.journal),
        scheduler_(scheduler),
        lease_(lease),
        fleet_(scheduler) {}

  bool control() {
    fleet_.as_of(calendar_time());
    for (const JobRecord& record : journal_.jobs())
      if (!record.conclusion) watch(record.job).adopt();
    while (true) {
      if (interrupted() && scheduler_.kind() != Scheduler::Kind::children) return false;
      if (!journal_.cancelled() && told_to_stop()) {
        progress_.line("Cancelling: stopping the jobs, then writing the report");
        journal_.cancel();
        due_.clear();
        undecided_ = true;
      }
      stay_alive();
      if (!live_.empty()) attend_to_all();
      stability_.observe(calendar_time() - answered_ > site_.settle_seconds() ? outage_ : "");
      if (outage_.empty()) submit_round();
      if (done()) return true;
      show();
      if (!live_.empty() || all_submitted()) rest();
    }
  }

 private:
  bool one_node() const { return journal_.nodes().size() == 1; }
  void stay_alive() {
    lease_.renew();
    stability_.tick();
  }
  bool all_submitted() const { return due_.empty() && !undecided_; }
  bool done() const {
    if (!live_.empty()) return false;
    return journal_.cancelled() ? all_submitted() || !outage_.empty() : all_submitted() && !stability_.pending();
  }
  bool told_to_stop() const {
    std::error_code unreadable;
    return interrupted() || std::filesystem::exists(files_.directory.cancel_request(), unreadable);
  }

  LiveJob& watch(const Job& job) {
    Scheduler& scheduler = job.scope == Scope::controller ? *this_host_ : scheduler_;
    return live_.try_emplace(job.number, files_, scheduler, fleet_, job).first->second;
  }

  // The poll comes before any file is read, so that the last segments of a job that has ended are not missed.
  void attend_to_all() {
    const double now = calendar_time();
    std::optional<Listing> listing;
    try {
      listing = by_name(live_.begin()->second.scheduler().poll());
      if (!outage_.empty()) progress_.line("The scheduler answers again");
      outage_.clear();
      answered_ = now;
      back_off_ = 1;
      fleet_.as_of(now - site_.settle_seconds() / 3);
    } catch (const SchedulerError& error) {
      if (outage_.empty()) progress_.line(fmt::format("No answer from the scheduler; still trying: {}", error.what()));
      outage_ = error.what();
      back_off_ = std::min(2 * back_off_, kMostBackOff);
    }
    for (auto next = live_.begin(); next != live_.end();) {
      LiveJob& job = (next++)->second;
      stay_alive();
      retire(job, listing ? job.attend((*listing)[journal_.job_name(job.job().number)], now)
                          : job.attend_blind(now - answered_, outage_));
    }
    // With nothing left to wait for, what is due fails or succeeds by its own submission.
    if (live_.empty() && now - answered_ <= site_.max_wait.count()) outage_.clear();
    if (live_.empty() && !outage_.empty() && !journal_.cancelled()) journal_.cancel();
  }

  void decide() {
    const bool ended = std::exchange(undecided_, false);
    if (ended) due_ = next_jobs(files_.plan, journal_);
    if (ended && !journal_.cancelled() && second_look_.take(files_, due_)) due_ = next_jobs(files_.plan, journal_);
    if (due_.empty() && !journal_.cancelled()) due_ = stability_.next_jobs(!live_.empty(), ended);
    std::ranges::reverse(due_);
  }

  void submit_round() try {
    const double start = calendar_time();
    for (auto next = live_.begin(); next != live_.end();)
      if (LiveJob& job = (next++)->second; job.unsent()) retire(job, job.send());
    if (due_.empty()) decide();
    std::size_t most = scheduler_.kind() == Scheduler::Kind::queue ? SIZE_MAX : kMostChildren;
    if (site_.max_jobs > 0) most = site_.max_jobs;
    while (!due_.empty() && live_.size() < most && (journal_.cancelled() || !told_to_stop()) &&
           calendar_time() - start < kLongestRoundSeconds) {
      stay_alive();
      fleet_.as_of(start - site_.settle_seconds() / 3);
      journal_.submit(due_.back());
      LiveJob& job = watch(due_.back());
      due_.pop_back();
      retire(job, job.send());
    }
  } catch (const SchedulerError& error) {
    if (std::exchange(delay_, error.what()) != error.what()) progress_.line("Submitting again later: " + delay_);
  }

  void retire(LiveJob& job, const std::optional<Conclusion>& ending) {
    if (!ending) return;
    const int number = job.job().number;
    const Conclusion conclusion = weigh_job(files_, job.results(), *ending);
    journal_.conclude(number, conclusion);
    if (job.job().tidies != 0) {
      progress_.line(fmt::format("Tidying after job {}: {}", job.job().tidies, conclusion.detail));
    } else if (one_node()) {
      show_steps(progress_, files_.plan, job.results(), std::exchange(steps_shown_, 0));
    } else if (!conclusion.failed.empty()) {
      progress_.line(fmt::format("{}: failed on {}", describe_job(job.job()), fold_hosts(conclusion.failed)));
    } else if (!journal_.cancelled() && conclusion.settled.size() < job.job().steps.size()) {
      progress_.line(
          fmt::format("{}: {}", describe_job(job.job()), job.results().first_trouble().value_or(conclusion.detail)));
    }
    live_.erase(number);
    undecided_ = true;
  }

  void show() {
    if (one_node() && !live_.empty()) {
      LiveJob& job = live_.begin()->second;
      if (job.job().tidies != 0) return;
      job.follow();
      steps_shown_ = show_steps(progress_, files_.plan, job.results(), steps_shown_);
      if (job.results().steps().empty() && job.scheduler().kind() == Scheduler::Kind::queue)
        progress_.status(describe_job(job.job()) + " is in the queue");
    } else if (!one_node() && progress_.table_due()) {
      progress_.table(run_table(journal_, due_, [&](const Job& job) { return live_.at(job.number).running(); }));
    }
  }

  void rest() {
    Seconds interval = site_.poll_every * back_off_;
    if ((live_.empty() ? scheduler_ : live_.begin()->second.scheduler()).kind() != Scheduler::Kind::queue)
      interval = one_node() ? kTick : 10 * kTick;
    const auto end = std::chrono::steady_clock::now() + interval;
    while (std::chrono::steady_clock::now() < end && (journal_.cancelled() || !interrupted())) {
      std::this_thread::sleep_for(std::min<Seconds>(kTick, interval));
      stay_alive();
    }
  }

  const RunFiles& files_;
  const Site& site_;
  Journal& journal_;
  Scheduler& scheduler_;
  // For jobs on this host, which are never live beside another job.
  const std::unique_ptr<Scheduler> this_host_ = make_local(site_);
  Lease& lease_;
  Fleet fleet_;
  StabilityWatch stability_{files_, fleet_};
  SecondLook second_look_;
  Progress progress_;
  std::map<int, LiveJob> live_;  // by number
  std::vector<Job> due_;         // the next to submit is last
  bool undecided_ = true;        // a job has ended since next_jobs() was asked
  std::string outage_;           // why the last poll failed, if it did
  std::string delay_;            // why a submission was last put off
  double answered_ = calendar_time();
  int back_off_ = 1;
  std::size_t steps_shown_ = 0;
};

}  // namespace

bool control_run(const RunFiles& files, Scheduler& scheduler, Lease& lease) {
  return Controller(files, scheduler, lease).control();
}

}  // namespace shakedown
