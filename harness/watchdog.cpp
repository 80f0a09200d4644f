#include "harness/watchdog.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "harness/exit_status.hpp"
#include "harness/vigil.hpp"
#include "platform/interrupt.hpp"
#include "platform/process.hpp"
#include "platform/shell.hpp"

namespace shakedown {
namespace {

constexpr std::chrono::milliseconds kTick(50);
// Time in which the agent itself stood still, as in a suspended job, is not the benchmark's.
constexpr Seconds kLongestTick(2);
constexpr Seconds kSignalLag(1);
constexpr std::size_t kKeptOutputBytes = 16384;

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

StepEnded explain(const Vigil& vigil, const Ending& ending, const std::optional<StepEnded>& reported,
                  std::string_view output) {
  const bool started = vigil.started();
  if (reported && ending.succeeded()) return *reported;
  if (interrupted()) return {Outcome::not_run, std::string(kInterrupted)};
  if (started && (ending.stopped || vigil.stalled())) return vigil.timed_out();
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

// A scheduler that ends a job signals all its processes, and the benchmark may hear of it before we do.
void await_interrupt() {
  for (Seconds waited{}; !interrupted() && waited < kSignalLag; waited += kTick) std::this_thread::sleep_for(kTick);
}

}  // namespace

StepEnded watch_step(const Step& step, const Launch& launch, const std::function<void(Measurement)>& on_measurement,
                     const std::function<void(std::string_view)>& on_output) {
  // Launchers pass on no descriptors and mix their own words into the output, so rank 0 opens our pipe by its name. It
  // cannot from another node or from a wrapper's container, and then marks its records in the output.
  const Pipe stream;
  const bool piped = launch.nodes.size() == 1 && launch.settings.wrapper.empty();
  Command command =
      launch_command(step, launch,
                     {"--stream", piped ? fmt::format("/proc/{}/fd/{}", getpid(), stream.writer.get()) : "-",
                      "--launched-ranks", std::to_string(launch.ranks())});
  std::string output;
  const auto keep = [&](std::string_view text) {
    on_output(text);
    output += text;
    if (output.size() > 2 * kKeptOutputBytes) output.erase(0, output.size() - kKeptOutputBytes);
  };
  // Stalls come from any rank, so they are marked in standard error, where they cannot break into a long record.
  std::string mixed_output;
  std::string mixed_error;
  std::string marked;
  command.on_output = [&](std::string_view text) { marked += take_marked_lines(mixed_output += text, keep); };
  command.on_error = [&](std::string_view text) { marked += take_marked_lines(mixed_error += text, keep); };

  std::optional<Process> child;
  try {
    child.emplace(command);
  } catch (const std::system_error& error) {
    return {Outcome::not_run, error.what()};
  }
  on_output(fmt::format("process {}: {}\n", child->id(), shell_command(command.arguments)));

  Vigil vigil(step);
  std::optional<StepEnded> reported;
  std::string unread;
  const auto take = [&](std::string& text) {
    for (Record& record : take_records(text)) {
      vigil.hear(record);
      if (std::holds_alternative<StepBegan>(record))
        on_output(fmt::format("process {} has started its benchmark\n", child->id()));
      if (auto* measurement = std::get_if<Measurement>(&record)) on_measurement(std::move(*measurement));
      if (const auto* ended = std::get_if<StepEnded>(&record)) reported = *ended;
    }
  };
  const auto receive = [&] {
    take(unread += stream.reader.read_all());
    take(marked);
  };
  auto last = std::chrono::steady_clock::now();
  try {
    while (!child->wait_for(kTick) && !interrupted()) {
      const auto now = std::chrono::steady_clock::now();
      vigil.pass(std::min<Seconds>(now - std::exchange(last, now), kLongestTick));
      receive();
      if (vigil.over()) break;
    }
    const Ending ending = child->stop();
    receive();
    keep(mixed_error);
    if (!ending.succeeded() && !ending.stopped) await_interrupt();
    return explain(vigil, ending, reported, output);
  } catch (const BadRecord& error) {
    return {Outcome::error, fmt::format("the benchmark sent {}", error.what())};
  }
}

void tidy_after(const Step& step, Launch launch, const std::function<void(std::string_view)>& on_output) try {
  launch.node_ranks = 1;
  const Completed done = run_process(launch_command(step, launch, {"--tidy"}), kLongestTidying);
  on_output(
      fmt::format("{}{}tidying after {}: it {}\n", done.output, done.error, launch.owner, done.ending.describe()));
} catch (const std::system_error& error) {
  on_output(fmt::format("tidying after {}: {}\n", launch.owner, error.what()));
}

}  // namespace shakedown
