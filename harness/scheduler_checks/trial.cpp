#include "harness/scheduler_checks/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/shell.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// Slurm and LSF allow no more in one array unless the site says so.
constexpr int kMostElements = 1000;

class Trier {
 public:
  Trier(const Trial& trial, Scheduler& scheduler, const Site& site, const fs::path& parent)
      : trial_(trial), scheduler_(scheduler), site_(site), count_(std::max(1, trial.elements)) {
    std::string name = parent / "shakedown-XXXXXX";
    if (!mkdtemp(name.data())) throw_errno("cannot make a directory in " + parent.string());
    folder_ = name;
    name_ = "sd" + name.substr(name.size() - 6);
  }

  ~Trier() {
    std::error_code ignored;
    for (const auto& [id, first] : in_queue_) {
      try {
        scheduler_.cancel(id, false);
      } catch (const SchedulerError&) {
        continue;
      }
    }
    fs::remove_all(folder_, ignored);
  }
  Trier(const Trier&) = delete;
  Trier& operator=(const Trier&) = delete;

  TrialResult run() {
    TrialResult result{calendar_time()};
    // Equal shares, since PBS refuses an array of one.
    const int arrays = (count_ + kMostElements - 1) / kMostElements;
    for (int i = 0; i < arrays;) {
      try {
        submit(i * count_ / arrays, (i + 1) * count_ / arrays);
        ++i;
      } catch (const SchedulerError& error) {
        if (error.kind != SchedulerError::Kind::full || calendar_time() > result.submitted + trial_.wait.count()) throw;
        pause();
      }
    }
    const std::vector<ListedJob> left = wait_until(result.submitted + trial_.wait.count());
    result.counted = calendar_time();

    // Files and accounts may both be late.
    const double deadline = calendar_time() + site_.settle_seconds();
    const auto whole = [&](const Fate& fate) {
      return fate.left || (fate.finished && (fate.account || !trial_.wants_accounts));
    };
    while (!std::ranges::all_of(result.fates = fates(left), whole) && calendar_time() < deadline) pause();
    return result;
  }

 private:
  void submit(int first, int end) {
    const std::string output =
        trial_.writes ? shell_quote(folder_.string()) + fmt::format("/$((${{element:-1}} + {}))", first) : "/dev/null";
    const JobRequest request{
        .name = name_,
        .settings = site_.jobs,
        .walltime = trial_.walltime,
        .elements = trial_.elements > 0 ? end - first : 0,
        .memory_mebibytes = trial_.memory_mebibytes,
        .body = fmt::format("exec >>{} || exit 66\nsay() {{ echo \"$1 $(date +%s.%N)\"; }}\nsay start\n{}\nsay end\n",
                            output, trial_.work),
        .script = folder_ / fmt::format("job-{}.sh", first)};
    write_whole(request.script, scheduler_.script(request));
    const std::string id = scheduler_.submit(request);
    in_queue_[id] = first_of_[id] = first;
  }

  void pause() const {
    const auto end = std::chrono::steady_clock::now() + site_.poll_every;
    while (std::chrono::steady_clock::now() < end) {
      if (interrupted()) throw SchedulerError(SchedulerError::Kind::unanswered, "the test was interrupted");
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

  // Gives what is still in the queue: nothing, or only what is stuck, unless time is up.
  std::vector<ListedJob> wait_until(double deadline) {
    for (double lively = calendar_time();;) {
      pause();
      std::vector<ListedJob> left;
      try {
        left = scheduler_.poll();
      } catch (const SchedulerError&) {
        if (calendar_time() > deadline) throw;
        continue;
      }
      std::erase_if(left, [&](const ListedJob& job) { return !first_of_.contains(job.id); });
      if (std::ranges::count(left, ListedJob::State::stuck, &ListedJob::state) < std::ssize(left))
        lively = calendar_time();
      if (left.empty()) in_queue_.clear();
      if (left.empty() || calendar_time() > std::min(deadline, lively + site_.settle_seconds())) return left;
    }
  }

  std::vector<Fate> fates(const std::vector<ListedJob>& left) const {
    std::vector<Fate> all(count_);
    const auto fate_of = [&](const std::string& id, int element) -> Fate& {
      return all.at(std::min(count_, first_of_.at(id) + std::max(1, element)) - 1);
    };
    for (const ListedJob& job : left)
      if (job.element > 0 || trial_.elements == 0) fate_of(job.id, job.element).left = job;
    for (int i = 0; trial_.writes && i < count_; ++i) read_output(folder_ / std::to_string(i + 1), all[i]);
    for (const auto& [id, first] : first_of_) {
      for (const Account& account : trial_.wants_accounts ? accounts(id) : std::vector<Account>{}) {
        Fate& fate = fate_of(id, account.element);
        fate.account = account;
        if (trial_.writes) continue;
        ++fate.runs;
        fate.finished |= account.succeeded;
        if (account.start) fate.starts.push_back(*account.start);
      }
    }
    return all;
  }

  // Some call a job that they have not yet recorded an error.
  std::vector<Account> accounts(const std::string& id) const try {
    return scheduler_.accounts(id);
  } catch (const SchedulerError&) {
    return {};
  }

  static void read_output(const fs::path& file, Fate& fate) {
    std::ifstream stream(file);
    std::string word;
    double time = 0;
    while (stream >> word >> time) {
      fate.last_word = time;
      if (word == "start") fate.starts.push_back(time);
      fate.finished |= word == "end";
    }
    fate.runs = static_cast<int>(fate.starts.size());
  }

  const Trial& trial_;
  Scheduler& scheduler_;
  const Site& site_;
  int count_;
  fs::path folder_;
  std::string name_;
  std::map<std::string, int> first_of_;  // by id: how many elements come before that array's
  std::map<std::string, int> in_queue_;  // those of them that may need removing
};

}  // namespace

TrialResult run_trial(const Trial& trial, Scheduler& scheduler, const Site& site, const fs::path& parent) {
  return Trier(trial, scheduler, site, parent).run();
}

}  // namespace shakedown
