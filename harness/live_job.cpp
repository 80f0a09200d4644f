#include "harness/live_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/job_request.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// For a job that has been told to stop to publish what it has.
constexpr double kStoppingSeconds = 30;
// Time spent suspended counts here, so a scheduler is given ample room to enforce the walltime itself.
constexpr double kMostOverrun = 3;

const std::string kCancelled = "the run was cancelled";

std::optional<Account> last_account(Scheduler& scheduler, const std::string& id) try {
  const std::vector<Account> accounts = id.empty() ? std::vector<Account>{} : scheduler.accounts(id);
  return accounts.empty() ? std::nullopt : std::optional(accounts.back());
} catch (const SchedulerError&) {
  return std::nullopt;
}

std::string reason_of(Scheduler& scheduler, const ListedJob& job) try {
  return scheduler.reason(job);
} catch (const SchedulerError&) {
  return job.reason;
}

}  // namespace

LiveJob::LiveJob(const RunFiles& files, Scheduler& scheduler, Fleet& fleet, const Job& job)
    : files_(files),
      scheduler_(scheduler),
      fleet_(fleet),
      results_(files.plan, files.journal, job),
      segments_(files.directory, job.number, files.journal.job_name(job.number)) {}

bool LiveJob::cancelled() const {
  return files_.journal.cancelled() &&
         (job().tidies == 0 ||
          (!running() && calendar_time() - record().submitted > site().settle_seconds() + kStoppingSeconds));
}

void LiveJob::adopt() {
  const JobRequest request = job_request(files_, job(), fleet_.states());
  walltime_ = request.walltime;
  // The script is written before the scheduler hears of the job.
  unsent_ = record().id.empty() && !fs::exists(request.script);
  orphan_ = !unsent_ && scheduler_.kind() == Scheduler::Kind::children;
  if (unsent_) return;
  if (const std::string id = scheduler_.adopt(request); !id.empty()) files_.journal.accept(job().number, id);
}

std::optional<Conclusion> LiveJob::send() {
  if (const Words lost = fleet_.hopeless(job().nodes); !lost.empty())
    return conclude("the job could not start: " + fleet_.describe(lost), lost);
  const JobRequest request = job_request(files_, job(), fleet_.states());
  walltime_ = request.walltime;
  try {
    fs::create_directories(files_.directory.job(job().number));
    if (!fs::exists(request.script)) write_whole(request.script, scheduler_.script(request));
    const std::string id = scheduler_.submit(request);
    unsent_ = false;
    files_.journal.accept(job().number, id);
    return std::nullopt;
  } catch (const SchedulerError& error) {
    refusal_ = error.what();
    if (error.kind == SchedulerError::Kind::refused) return conclude("the job was refused: " + refusal_);
    unsent_ = error.kind == SchedulerError::Kind::full;
    throw;
  }
}

void LiveJob::follow() {
  for (Record& record : segments_.read_new()) results_.add(std::move(record));
}

std::optional<Conclusion> LiveJob::attend(std::span<const ListedJob> listed, double now) {
  if (listed.empty()) return attend_gone(now);
  gone_since_.reset();
  unsent_ = false;
  if (record().id.empty()) files_.journal.accept(job().number, listed.front().id);
  const bool runs = std::ranges::count(listed, ListedJob::State::running, &ListedJob::state) > 0;
  if (runs != running()) {
    running_since_ = runs ? std::optional(now) : std::nullopt;
    trouble_since_.reset();
  }
  return runs ? attend_running(listed, now) : attend_waiting(listed, now);
}

std::optional<Conclusion> LiveJob::attend_blind(double outage, const std::string& problem) {
  follow();
  if (results_.complete()) return explain(calendar_time());
  if (cancelled() && outage > site().settle_seconds())
    return conclude(kCancelled + ", but the scheduler could not be told: " + problem);
  if (outage > site().max_wait.count()) return conclude("the scheduler stopped answering: " + problem);
  return std::nullopt;
}

std::optional<Conclusion> LiveJob::attend_waiting(std::span<const ListedJob> listed, double now) {
  const Words lost = fleet_.unusable(job().nodes);
  const ListedJob& first = listed.front();
  std::string detail;
  if (persists(!lost.empty() || first.state == ListedJob::State::stuck, now))
    detail = "the job could not start: " + (lost.empty() ? reason_of(scheduler_, first) : fleet_.describe(lost));
  else if (now - record().submitted > site().max_wait.count())
    detail = fmt::format("the job had not started after {}: {}", format_quantity(site().max_wait.count(), "s"),
                         reason_of(scheduler_, first));
  if (cancelled()) detail = kCancelled;
  if (detail.empty()) return std::nullopt;
  cancel(listed, false);
  return conclude(detail, lost);
}

// Some schedulers call a job running for ever when its node has died.
std::optional<Conclusion> LiveJob::attend_running(std::span<const ListedJob> listed, double now) {
  const bool dead = persists(!fleet_.down(job().nodes).empty(), now);
  const bool overdue = now - running_since_.value_or(now) >
                       kMostOverrun * walltime_.count() + site().settle_seconds() + kStoppingSeconds;
  if (dead || (stopped_at_ && now - *stopped_at_ > kStoppingSeconds + site().settle_seconds())) {
    cancel(listed, true);
    follow();
    return explain(now);
  }
  if (!stopped_at_ && (overdue || cancelled())) {
    stopped_at_ = now;
    cancel(listed, false);
  }
  return std::nullopt;
}

std::optional<Conclusion> LiveJob::attend_gone(double now) {
  if (unsent_) return attend_unsent(now);
  follow();
  if (results_.complete()) return explain(now);
  // Its last files may be late, and a job whose submission timed out may yet appear.
  if (!gone_since_) gone_since_ = now;
  if (now - *gone_since_ < site().settle_seconds()) return std::nullopt;
  if (!record().id.empty() || orphan_ || fs::exists(files_.directory.claim(job().number))) return explain(now);
  unsent_ = true;
  gone_since_.reset();
  return attend_unsent(now);
}

std::optional<Conclusion> LiveJob::attend_unsent(double now) {
  if (cancelled()) return conclude(kCancelled);
  if (refusal_.empty() || now - record().submitted <= site().max_wait.count()) return std::nullopt;
  return conclude("the job was never taken: " + refusal_);
}

bool LiveJob::persists(bool trouble, double now) {
  trouble_since_ = trouble ? std::optional(trouble_since_.value_or(now)) : std::nullopt;
  return trouble && now - trouble_since_.value_or(now) >= site().settle_seconds();
}

// Failure is no obstacle: a job that has been concluded finds its claim taken.
void LiveJob::cancel(std::span<const ListedJob> listed, bool force) {
  for (const ListedJob& entry : listed) {
    try {
      scheduler_.cancel(entry.id, force);
    } catch (const SchedulerError& error) {
      refusal_ = error.what();
    }
  }
}

// A node is blamed only if it died under a step.
Conclusion LiveJob::explain(double now) {
  const std::size_t uncut = results_.uncut();
  if (uncut == job().steps.size()) return explain_finished(now);
  if (cancelled()) return conclude(kCancelled);
  if (orphan_) {
    Conclusion conclusion = conclude("the job ended with its controller");
    conclusion.redo = job().steps;
    conclusion.void_job = job().stability;
    return conclusion;
  }

  fleet_.as_of(now);
  const Words down = fleet_.down(job().nodes);
  const std::optional<Account> account = last_account(scheduler_, record().id);
  const bool began = !results_.steps().empty();
  std::string detail = began ? "the job was cut short"
                             : fmt::format("the job left no results; see {}, and whether the node mounts it",
                                           files_.directory.job(job().number).string());
  if (account) detail += fmt::format(" ({})", account->text);
  if (!down.empty()) detail += "; " + fleet_.describe(down);
  if (!segments_.problem().empty()) detail += "; " + segments_.problem();
  Conclusion conclusion = conclude(detail, began ? down : fleet_.hopeless(job().nodes));
  if (!began) return conclusion;

  const bool alone = job().nodes.size() == 1;
  const bool silent = uncut < results_.steps().size() && !results_.steps()[uncut].ended && segments_.problem().empty();
  if (!down.empty() && (silent || !alone)) {
    conclusion.outcome = Outcome::node_failure;
    conclusion.blamed = down;
    std::erase(conclusion.blamed, job().partner);
  } else if (silent && alone && account && account->blame != Outcome::not_run && !fleet_.out_of_touch()) {
    conclusion.outcome = account->blame;
    conclusion.blamed = job().nodes;
  } else if (now - results_.steps().front().began.time > 0.8 * walltime_.count()) {
    // Out of time. The rest go on in another job, but for a first step, which has had all that there is.
    conclusion.redo.assign(job().steps.begin() + std::max<std::ptrdiff_t>(1, static_cast<std::ptrdiff_t>(uncut)),
                           job().steps.end());
  } else if (scheduler_.kind() == Scheduler::Kind::remote) {
    // The agent may have outlived the connection, and would spoil the figures of any other job there.
    conclusion.lost = job().nodes;
  }
  return conclusion;
}

// An agent can outlive another node of its job, and then sees only that its steps went wrong.
Conclusion LiveJob::explain_finished(double now) {
  const auto went_wrong = [](const StepResult& step) { return step.ended && step.ended->outcome != Outcome::ok; };
  if (job().nodes.size() == 1 || std::ranges::none_of(results_.steps(), went_wrong)) return conclude("finished");
  fleet_.as_of(now);
  const Words down = fleet_.down(job().nodes);
  if (down.empty()) return conclude("finished");

  Conclusion conclusion = conclude("the job lost a node: " + fleet_.describe(down), down);
  const auto wrong_answer = [](const StepResult& step) {
    return std::ranges::count(step.measurements, Outcome::wrong_answer, &Measurement::outcome) > 0;
  };
  // A suspect answers for what goes wrong beside a partner, but not beside a dead one.
  if (job().suspect && std::ranges::none_of(results_.steps(), wrong_answer)) {
    results_ = JobResults(files_.plan, files_.journal, job());
    conclusion.segments = 0;
  }
  return conclusion;
}

Conclusion LiveJob::conclude(const std::string& detail, const Words& lost) {
  std::error_code taken;
  if (segments_.count() == 0) fs::create_directory(files_.directory.claim(job().number), taken);
  Conclusion conclusion{.detail = detail, .segments = segments_.count(), .lost = lost};
  conclusion.void_job =
      job().stability && (detail.starts_with(kCancelled) || (conclusion.segments == 0 && !lost.empty()));
  // An agent that lives to see a step end tidies after it. The next step may have begun unseen.
  if (conclusion.segments > 0 && !results_.complete() && job().tidies == 0)
    for (const int step : std::span(job().steps).subspan(results_.uncut()))
      if (files_.plan.step(step).benchmark->tidy) conclusion.untidy.push_back(step);
  // The others get another job without them.
  if (!lost.empty() && job().nodes.size() > 1) conclusion.redo = job().steps;
  return conclusion;
}

}  // namespace shakedown
