#include "harness/watchdog.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

#include "harness/exit_status.hpp"
#include "platform/interrupt.hpp"
#include "platform/process.hpp"
#include "platform/shell.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr std::chrono::milliseconds kTick(50);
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

// Launchers pass on no descriptors and mix their own words into the output, so rank 0 opens our pipe by its name.
Command command_for(const Step& step, const Pipe& stream) {
  const int ranks = placement_of(*step.benchmark, step.arguments, Topology::here()).ranks;
  Command command;
  if (ranks > 1) {
    command.arguments = {"mpirun", "-n", std::to_string(ranks)};
    command.environment = kLauncherEnvironment;
  }
  command.arguments.insert(command.arguments.end(), {this_program(), "bench", step.benchmark->name, "--stream",
                                                     fmt::format("/proc/{}/fd/{}", getpid(), stream.writer.get())});
  command.arguments.insert(command.arguments.end(), {"--launched-ranks", std::to_string(ranks)});
  for (const std::string& word : step.arguments.words()) command.arguments.push_back(word);
  return command;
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
  if (interrupted()) return {Outcome::not_run, "the job was interrupted"};
  if (ending.stopped)
    return {Outcome::timeout, "the benchmark was stopped after " + format_quantity(step.timeout.count(), "s")};
  // A launcher or a library that does not work is a fault of the site's set-up, and says nothing of the node.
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

StepEnded watch_step(const Step& step, const std::function<void(Measurement)>& on_measurement,
                     const std::function<void()>& on_tick) {
  const Pipe stream;
  std::string output;
  Command command = command_for(step, stream);
  command.on_output = command.on_error = [&](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
    output += text;
    if (output.size() > 2 * kKeptOutputBytes) output.erase(0, output.size() - kKeptOutputBytes);
  };

  std::optional<Process> child;
  try {
    child.emplace(command);
  } catch (const std::system_error& error) {
    return {Outcome::not_run, error.what()};
  }
  fmt::print(stderr, "process {}: {}\n", child->id(), shell_command(command.arguments));

  std::string unread;
  bool started = false;
  std::optional<StepEnded> reported;
  const auto receive = [&] {
    unread += stream.reader.read_all();
    for (Record& record : take_records(unread)) {
      if (std::holds_alternative<StepBegan>(record)) {
        started = true;
        fmt::print(stderr, "process {} has started its benchmark\n", child->id());
      }
      if (auto* measurement = std::get_if<Measurement>(&record)) on_measurement(std::move(*measurement));
      if (const auto* ended = std::get_if<StepEnded>(&record)) reported = *ended;
    }
  };
  const auto start = std::chrono::steady_clock::now();
  try {
    while (!child->wait_for(kTick) && !interrupted() && std::chrono::steady_clock::now() - start < step.timeout) {
      receive();
      on_tick();
    }
    const Ending ending = child->stop();
    receive();
    return explain(step, ending, started, reported, output);
  } catch (const BadRecord& error) {
    return {Outcome::error, fmt::format("the benchmark sent {}", error.what())};
  }
}

}  // namespace shakedown
