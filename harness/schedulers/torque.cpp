// Torque, with its own scheduler or under Moab.
#include <fmt/format.h>

#include "harness/schedulers/list.hpp"
#include "harness/schedulers/pbs_family.hpp"
#include "harness/schedulers/xml_reply.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

class Torque : public Scheduler {
 public:
  std::string script(const JobRequest& request) override {
    Words options = pbs_options(request);
    Words hosts;
    // Asking for every core keeps other jobs off under any scheduler.
    for (const std::string& node : request.nodes)
      hosts.push_back(fmt::format("{}:ppn={}", node, request.settings.cores));
    if (!hosts.empty()) options.insert(options.end(), {"-l nodes=" + joined(hosts, "+"), exclusive()});
    if (request.elements > 0) options.push_back(fmt::format("-t 1-{}", request.elements));
    if (request.memory_mebibytes > 0) options.push_back(fmt::format("-l mem={}mb", request.memory_mebibytes));
    add_option(options, "-l advres=", request.settings.reservation);
    return batch_script("#PBS", options, "PBS_ARRAYID", request);
  }

  std::string submit(const JobRequest& request) override { return job_id_in(ask({"qsub", request.script}), "", ""); }

  std::vector<ListedJob> poll() override {
    std::vector<ListedJob> jobs;
    const pugi::xml_document reply = ask_xml({"qstat", "-t", "-x"});
    for (const pugi::xpath_node& found : reply.select_nodes("Data/Job")) {
      const pugi::xml_node job = found.node();
      if (auto listed = pbs_job(job.child_value("Job_Id"), job.child_value("Job_Name"), job.child_value("job_state"),
                                job.child_value("comment")))
        jobs.push_back(*listed);
    }
    return jobs;
  }

  // Only an operator may purge a job from a dead node.
  void cancel(const std::string& id, bool /*force*/) override { ask({"qdel", id}); }

  std::vector<Account> accounts(const std::string& id) override {
    std::vector<Account> accounts;
    const pugi::xml_document reply = ask_xml({"qstat", "-t", "-x", id});
    for (const pugi::xpath_node& found : reply.select_nodes("Data/Job[exit_status]")) {
      const pugi::xml_node job = found.node();
      const std::string status = job.child_value("exit_status");
      accounts.push_back({.text = "exit status " + status + (status == "-11" ? ", over its walltime" : ""),
                          .succeeded = status == "0",
                          .element = element_of(job.child_value("Job_Id")),
                          .start = parse_number(job.child_value("start_time")),
                          .seconds = parse_clock_time(job.child("resources_used").child_value("walltime"))});
    }
    return accounts;
  }

  NodeStates nodes() override {
    NodeStates states;
    const pugi::xml_document reply = ask_xml({"pbsnodes", "-x"});
    for (const pugi::xml_node node : reply.child("Data").children("Node")) {
      NodeState& state = states[node.child_value("name")] =
          pbs_node(node.child_value("state"), node.child_value("note"), node.child_value("np"));
      state.busy = !node.child("jobs").text().empty();
    }
    return states;
  }

  Words drain_command(const std::string& node, const std::string& reason) const override {
    return {"pbsnodes", "-o", "-N", reason, node};
  }
  // Here -r would mark it down.
  Words return_command(const Words& nodes, NodeState::Kind /*kind*/) const override {
    return followed_by({"pbsnodes", "-c", "-N", ""}, nodes);
  }

 private:
  virtual std::string exclusive() const { return "-n"; }
};

// Torque shows every waiting job as Q. Only Moab knows which are Idle, blocked by a limit, Deferred or held.
class Moab : public Torque {
 public:
  std::vector<ListedJob> poll() override {
    std::vector<ListedJob> jobs = Torque::poll();
    const pugi::xml_document reply = ask_xml({"showq", "--xml"});
    Facts blocked;
    for (const pugi::xpath_node& found : reply.select_nodes("Data/queue[@option='blocked']/job"))
      blocked[split(found.node().attribute("DRMJID").value(), '.').front()] = found.node().attribute("State").value();
    for (ListedJob& job : jobs) {
      const auto state = blocked.find(split(job.id, '.').front());
      if (job.state == ListedJob::State::running || state == blocked.end()) continue;
      job.reason = "blocked in Moab: " + state->second;
      if (state->second != "Idle") job.state = ListedJob::State::stuck;
    }
    return jobs;
  }

 private:
  std::string exclusive() const override { return "-l naccesspolicy=singlejob"; }
};

}  // namespace

std::unique_ptr<Scheduler> make_torque(const Site& /*site*/) { return std::make_unique<Torque>(); }
std::unique_ptr<Scheduler> make_moab(const Site& /*site*/) { return std::make_unique<Moab>(); }

}  // namespace shakedown
