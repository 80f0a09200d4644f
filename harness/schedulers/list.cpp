#include "harness/schedulers/list.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <system_error>

#include "platform/input_error.hpp"
#include "platform/process.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

struct Entry {
  const char* name;
  std::unique_ptr<Scheduler> (*make)(const Site&);
};

constexpr std::array kBatchSystems{Entry{"slurm", make_slurm},
                                   Entry{"pbs", make_pbs},
                                   Entry{"torque", make_torque},
                                   Entry{"moab", make_moab},
                                   Entry{"gridengine", make_grid_engine},
                                   Entry{"lsf", make_lsf}};
constexpr std::array kOthers{Entry{"custom", make_custom}, Entry{"ssh", make_ssh}, Entry{"allocation", make_allocation},
                             Entry{"local", make_local}};

std::optional<std::string> answer_to(std::initializer_list<const char*> question) try {
  const Command command{Words(question.begin(), question.end())};
  const Completed done = run_process(command, std::chrono::seconds(30));
  return done.ending.succeeded() ? std::optional(done.output) : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Scheduler> make_scheduler(const Site& site) {
  Words names;
  for (const std::span<const Entry> entries :
       {std::span<const Entry>(kBatchSystems), std::span<const Entry>(kOthers)}) {
    for (const Entry& entry : entries) {
      if (site.scheduler == entry.name) return entry.make(site);
      names.emplace_back(entry.name);
    }
  }
  throw InputError("unknown scheduler \"{}\"{}", site.scheduler, did_you_mean(site.scheduler, names));
}

bool is_batch_system(const std::string& name) { return std::ranges::count(kBatchSystems, name, &Entry::name) > 0; }

// Slurm and LSF come first, since their sites often have a qsub that only imitates one of the three.
std::optional<std::string> detect_batch_system() {
  if (answer_to({"sinfo", "--noheader", "--summarize"})) return "slurm";
  if (answer_to({"lsid"})) return "lsf";
  if (answer_to({"qconf", "-sconf"})) return "gridengine";
  const std::optional<std::string> server = answer_to({"qstat", "-B", "-f"});
  if (!server || server->find("server_state") == std::string::npos) return std::nullopt;
  if (answer_to({"qstat", "--version"}).value_or("").find("pbs_version") != std::string::npos) return "pbs";
  return answer_to({"showq", "--xml"}) ? "moab" : "torque";
}

}  // namespace shakedown
