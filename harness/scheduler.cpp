#include "harness/scheduler.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "harness/schedulers/local.hpp"
#include "platform/input_error.hpp"
#include "platform/process.hpp"
#include "platform/topology.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Not SLURM_JOB_ID, which salloc also sets in a shell on the login node.
bool inside_job() {
  return std::ranges::any_of(std::array{"SLURMD_NODENAME", "PBS_JOBID", "SGE_JOB_SPOOL_DIR", "LSB_JOBID"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

void refuse_login_node() {
  if (inside_job()) return;
  for (const char* submit : {"sbatch", "qsub", "bsub"})
    if (find_program(submit))
      throw InputError(
          "{} is on PATH and this is not a batch job, so {} may be a login node; run inside a job, or give "
          "--scheduler local to load this host all the same",
          submit, node_name());
}

}  // namespace

std::unique_ptr<Scheduler> choose_scheduler(const std::optional<std::string>& name) {
  if (!name) refuse_login_node();
  if (name && *name != "local")
    throw InputError("--scheduler: unknown scheduler \"{}\"{}", *name,
                     did_you_mean(*name, std::vector<std::string>{"local"}));
  return make_local_scheduler();
}

}  // namespace shakedown
