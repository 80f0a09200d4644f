#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/list.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/run.hpp"

namespace shakedown {
namespace {

// ReqNodeNotAvail is not among these, since it can mean that the node is merely busy.
bool never_starts(const std::string& reason) {
  constexpr std::array kHopeless{"PartitionTimeLimit",
                                 "PartitionNodeLimit",
                                 "PartitionConfig",
                                 "PartitionDown",
                                 "PartitionInactive",
                                 "BadConstraints",
                                 "Held",
                                 "held",
                                 "Invalid",
                                 "NotAllowed",
                                 "PerJob",
                                 "NeverSatisfied"};
  return std::ranges::any_of(kHopeless, [&](const char* word) { return contains(reason, word); });
}

// `state` has every flag: "idle+drain" is not idle.
NodeState::Kind kind_of(const std::string& state) {
  if (state.starts_with("down")) return NodeState::Kind::down;
  for (const char* word : {"drain", "fail", "inval", "future", "unknown"})
    if (contains(state, word)) return NodeState::Kind::drained;
  // A node that saves power is woken for a job.
  if (contains(state, "not_responding") && !contains(state, "power")) return NodeState::Kind::drained;
  return contains(state, "maint") ? NodeState::Kind::reserved : NodeState::Kind::up;
}

Outcome blame_for(const std::string& state) { return state == "NODE_FAIL" ? Outcome::node_failure : Outcome::not_run; }

// "gpu:a100:4(S:0-1,2),gpu:t4:1,mps:100" has five.
int gpus_in(const std::string& resources) {
  int gpus = 0;
  for (const std::string& entry : split(resources, ','))
    if (entry.starts_with("gpu:")) gpus += leading_integer(split(split(entry, '(').front(), ':').back());
  return gpus;
}

// Without a tree topology Slurm lists no switch, or refuses the question.
void add_switches(std::map<std::string, Facts>& nodes) try {
  for (const std::string& line : split(ask({"scontrol", "show", "topology"}), '\n')) {
    Facts fields;
    for (const std::string& word : words_of(line)) fields[split(word, '=').front()] = split(word, '=').back();
    if (fields["Level"] != "0" || fields["Nodes"].empty()) continue;
    for (const std::string& node : expand_hosts(fields["Nodes"]))
      nodes[node].try_emplace(kSwitchFact, fields["SwitchName"]);
  }
} catch (const SchedulerError&) {
  return;
}

class Slurm : public Scheduler {
 public:
  explicit Slurm(std::string reservation) : reservation_(std::move(reservation)) {}

  std::string script(const JobRequest& request) override {
    Words options{"--job-name=" + request.name, "--time=" + clock_time(request.walltime), "--no-requeue", "--chdir=/",
                  "--output=/dev/null"};
    if (!request.nodes.empty())
      options.push_back(fmt::format("--nodelist={} --nodes={} --ntasks-per-node=1 --exclusive --mem=0",
                                    fold_hosts(request.nodes), request.nodes.size()));
    if (request.elements > 0) options.push_back(fmt::format("--array=1-{}", request.elements));
    if (request.memory_mebibytes > 0) options.push_back(fmt::format("--mem={}M", request.memory_mebibytes));
    add_option(options, "--partition=", request.settings.queue);
    add_option(options, "--account=", request.settings.account);
    add_option(options, "--reservation=", request.settings.reservation);
    return batch_script("#SBATCH", options, "SLURM_ARRAY_TASK_ID", request);
  }

  // On the command line the name outranks SBATCH_JOB_NAME and the plan's directives.
  std::string submit(const JobRequest& request) override {
    return job_id_in(ask({"sbatch", "--parsable", "--job-name=" + request.name, request.script}), "", ";");
  }

  // By user, because asking for a job that has been purged is an error.
  std::vector<ListedJob> poll() override {
    std::vector<ListedJob> jobs;
    const Words question{"env",
                         "-u",
                         "SQUEUE_PARTITION",
                         "-u",
                         "SQUEUE_STATES",
                         "squeue",
                         "--all",
                         "--array",
                         "--noheader",
                         fmt::format("--user={}", getuid()),
                         "--format=%F|%K|%T|%r|%j"};
    for (const Words& row : rows_of(ask(question), 5)) {
      ListedJob job{row[0], row[4], ListedJob::State::running, row[3], leading_integer(row[1])};
      if (row[2] == "PENDING" || contains(row[2], "HOLD"))
        job.state = never_starts(job.reason) ? ListedJob::State::stuck : ListedJob::State::waiting;
      jobs.push_back(std::move(job));
    }
    return jobs;
  }

  void cancel(const std::string& id, bool /*force*/) override { ask({"scancel", id}); }

  std::vector<Account> accounts(const std::string& id) override try {
    std::vector<Account> accounts;
    const Words question{"sacct", "-nPXD", "--jobs=" + id, "--format=JobID,State,ExitCode,Start,ElapsedRaw"};
    for (const Words& row : rows_of(ask(question, {{"SLURM_TIME_FORMAT", "%s"}}), 5)) {
      if (row[1] == "PENDING" || row[1] == "RUNNING") continue;
      accounts.push_back({.text = row[1] + " " + row[2],
                          .succeeded = row[1] == "COMPLETED",
                          .blame = blame_for(row[1]),
                          .element = leading_integer(split(row[0] + "_", '_')[1]),
                          .start = parse_number(row[3]),
                          .seconds = parse_number(row[4])});
    }
    return accounts;
  } catch (const SchedulerError&) {
    // Without accounting, the queue still knows for a few minutes how a plain job ended.
    const std::vector<Words> rows =
        rows_of(ask({"squeue", "--noheader", "--states=all", "--jobs=" + id, "--format=%K|%T|%r"}), 3);
    if (rows.size() != 1 || leading_integer(rows[0][0]) > 0) return {};
    return {{.text = rows[0][1] + ", " + rows[0][2], .blame = blame_for(rows[0][1])}};
  }

  NodeStates nodes() override {
    NodeStates states;
    const Words question{"sinfo", "--all", "--noheader", "--Node",
                         "--Format=NodeList:0|,StateComplete:0|,CPUs:0|,Partition:0|,Reason:0"};
    for (const Words& row : rows_of(ask(question), 5)) {
      const NodeState state{
          kind_of(row[1]),
          row[1],
          row[4] == "none" ? "" : row[4],
          leading_integer(row[2]),
          row[3],
          contains(row[1], "drain"),
          !row[1].starts_with("idle") || contains(row[1], "completing") || contains(row[1], "reserved")};
      NodeState& known = states.try_emplace(row[0], state).first->second;
      if (row[3].ends_with('*')) known.queue.clear();
    }
    return states;
  }

  std::map<std::string, Facts> declared() override {
    std::map<std::string, Facts> nodes;
    const Words question{"sinfo", "--all", "--noheader", "--Node",
                         "--Format=NodeList:0|,CPUs:0|,Memory:0|,Partition:0|,Gres:0"};
    for (const Words& row : rows_of(ask(question), 5)) {
      Facts& facts = nodes[row[0]];
      facts[kDeclaredCoresFact] = row[1];
      // Where memory is not configured, Slurm says one mebibyte.
      if (const double mebibytes = leading_integer(row[2]); mebibytes > 1)
        facts[kDeclaredMemoryFact] = format_number(mebibytes * 1024 * 1024);
      facts.try_emplace(kDeclaredGpusFact, std::to_string(gpus_in(row[4])));
      // Sites make partitions for many ends, so only a node's first one speaks of its kind.
      facts.try_emplace(kQueueFact, split(row[3], '*').front());
    }
    add_switches(nodes);
    return nodes;
  }

  std::map<std::string, Seconds> queue_limits() override {
    std::map<std::string, Seconds> limits;
    for (const Words& row : rows_of(ask({"sinfo", "--all", "--noheader", "--format=%P|%l"}), 2)) {
      if (!contains(row[1], ":")) continue;
      const Seconds limit = parse_duration(split(row[1], ':').size() == 2 ? "0:" + row[1] : row[1]);
      limits[split(row[0], '*').front()] = limit;
      if (row[0].ends_with('*')) limits[""] = limit;
    }
    return limits;
  }

  Words drain_command(const std::string& node, const std::string& reason) const override {
    return {"scontrol", "update", "nodename=" + node, "state=drain", "reason=" + reason};
  }

  // A reservation cannot be told which nodes to drop, only which to keep.
  Words return_command(const Words& nodes, NodeState::Kind kind) const override {
    if (kind != NodeState::Kind::reserved)
      return {"scontrol", "update", "nodename=" + fold_hosts(nodes), "state=resume"};
    if (reservation_.empty()) return {};
    Words kept;
    for (const std::string& word : words_of(ask({"scontrol", "show", "reservation", reservation_})))
      if (word.starts_with("Nodes=")) kept = expand_hosts(split(word, '=').back());
    const std::set<std::string> dropped(nodes.begin(), nodes.end());
    std::erase_if(kept, [&](const std::string& node) { return dropped.contains(node); });
    if (kept.empty()) return {"scontrol", "delete", "reservationname=" + reservation_};
    return {"scontrol", "update", "reservationname=" + reservation_, "nodes=" + fold_hosts(kept)};
  }

 private:
  std::string reservation_;
};

}  // namespace

std::unique_ptr<Scheduler> make_slurm(const Site& site) { return std::make_unique<Slurm>(site.jobs.reservation); }

}  // namespace shakedown
