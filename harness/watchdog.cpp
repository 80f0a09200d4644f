#include "harness/watchdog.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "harness/exit_status.hpp"
#include "platform/interrupt.hpp"
#include "platform/process.hpp"
#include "platform/shell.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::chrono::milliseconds kTick(50);
// Time in which the agent itself stood still, as in a suspended job, is not the benchmark's.
constexpr Seconds kLongestTick(2);
constexpr Seconds kSignalLag(1);
constexpr std::size_t kKeptOutputBytes = 16384;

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

Command command_for(const Step& step, const Launch& launch, const std::string& stream) {
  Command command;
  if (launch.ranks() > 1) {
    command = {launcher_for(launch), kLauncherEnvironment};
    if (launch.nodes.size() == 1 && launch.settings.launcher.empty())
      command.environment.insert(kOneNodeEnvironment.begin(), kOneNodeEnvironment.end());
  }
  const Words bench{this_program(),
                    "bench",
                    step.benchmark->name,
                    "--stream",
                    stream,
                    "--launched-ranks",
                    std::to_string(launch.ranks())};
  for (const Words& words : {launch.settings.wrapper, bench, step.arguments.words()})
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  return command;
}

// Removes the whole lines from the front of `text`, and gives the records among them. The rest go to `on_other`.
std::string take_marked_lines(std::string& text, const std::function<void(std::string_view)>& on_other) {
  std::string records;
  std::string_view rest = text;
  for (std::size_t end = rest.find('\n'); end != std::string::npos; end = rest.find('\n')) {
    const std::string_view line = rest.substr(0, end + 1);
    const std::size_t mark = line.find(kRecordMark);
    on_other(line.substr(0, mark));
    if (mark != std::string::npos) records += line.substr(mark + kRecordMark.size());
    rest.remove_prefix(end + 1);
  }
  text.erase(0, text.size() - rest.size());
  return records;
}

// Our own error message, or else the start of the launcher's, which comes under a rule.
std::string complaint_in(std::string_view output) {
  for (const std::string_view marker : {kErrorPrefix, std::string_view("--------\n")}) {
    const std::size_t start = output.find(marker);
    if (start == std::string_view::npos) continue;
    output.remove_prefix(start + marker.size());
    return fmt::format(": {}{}", output.substr(0, output.find('\n')), marker == kErrorPrefix ? "" : " [...]");
  }
  return "";
}

StepEnded explain(const Step& step, const Ending& ending, bool started, const std::optional<StepEnded>& reported,
                  std::string_view output) {
  if (reported && ending.succeeded()) return *reported;
  if (interrupted()) return {Outcome::not_run, std::string(kInterrupted)};
  if (ending.stopped && started)
    return {Outcome::timeout, "the benchmark was stopped after " + format_quantity(step.timeout.count(), "s")};
  // A launcher, a library or a mount that does not work is a fault of the site's set-up, and says nothing of the node.
  if (!started)
    return {Outcome::not_run, fmt::format("its command {} before the benchmark had started{} (see the job's log)",
                                          ending.describe(), complaint_in(output))};
  // The benchmark's own refusal, as when memory has been taken since the plan was checked, is no fault of the node.
  const bool refused = ending.status == kExitBadInput && output.find(kErrorPrefix) != std::string_view::npos;
  return {refused ? Outcome::not_run : Outcome::error,
          fmt::format("the benchmark {}{}{} (see the job's log)", ending.describe(),
                      reported ? "" : " before it had finished", complaint_in(output))};
}

}  // namespace

StepEnded watch_step(const Step& step, const Launch& launch, const std::function<void(Measurement)>& on_measurement,
                     const std::function<void(std::string_view)>& on_output) {
  // Launchers pass on no descriptors and mix their own words into the output, so rank 0 opens our pipe by its name. It
  // cannot from another node or from a wrapper's container, and then marks its records in the output.
  const Pipe stream;
  const bool piped = launch.nodes.size() == 1 && launch.settings.wrapper.empty();
  Command command =
      command_for(step, launch, piped ? fmt::format("/proc/{}/fd/{}", getpid(), stream.writer.get()) : "-");
  std::string output;
  std::string mixed;
  std::string unread;
  command.on_error = [&](std::string_view text) {
    on_output(text);
    output += text;
    if (output.size() > 2 * kKeptOutputBytes) output.erase(0, output.size() - kKeptOutputBytes);
  };
  command.on_output = [&](std::string_view text) { unread += take_marked_lines(mixed += text, command.on_error); };
  if (piped) command.on_output = command.on_error;

  std::optional<Process> child;
  try {
    child.emplace(command);
  } catch (const std::system_error& error) {
    return {Outcome::not_run, error.what()};
  }
  on_output(fmt::format("process {}: {}\n", child->id(), shell_command(command.arguments)));

  bool started = false;
  std::optional<StepEnded> reported;
  const auto receive = [&] {
    unread += stream.reader.read_all();
    for (Record& record : take_records(unread)) {
      if (std::holds_alternative<StepBegan>(record)) {
        started = true;
        on_output(fmt::format("process {} has started its benchmark\n", child->id()));
      }
      if (auto* measurement = std::get_if<Measurement>(&record)) on_measurement(std::move(*measurement));
      if (const auto* ended = std::get_if<StepEnded>(&record)) reported = *ended;
    }
  };
  auto last = std::chrono::steady_clock::now();
  Seconds elapsed{};
  try {
    while (!child->wait_for(kTick) && !interrupted() && elapsed < step.timeout) {
      receive();
      const auto now = std::chrono::steady_clock::now();
      elapsed += std::min<Seconds>(now - std::exchange(last, now), kLongestTick);
    }
    const Ending ending = child->stop();
    receive();
    // A scheduler that ends a job signals all its processes, and the benchmark may hear of it before we do.
    for (Seconds waited{}; !ending.succeeded() && !ending.stopped && !interrupted() && waited < kSignalLag;
         waited += kTick)
      std::this_thread::sleep_for(kTick);
    return explain(step, ending, started, reported, output);
  } catch (const BadRecord& error) {
    return {Outcome::error, fmt::format("the benchmark sent {}", error.what())};
  }
}

}  // namespace shakedown
