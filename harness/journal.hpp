#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "harness/job.hpp"
#include "store/run.hpp"

namespace shakedown {

// What the controllers of a run have done, and what that adds up to. Its file has a JSON object on each line and is
// only ever added to. Each change returns once it is on disk, and takes effect by the same code that reads it back.
class Journal {
 public:
  // Kept in memory only.
  Journal() = default;
  // Reads the file, if it is there. A last line that a crash tore is ignored. Throws InputError for any other damage.
  explicit Journal(std::filesystem::path file);

  // A copy whose changes do not reach the file.
  Journal in_memory() const;

  void start(const std::string& plan_name, const std::string& command, const Words& nodes);
  // Before the scheduler hears of the job.
  void submit(const Job& job);
  void accept(int job, const std::string& id);
  void conclude(int job, const Conclusion& conclusion);
  void cancel() { add("cancelled", {}); }
  void finish() { add("finished", {}); }
  // Whatever has been left unmeasured is wanted again.
  void reopen() { add("reopened", {}); }
  void add_nodes(const Words& nodes);
  void repair(const Words& nodes, const std::string& note);

  const std::string& plan_name() const { return plan_name_; }
  const std::string& command() const { return command_; }
  const Words& nodes() const { return nodes_; }
  const std::vector<JobRecord>& jobs() const { return jobs_; }
  const JobRecord& job(int number) const { return jobs_.at(number - 1); }
  // Within the 15 characters that older PBS allows.
  std::string job_name(int number) const { return "sd" + run_id_ + "-" + std::to_string(number); }
  // The run's name for each node that calls itself something else.
  const Facts& node_by_hostname() const { return node_by_hostname_; }
  bool cancelled() const { return cancelled_; }
  bool finished() const { return finished_; }
  const std::vector<Event>& events() const { return events_; }

 private:
  void add(const std::string& event, Facts line);
  void apply(Facts line);
  void apply_to_run(const std::string& event, Facts& line);

  std::filesystem::path file_;
  std::optional<std::size_t> torn_at_;
  std::string run_id_;
  std::string plan_name_;
  std::string command_;
  Words nodes_;
  std::vector<JobRecord> jobs_;
  Facts node_by_hostname_;
  bool cancelled_ = false;
  bool finished_ = false;
  std::vector<Event> events_;
};

}  // namespace shakedown
