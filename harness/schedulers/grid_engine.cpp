#include <fmt/format.h>

#include <algorithm>

#include "harness/schedulers/list.hpp"
#include "harness/schedulers/xml_reply.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Records of "key   value" lines, each after a rule or at the start.
std::vector<Facts> records_of(const std::string& reply) {
  std::vector<Facts> records(1);
  for (const std::string& line : split(reply, '\n')) {
    if (line.starts_with("====")) records.emplace_back();
    if (const Words pair = split(line, ' ', 2); pair.size() == 2) records.back()[pair[0]] = pair[1];
  }
  return records;
}

// The first that can start ranks on several hosts and fill them, or none.
std::string find_parallel_environment() try {
  for (const std::string& name : words_of(ask({"qconf", "-spl"}))) {
    Facts settings = records_of(ask({"qconf", "-sp", name})).front();
    const std::string& rule = settings["allocation_rule"];
    if (settings["control_slaves"] == "TRUE" && (rule == "$fill_up" || rule == "$round_robin")) return name;
  }
  return "";
} catch (const SchedulerError& error) {
  if (error.kind != SchedulerError::Kind::refused) throw;
  return "";
}

// "1-9:2,12", which stands for the elements that still wait.
std::vector<int> elements_in(const std::string& tasks) {
  std::vector<int> elements;
  for (const std::string& range : split(tasks, ',')) {
    const int last = leading_integer(split(range, '-').back());
    const int step = contains(range, ":") ? std::max(1, leading_integer(split(range, ':').back())) : 1;
    for (int element = leading_integer(range); element <= last; element += step) elements.push_back(element);
  }
  return elements;
}

class GridEngine : public Scheduler {
 public:
  explicit GridEngine(std::string queue) : queue_(std::move(queue)) {}

  std::string script(const JobRequest& request) override {
    Words options{"-N " + request.name, "-l h_rt=" + clock_time(request.walltime),
                  "-S /bin/bash -V -r n -wd / -j y -o /dev/null"};
    if (!request.nodes.empty()) ask_for_nodes(request, options);
    if (request.elements > 0) options.push_back(fmt::format("-t 1-{}", request.elements));
    if (request.memory_mebibytes > 0) options.push_back(fmt::format("-l h_vmem={}M", request.memory_mebibytes));
    add_option(options, "-q ", request.settings.queue);
    add_option(options, "-A ", request.settings.account);
    add_option(options, "-ar ", request.settings.reservation);
    return batch_script("#$", options, "SGE_TASK_ID", request);
  }

  std::string submit(const JobRequest& request) override {
    return job_id_in(ask({"qsub", "-terse", request.script}), "", ".");
  }

  std::vector<ListedJob> poll() override {
    const pugi::xml_document reply = ask_xml({"qstat", "-xml"});
    // It can complain in XML and exit with 0.
    if (!reply.child("job_info")) throw SchedulerError(SchedulerError::Kind::unanswered, "qstat gave no list of jobs");
    std::vector<ListedJob> jobs;
    for (const pugi::xpath_node& found : reply.select_nodes("//job_list")) {
      const pugi::xml_node job = found.node();
      const std::string letters = job.child_value("state");
      ListedJob::State state = contains(letters, "q") ? ListedJob::State::waiting : ListedJob::State::running;
      if (contains(letters, "E") || letters.starts_with("hq")) state = ListedJob::State::stuck;
      for (const int element : elements_in(job.child_value("tasks")))
        jobs.push_back({job.child_value("JB_job_number"), job.child_value("JB_name"), state, letters, element});
    }
    return jobs;
  }

  std::string reason(const ListedJob& job) override {
    for (const std::string& line : split(ask({"qstat", "-j", job.id}), '\n'))
      if (line.starts_with("error reason")) return job.reason + ": " + split(line, ':', 2).back();
    return job.reason;
  }

  void cancel(const std::string& id, bool force) override {
    if (force)
      ask({"sh", "-c", R"(qdel -f "$0" || qdel "$0")", id});
    else
      ask({"qdel", id});
  }

  // A job that could not start has exit_status 0, so `failed` is read too.
  std::vector<Account> accounts(const std::string& id) override {
    std::vector<Account> accounts;
    for (Facts& record : records_of(ask({"qacct", "-j", id}))) {
      if (!record.contains("exit_status")) continue;
      accounts.push_back({.text = fmt::format("exit status {}, failed {}", record["exit_status"], record["failed"]),
                          .succeeded = record["exit_status"] == "0" && record["failed"] == "0",
                          .element = leading_integer(record["taskid"]),
                          .start = parse_ctime(record["start_time"]),
                          .seconds = leading_integer(record["ru_wallclock"])});
    }
    return accounts;
  }

  // A host is as good as its best queue.
  NodeStates nodes() override {
    NodeStates states;
    const pugi::xml_document reply = ask_xml({"qhost", "-q", "-xml"});
    for (const pugi::xpath_node& found : reply.select_nodes("qhost/host/queue")) {
      const pugi::xml_node queue = found.node();
      const std::string name = queue.attribute("name").value();
      const std::string letters = queue.find_child_by_attribute("name", "state_string").child_value();
      NodeState state{.text = fmt::format("in state \"{}\" in {}", letters, name),
                      .cores = leading_integer(queue.find_child_by_attribute("name", "slots").child_value()),
                      .held = contains(letters, "d")};
      if (letters.find_first_of("dDEco") != std::string::npos) state.kind = NodeState::Kind::drained;
      if (contains(letters, "u")) state.kind = NodeState::Kind::down;
      NodeState& best = states.try_emplace(queue.parent().attribute("name").value(), state).first->second;
      state.busy = best.busy =
          best.busy || leading_integer(queue.find_child_by_attribute("name", "slots_used").child_value()) > 0;
      const bool chosen = !queue_.empty() && best.text.ends_with(" in " + queue_);
      if (name == queue_ || (!chosen && std::pair(state.kind, -state.cores) < std::pair(best.kind, -best.cores)))
        best = state;
    }
    return states;
  }

  // Grid Engine keeps no reason.
  Words drain_command(const std::string& node, const std::string& /*reason*/) const override {
    return {"qmod", "-d", "*@" + node};
  }
  Words return_command(const Words& nodes, NodeState::Kind /*kind*/) const override {
    return {"qmod", "-e", "*@" + joined(nodes, ",*@")};
  }

 private:
  // Hosts can only be named as candidates, so the job asks for every slot that they have.
  void ask_for_nodes(const JobRequest& request, Words& options) {
    if (!exclusive_) {
      environment_ = find_parallel_environment();
      exclusive_ = "";
      for (const std::string& line : split(ask({"qconf", "-sc"}), '\n'))
        if (const Words row = words_of(line); row.size() > 3 && row[3] == "EXCL") exclusive_ = row[0] + "=true";
    }
    const std::string& chosen = request.settings.parallel_environment;
    const std::string& environment = chosen.empty() ? environment_ : chosen;
    const bool needs_slots = request.nodes.size() > 1 || exclusive_->empty();
    if (needs_slots && environment.empty())
      throw SchedulerError(SchedulerError::Kind::refused,
                           "no parallel environment was found that fills whole hosts; set parallel-environment");
    options.push_back("-l h=" + joined(request.nodes, "|"));
    if (needs_slots)
      options.push_back(fmt::format("-pe {} {}", environment, request.nodes.size() * request.settings.cores));
    add_option(options, "-l ", *exclusive_);
  }

  std::string queue_;
  std::string environment_;
  std::optional<std::string> exclusive_;  // the request for the site's exclusive resource, once that has been asked
};

}  // namespace

std::unique_ptr<Scheduler> make_grid_engine(const Site& site) { return std::make_unique<GridEngine>(site.jobs.queue); }

}  // namespace shakedown
