#include "harness/launch.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "benchmarks/context.hpp"
#include "platform/mpi_environment.hpp"
#include "platform/mpi_launcher.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const Words kOneNodeLauncher{"mpirun", "-n", "{ranks}"};
const Words kLauncher{"mpirun", "-n", "{ranks}", kRanksPerNodeFlag, "{ranks_per_node}", "--host", "{host_slots}"};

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
  words.front() = resolve_launcher(words.front());
  return words;
}

}  // namespace

Command launch_command(const Step& step, Launch launch, const Words& flags) {
  Facts variables = step.environment;
  if (step.benchmark->environment) variables.merge(step.benchmark->environment(step.arguments));
  variables[kJobVariable] = launch.owner;
  if (const char* nodes = std::getenv("SHAKEDOWN_RUN_NODES")) variables["SHAKEDOWN_RUN_NODES"] = nodes;
  if (!step.launcher.empty()) launch.settings.launcher = step.launcher;

  Command command{.environment = variables};
  if (launch.ranks() > 1) {
    command.arguments = launcher_for(launch);
    command.environment.insert(kLauncherEnvironment.begin(), kLauncherEnvironment.end());
    if (launch.nodes.size() == 1 && launch.settings.launcher.empty())
      for (const Facts* more : {&kThisNodeOnly, &kSharedMemoryOnly})
        for (const auto& [name, value] : *more) command.environment[name] = value;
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
