// The nodes of the batch job that the controller is in, reached as that batch system reaches them.
#include <cstdlib>
#include <set>

#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/direct.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/topology.hpp"
#include "store/host_list.hpp"

namespace shakedown {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

Words remote_shell(const std::string& node) {
  if (is_set("SLURM_JOB_NODELIST"))
    return {"srun",       "--overlap",  "--whole",         "--nodes=1",
            "--ntasks=1", "--mpi=none", "--cpu-bind=none", "--nodelist=" + node};
  if (is_set("PE_HOSTFILE")) return {"qrsh", "-inherit", "-nostdin", "-noshell", "-V", node};
  if (is_set("LSB_MCPU_HOSTS")) return {"blaunch", node};
  return find_program("pbs_tmrsh") ? Words{"pbs_tmrsh", node} : Words{"pbsdsh", "-h", node};
}

class Allocation : public DirectScheduler {
 public:
  NodeStates nodes() override {
    NodeStates states;
    for (const std::string& node : nodes_) states[node] = {};
    return states;
  }

 private:
  // A job on several nodes keeps its agent here, where the launcher sees the whole allocation.
  Words command(const JobRequest& request) const override {
    const bool here = request.nodes.size() > 1 || same_host(request.nodes.front(), node_name());
    Words words = here ? Words{} : remote_shell(request.nodes.front());
    words.insert(words.end(), {"/bin/bash", request.script});
    return words;
  }

  Words nodes_ = allocation_nodes();
};

}  // namespace

Words allocation_nodes() {
  if (const char* list = std::getenv("SLURM_JOB_NODELIST")) return expand_hosts(list);
  Words nodes;
  std::set<std::string> seen;
  const auto add = [&](const std::string& node) {
    if (seen.insert(node).second) nodes.push_back(node);
  };
  if (const char* pairs = std::getenv("LSB_MCPU_HOSTS")) {
    const Words words = words_of(pairs);
    for (std::size_t i = 0; i < words.size(); i += 2) add(words[i]);
  }
  for (const char* variable : {"PBS_NODEFILE", "PE_HOSTFILE"})
    if (const char* file = std::getenv(variable); file != nullptr && std::filesystem::exists(file))
      for (const std::string& line : split(read_file(file), '\n'))
        if (!line.empty()) add(words_of(line).front());
  if (nodes.empty() && is_set("SGE_JOB_SPOOL_DIR")) add(node_name());
  return nodes;
}

std::unique_ptr<Scheduler> make_allocation(const Site& /*site*/) {
  if (allocation_nodes().empty()) throw InputError("the scheduler \"allocation\" works only inside a batch job");
  return std::make_unique<Allocation>();
}

}  // namespace shakedown
