#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/site.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// What a scheduler needs to know of a job.
struct JobRequest {
  std::string name;  // no other job has it, so a job can be found even if its id was never heard
  Words nodes;       // wholly and for this job alone; none means one core, anywhere
  JobSettings settings;
  Seconds walltime{};
  int elements = 0;          // of an array, numbered from 1; 0 for a plain job
  int memory_mebibytes = 0;  // a limit, if not 0
  std::string body;          // the script after its directives. An array's element finds its number in $element
  std::filesystem::path script;
};

// A job, or an element of an array, that has not ended.
struct ListedJob {
  enum class State { waiting, stuck, running };  // stuck: it will not start unless somebody acts

  std::string id;  // that submit() gave
  std::string name;
  State state = State::waiting;
  std::string reason;
  int element = 0;
};

// What a scheduler remembers of a job or element that has ended.
struct Account {
  std::string text;  // "TIMEOUT 0:0"
  bool succeeded = false;
  Outcome blame = Outcome::not_run;  // for the step that it was in, if the fault was certainly the node's
  int element = 0;
  std::optional<double> start;  // seconds since 1970
  std::optional<double> seconds;
};

struct NodeState {
  enum class Kind { up, reserved, drained, down };  // reserved: in a maintenance reservation

  Kind kind = Kind::up;
  std::string text;  // the state in the scheduler's words
  std::string note;  // the reason that an operator gave
  int cores = 0;
  std::string queue;  // where nodes belong to queues and the default queue lacks this one
  bool held = false;  // out of service until an operator says otherwise, even if it is down as well
  bool busy = false;  // with some job

  bool usable() const { return kind == Kind::up || kind == Kind::reserved; }
  std::string describe() const { return note.empty() ? text : text + " (" + note + ")"; }
};
using NodeStates = std::map<std::string, NodeState>;

class SchedulerError : public std::runtime_error {
 public:
  // unanswered: what was asked may have been done all the same. full: it was not, but may be once other jobs have gone.
  enum class Kind { refused, unanswered, full };

  SchedulerError(Kind why, const std::string& message) : std::runtime_error(message), kind(why) {}
  Kind kind;
};

// Starts jobs and says whether they are alive. Results never pass through it. Any question may throw SchedulerError.
class Scheduler {
 public:
  // Whether jobs wait in a queue, start at once and go on without the controller, or are its children.
  enum class Kind { queue, remote, children };

  Scheduler() = default;
  virtual ~Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  virtual Kind kind() const { return Kind::queue; }
  // The text that must be in request.script before submit().
  virtual std::string script(const JobRequest& request) = 0;
  // Gives the job's id.
  virtual std::string submit(const JobRequest& request) = 0;
  // Told of each job that an earlier controller submitted. Gives its new id, if it gets one.
  virtual std::string adopt(const JobRequest& /*request*/) { return ""; }
  // One question about all of this user's jobs.
  virtual std::vector<ListedJob> poll() = 0;
  // Why a job has not started, which may take a question of its own.
  virtual std::string reason(const ListedJob& job) { return job.reason; }
  // Asks a job to stop. With `force` the scheduler is not to wait for its node, which is dead.
  virtual void cancel(const std::string& id, bool force) = 0;
  // Empty if it has forgotten the job, or not yet recorded it.
  virtual std::vector<Account> accounts(const std::string& /*id*/) { return {}; }

  // Empty if it keeps no list of nodes.
  virtual NodeStates nodes() { return {}; }
  // What it says of its nodes' hardware, queues and switches, under the inventory's keys.
  virtual std::map<std::string, Facts> declared() { return {}; }
  // The longest walltime in each queue that is known to have a limit. The default queue is also under "".
  virtual std::map<std::string, Seconds> queue_limits() { return {}; }
  // The commands that take a node out of service, and put nodes of one kind back. Empty if there are none.
  virtual Words drain_command(const std::string& /*node*/, const std::string& /*reason*/) const { return {}; }
  virtual Words return_command(const Words& /*nodes*/, NodeState::Kind /*kind*/) const { return {}; }
};

}  // namespace shakedown
