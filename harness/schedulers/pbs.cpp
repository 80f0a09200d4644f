// OpenPBS and PBS Professional. Their JSON drops jobs and has bad escapes, so the plain listings are read.
#include <fmt/format.h>

#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/schedulers/pbs_family.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::string_view kJobHeading = "Job Id: ";

class Pbs : public Scheduler {
 public:
  std::string script(const JobRequest& request) override {
    JobRequest queued = request;
    // A reservation is a queue of its own.
    if (!request.settings.reservation.empty()) queued.settings.queue = split(request.settings.reservation, '.').front();
    Words options = pbs_options(queued);
    // On several nodes it would copy even output that is meant for /dev/null, and linger if it could not.
    options.emplace_back("-R oe");
    Words chunks;
    for (const std::string& node : request.nodes)
      chunks.push_back(fmt::format("1:host={0}:ncpus={1}:mpiprocs={1}", node, request.settings.cores));
    if (!chunks.empty()) options.push_back("-l select=" + joined(chunks, "+") + " -l place=scatter:exclhost");
    if (request.elements > 0) options.push_back(fmt::format("-J 1-{}", request.elements));
    if (request.memory_mebibytes > 0) options.push_back(fmt::format("-l mem={}mb", request.memory_mebibytes));
    return batch_script("#PBS", options, "PBS_ARRAY_INDEX", request);
  }

  std::string submit(const JobRequest& request) override { return job_id_in(ask({"qsub", request.script}), "", ""); }

  std::vector<ListedJob> poll() override {
    std::vector<ListedJob> jobs;
    for (Facts& job : stanzas_of(ask({"qstat", "-f", "-w", "-t"}), kJobHeading))
      if (auto listed = pbs_job(job[""], job["Job_Name"], job["job_state"], job["comment"])) jobs.push_back(*listed);
    return jobs;
  }

  void cancel(const std::string& id, bool force) override {
    ask(force ? Words{"qdel", "-W", "force", id} : Words{"qdel", id});
  }

  // Only where the server keeps a history.
  std::vector<Account> accounts(const std::string& id) override {
    std::vector<Account> accounts;
    for (Facts& job : stanzas_of(ask({"qstat", "-x", "-f", "-w", "-t", id}), kJobHeading)) {
      if (!job.contains("Exit_status") || contains(job[""], "[]")) continue;
      const std::string& status = job["Exit_status"];
      accounts.push_back({.text = "exit status " + status + (status == "-29" ? ", over its walltime" : ""),
                          .succeeded = status == "0",
                          .element = element_of(job[""]),
                          .start = parse_ctime(job["stime"]),
                          .seconds = parse_clock_time(job["resources_used.walltime"])});
    }
    return accounts;
  }

  NodeStates nodes() override {
    NodeStates states;
    for (Facts& node : stanzas_of(ask({"pbsnodes", "-a"}), "")) {
      NodeState& state = states[node[""]] = pbs_node(node["state"], node["comment"], node["resources_available.ncpus"]);
      state.queue = node["queue"];
      state.busy = !node["jobs"].empty();
    }
    return states;
  }

  Words drain_command(const std::string& node, const std::string& reason) const override {
    return {"pbsnodes", "-o", "-C", reason, node};
  }
  Words return_command(const Words& nodes, NodeState::Kind /*kind*/) const override {
    return followed_by({"pbsnodes", "-r", "-C", ""}, nodes);
  }
};

}  // namespace

std::unique_ptr<Scheduler> make_pbs(const Site& /*site*/) { return std::make_unique<Pbs>(); }

}  // namespace shakedown
