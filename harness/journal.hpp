#pragma once

#include <climits>
#include <cmath>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/job.hpp"
#include "store/run.hpp"

namespace shakedown {

struct Period {
  double from = 0;
  double to = HUGE_VAL;  // until it ends
  std::string reason;
};

// The course of the stability phase. A new or repaired node calls for a new one.
struct StabilityLog {
  double began = 0;  // 0 until it does
  double ended = 0;  // likewise
  int first_job = 0;
  int last_job = INT_MAX;  // until another phase takes its place
  Facts left_out;          // the nodes that were unfit when it began, and why
  std::vector<Period> unwatched;
  std::map<std::string, std::vector<Period>> unavailable;  // by node

  bool going() const { return began > 0 && ended == 0; }
  bool is_unavailable(const std::string& node) const;
  // How much of the time up to `now` a controller has seen.
  double watched(double now) const;
};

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
  // Once a job has been seen beside the rest of its class.
  void revise(int job, const Words& failed, const Steps& retest);
  // What the scheduler says of these nodes.
  void declare(const Words& nodes, Facts facts);
  // Something for the run's events, which changes nothing.
  void remark(const std::string& kind, const Words& nodes, const std::string& detail);

  void begin_stability() { add("mix_began", {}); }
  void end_stability() { add("mix_ended", {}); }
  // Shows that a controller was at work until now.
  void keep_watch() { add("watching", {}); }
  // No controller was at work from `since` to now.
  void resume_watch(double since);
  void restart_stability() { add("mix_dropped", {}); }
  void mark_unavailable(const Words& nodes, const std::string& reason);
  void mark_available(const Words& nodes);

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
  // What the scheduler said of a node.
  Facts declared(const std::string& node) const;
  const StabilityLog& stability() const { return stability_; }
  const std::vector<StabilityLog>& earlier_stability() const { return earlier_stability_; }
  // The last moment at which a controller is known to have been at work.
  double last_watched() const { return last_watched_; }

 private:
  void add(const std::string& event, Facts line);
  void apply(Facts line);
  // These say whether the line is also one of the run's events.
  bool apply_to_job(Event& event, Facts& line);
  bool apply_to_run(Event& event, Facts& line);
  bool apply_to_stability(const Event& event, const Words& nodes);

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
  std::size_t lines_ = 0;
  std::vector<Facts> declarations_;
  std::map<std::string, std::size_t> declaration_of_;  // by node
  StabilityLog stability_;
  std::vector<StabilityLog> earlier_stability_;
  double last_watched_ = 0;
};

}  // namespace shakedown
