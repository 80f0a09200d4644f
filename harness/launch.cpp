#include "harness/launch.hpp"

#include <fmt/format.h>

#include "benchmarks/context.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Each is spelt for Open MPI 4 and for 5. MPICH does all this by default.
const std::map<std::string, std::string> kLauncherEnvironment{
    // Ranks pin themselves, within the CPUs that they inherit. A launcher that binds them may ignore that mask.
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
    {"PRTE_MCA_hwloc_default_binding_policy", "none"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};

// MPI on one node keeps to shared memory and loopback, even inside an allocation. Open MPI 5's launcher (PRTE) will not
// start if it is confined to loopback, but with one host it has nobody to talk to.
const std::map<std::string, std::string> kOneNodeEnvironment{{"OMPI_MCA_pml", "ob1"},
                                                             {"OMPI_MCA_btl", "self,vader"},
                                                             {"OMPI_MCA_osc", "^ucx"},
                                                             {"OMPI_MCA_coll", "^hcoll,ucc"},
                                                             {"UCX_TLS", "self,sm"},
                                                             {"OMPI_MCA_ras", "^slurm,tm,gridengine,lsf"},
                                                             {"OMPI_MCA_orte_default_hostfile", "none"},
                                                             {"OMPI_MCA_plm_rsh_agent", "false"},
                                                             {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                                             {"PRTE_MCA_ras", "^slurm,pbs,gridengine,lsf"},
                                                             {"PRTE_MCA_plm_ssh_agent", "false"},
                                                             {"HYDRA_RMK", "user"},
                                                             {"HYDRA_LAUNCHER", "fork"},
                                                             {"HYDRA_IFACE", "lo"}};

const Words kOneNodeLauncher{"mpirun", "-n", "{ranks}"};
const Words kLauncher{"mpirun", "-n", "{ranks}", "-N", "{ranks_per_node}", "--host", "{host_slots}"};

Words launcher_for(const Launch& launch) {
  const std::string slots = fmt::format(":{}", launch.node_ranks);
  const Facts values{{"{ranks}", std::to_string(launch.ranks())},
                     {"{ranks_per_node}", std::to_string(launch.node_ranks)},
                     {"{nodes}", std::to_string(launch.nodes.size())},
                     {"{hosts}", joined(launch.nodes, ",")},
                     {"{host_slots}", joined(launch.nodes, slots + ",") + slots}};
  Words words = launch.settings.launcher;
  if (words.empty()) words = launch.nodes.size() > 1 ? kLauncher : kOneNodeLauncher;
  for (std::string& word : words)
    for (const auto& [name, value] : values)
      if (const std::size_t at = word.find(name); at != std::string::npos) word.replace(at, name.size(), value);
  return words;
}

}  // namespace

Command launch_command(const Step& step, Launch launch, const Words& flags) {
  Facts variables = step.environment;
  if (step.benchmark->environment) variables.merge(step.benchmark->environment(step.arguments));
  variables[kJobVariable] = launch.owner;
  if (!step.launcher.empty()) launch.settings.launcher = step.launcher;

  Command command{.environment = variables};
  if (launch.ranks() > 1) {
    command.arguments = launcher_for(launch);
    command.environment.insert(kLauncherEnvironment.begin(), kLauncherEnvironment.end());
    if (launch.nodes.size() == 1 && launch.settings.launcher.empty())
      for (const auto& [name, value] : kOneNodeEnvironment) command.environment[name] = value;
  }
  // Launchers differ in which variables they take to other nodes.
  if (launch.nodes.size() > 1) {
    command.arguments.emplace_back("env");
    for (const auto& [name, value] : variables) command.arguments.push_back(fmt::format("{}={}", name, value));
  }
  const Words bench{this_program(), "bench", step.benchmark->name};
  for (const Words& words : {launch.settings.wrapper, bench, flags, step.arguments.words()})
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  return command;
}

}  // namespace shakedown
