#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

// What a scheduler needs to know of a job.
struct JobRequest {
  std::string node;
  std::vector<std::string> agent;  // the command to run there
  std::chrono::duration<double> walltime{};
  std::filesystem::path script;
  std::filesystem::path log;
};

// Starts jobs and says whether they are alive. Results never pass through it. It knows jobs by ids of its own.
class Scheduler {
 public:
  Scheduler() = default;
  virtual ~Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // The nodes of a run, from the host list that the user gave, if any. Throws InputError for those it cannot reach.
  virtual std::vector<std::string> select_nodes(const std::optional<std::string>& host_list) const = 0;
  // The text that must be in request.script before submit().
  virtual std::string script(const JobRequest& request) const = 0;
  virtual std::string submit(const JobRequest& request) = 0;
  // One question about all jobs: those known to have ended since the last, each with how ("exited with status 0").
  virtual std::map<std::string, std::string> poll() = 0;
  // Asks a job to stop. poll() tells when it has.
  virtual void cancel(const std::string& id) = 0;
};

// Without a name: `local`, unless this looks like the login node of a cluster. Throws InputError.
std::unique_ptr<Scheduler> choose_scheduler(const std::optional<std::string>& name);

}  // namespace shakedown
