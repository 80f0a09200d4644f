#include "harness/schedulers/local.hpp"

#include <fmt/format.h>

#include "platform/input_error.hpp"
#include "platform/process.hpp"
#include "platform/shell.hpp"
#include "platform/topology.hpp"
#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

// Enough for the agent to stop a benchmark that resists, and to publish.
constexpr std::chrono::seconds kGrace(20);

// Open MPI 5's launcher (PRTE) will not start if it is confined to loopback. With one host it has nobody to talk to.
constexpr std::string_view kLocalMpi =
    R"(# MPI stays on this host, on shared memory and loopback, even inside an allocation.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx OMPI_MCA_coll=^hcoll,ucc UCX_TLS=self,sm
export OMPI_MCA_ras=^slurm,tm,gridengine,lsf OMPI_MCA_orte_default_hostfile=none
export OMPI_MCA_plm_rsh_agent=false OMPI_MCA_oob_tcp_if_include=lo
export PRTE_MCA_ras=^slurm,pbs,gridengine,lsf PRTE_MCA_plm_ssh_agent=false
export HYDRA_RMK=user HYDRA_LAUNCHER=fork HYDRA_IFACE=lo
)";

class LocalScheduler : public Scheduler {
 public:
  std::vector<std::string> select_nodes(const std::optional<std::string>& host_list) const override {
    const std::string here = node_name();
    if (!host_list) return {here};
    for (const std::string& host : at_place("--nodes", [&] { return expand_hosts(*host_list); }))
      if (lower_case(host) != lower_case(here) && host != "localhost")
        throw InputError("--nodes: the local scheduler can measure only this host, {}, and not {}", here, host);
    return {here};
  }

  std::string script(const JobRequest& request) const override {
    return fmt::format("#!/bin/sh\nexec >>{} 2>&1\n{}exec {}\n", shell_quote(request.log.string()), kLocalMpi,
                       shell_command(request.agent));
  }

  std::string submit(const JobRequest& request) override {
    Topology::here().unpin_this_thread();
    auto agent = std::make_unique<Process>(Command{{"/bin/sh", request.script}});
    const std::string id = std::to_string(agent->id());
    jobs_[id] = {std::move(agent), Clock::now(), request.walltime};
    return id;
  }

  std::map<std::string, std::string> poll() override {
    std::map<std::string, std::string> ended;
    for (auto& [id, job] : jobs_) {
      if (const std::optional<Ending> ending = job.agent->wait_for({})) {
        ended[id] = ending->describe();
      } else if (Clock::now() - job.start > job.walltime) {
        job.agent->stop(kGrace);
        ended[id] = "outlasted its walltime";
      }
    }
    std::erase_if(jobs_, [&](const auto& job) { return ended.contains(job.first); });
    return ended;
  }

  void cancel(const std::string& id) override { jobs_.at(id).agent->stop(kGrace); }

 private:
  struct LocalJob {
    std::unique_ptr<Process> agent;
    Clock::time_point start;
    Process::Duration walltime{};
  };

  std::map<std::string, LocalJob> jobs_;
};

}  // namespace

std::unique_ptr<Scheduler> make_local_scheduler() { return std::make_unique<LocalScheduler>(); }

}  // namespace shakedown
