#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/scheduler.hpp"

namespace shakedown {

// What became of one job, or one element of an array.
struct Fate {
  std::vector<double> starts;  // by its own word or else by the accounts; more than one if it was doubled
  int runs = 0;
  double last_word = 0;  // when it last wrote
  bool finished = false;
  std::optional<ListedJob> left;  // if it was still in the queue when time was up
  std::optional<Account> account;
};

inline constexpr std::chrono::minutes kTrialWalltime(5);

struct Trial {
  int elements = 0;    // 0 for a plain job
  std::string work;    // shell lines, between its words of starting and finishing. `say WORD` stamps one with the time
  bool writes = true;  // whether it has output, which goes to a file of its own in the trial's folder
  bool wants_accounts = false;
  Seconds walltime = kTrialWalltime;
  int memory_mebibytes = 0;
  Seconds wait{};
};

struct TrialResult {
  double submitted = 0;
  double counted = 0;
  std::vector<Fate> fates;
};

// Submits small jobs that may run anywhere, waits for them, and removes them and their files, which are in a fresh
// folder under `parent`. Throws SchedulerError if they cannot be submitted, or if it cannot be told what became of
// them.
TrialResult run_trial(const Trial& trial, Scheduler& scheduler, const Site& site, const std::filesystem::path& parent);

}  // namespace shakedown
