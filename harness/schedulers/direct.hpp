#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "harness/scheduler.hpp"
#include "platform/process.hpp"

namespace shakedown {

// Where there is no queue: each job is a child process of the controller, and has its process id for an id.
class DirectScheduler : public Scheduler {
 public:
  Kind kind() const override { return Kind::children; }
  std::string script(const JobRequest& request) override { return "#!/bin/bash\n" + request.body; }
  std::string submit(const JobRequest& request) override;
  std::vector<ListedJob> poll() override;
  void cancel(const std::string& id, bool force) override;
  std::vector<Account> accounts(const std::string& id) override;

 private:
  // The command that runs the job's script on its first node, and lasts as long.
  virtual Words command(const JobRequest& request) const = 0;
  // For a job whose command was killed, and not by us.
  virtual Outcome blame() const { return Outcome::not_run; }

  struct Child {
    std::string id;
    std::chrono::steady_clock::time_point start;
    Seconds walltime{};
    std::string complaint;
    std::unique_ptr<Process> process;
  };

  std::map<std::string, Child> children_;  // by name
  std::map<std::string, Account> ended_;   // by id
};

}  // namespace shakedown
