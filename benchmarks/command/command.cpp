// Any program as a benchmark: its status and output are checked, and its figures are read by pattern.
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "benchmarks/command/list.hpp"
#include "benchmarks/command/patterns.hpp"
#include "benchmarks/command/script.hpp"
#include "benchmarks/context.hpp"
#include "platform/input_error.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/run.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTimeName = "time";
constexpr std::size_t kLongestQuote = 200;
// The kernel passes on no variable above 128 KiB.
constexpr std::size_t kLongestVariable = 100'000;

void check_pattern(std::string_view text) { static_cast<void>(Pattern(text)); }

const TextParameter kRun({.name = "run", .help = "lines of bash", .required = true, .check = check_script});
const TextParameter kLabel(
    {.name = "label", .help = "its metrics are named command.LABEL.NAME", .default_value = "run", .check = check_name});
const IntegerParameter kStatus(
    {.name = "status", .help = "the exit status to expect", .default_value = "0", .min = 0, .max = 255});
const TextParameter kExpect({.name = "expect",
                             .help = "a pattern that some line of the output must match",
                             .check = check_pattern});
const TextParameter kReject({.name = "reject", .help = "a pattern that no line may match", .check = check_pattern});
const TableParameter kMetrics({.name = "metrics",
                               .help = R"(figures to read: rate = { pattern = 'Rate: (\S+)', unit = "GFlop/s" })",
                               .check = [](std::string_view text) { parse_output_metrics(text); }});
const FlagParameter kTimed({.name = "timed", .help = "judge command.LABEL.time as a speed, and not only record it"});
const TextParameter kWorkload({.name = "workload",
                               .help = "figures are compared only if this is equal (default: a checksum of run)"});
const PathParameter kDirectory({.name = "directory",
                                .help = "where it runs (default: here, or in a job a temporary directory)"});
const DurationParameter kTimeout(
    {.name = "timeout", .help = "when it is stopped", .default_value = "10m", .min = 1e-3, .max = 3650 * 86400.0});
const ChoiceParameter kScope({.name = "scope",
                              .help = "on each node, once for a job of several, or on the controller's host",
                              .default_value = "node",
                              .choices = {"node", "group", "all", "controller"}});
const TextParameter kHosts({.name = "hosts",
                            .help = "the nodes that it is to use, under scope group or all (default: the job's)",
                            .check = [](std::string_view text) { expand_hosts(text); }});

bool spans_nodes(const Arguments& arguments) {
  return arguments.get(kScope) == "group" || arguments.get(kScope) == "all";
}

std::vector<OutputMetric> output_metrics(const Arguments& arguments) {
  return parse_output_metrics(arguments.find(kMetrics).value_or(""));
}

// A metric of the user's that is named `time` leaves that name to it.
std::string elapsed_name(const std::vector<OutputMetric>& metrics) {
  std::string name = kTimeName;
  while (std::ranges::any_of(metrics, [&](const OutputMetric& one) { return one.metric.name == name; }))
    name.insert(0, "wall_");
  return name;
}

// The elapsed time, then those that are read from the output.
std::vector<Metric> own_metrics(const Arguments& arguments) {
  const std::vector<OutputMetric> read = output_metrics(arguments);
  std::vector<Metric> metrics{{.name = elapsed_name(read),
                               .unit = "s",
                               .better = arguments.get(kTimed) ? Better::lower : Better::neither,
                               .least_gap = 0.1,
                               .help = "from the command's start to its end"}};
  for (const OutputMetric& one : read) metrics.push_back(one.metric);
  for (Metric& metric : metrics) {
    metric.name = fmt::format("command.{}.{}", arguments.get(kLabel), metric.name);
    metric.subsystem = arguments.get(kScope) == "controller" ? kSchedulerNode : "command";
    if (spans_nodes(arguments)) metric.kind = MetricKind::shared;
  }
  return metrics;
}

// What the script may use, and need not tidy up.
class Scratch {
 public:
  Scratch() {
    std::string name = fs::absolute(fs::temp_directory_path()) / "shakedown-command-XXXXXX";
    if (!mkdtemp(name.data())) throw_errno("cannot make " + name);
    path_ = name;
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

Facts environment_for(const Context& context, const std::vector<std::string>& hosts, const fs::path& scratch) {
  const fs::path file = scratch / "hosts";
  write_whole(file, joined(hosts, "\n") + "\n");
  Facts variables{{"SHAKEDOWN_SCRATCH", scratch},
                  {"SHAKEDOWN_PROGRAM", this_program()},
                  {"SHAKEDOWN_HOSTFILE", file},
                  {"SHAKEDOWN_NODES", std::to_string(hosts.size())},
                  {"SHAKEDOWN_CORES", std::to_string(context.topology().cores().size())}};
  if (const std::string list = joined(hosts, ","); list.size() <= kLongestVariable) variables["SHAKEDOWN_HOSTS"] = list;
  return variables;
}

// Reads the output as it comes.
class Examiner {
 public:
  explicit Examiner(const Arguments& arguments) {
    if (const auto text = arguments.find(kExpect)) awaited_.emplace(*text);
    if (const auto text = arguments.find(kReject)) forbidden_.emplace(*text);
    for (const OutputMetric& metric : output_metrics(arguments)) readers_.emplace_back(metric);
  }

  bool reads() const { return awaited_ || forbidden_ || !readers_.empty(); }
  const std::vector<MetricReader>& readers() const { return readers_; }

  void read(std::string_view line) {
    if (awaited_ && awaited_->is_in(line)) awaited_.reset();
    if (forbidden_ && !offence_ && forbidden_->is_in(line)) offence_ = printable(clipped(trimmed(line), kLongestQuote));
    for (MetricReader& reader : readers_) reader.read(line);
  }

  Verification verify(const ScriptResult& result, const Arguments& arguments) const {
    const Ending& ending = result.ending;
    if (offence_)
      return Verification::fault("wrong_output", fmt::format("the command printed \"{}\"", *offence_),
                                 Outcome::wrong_answer);
    if (!result.given_up.empty()) return Verification::unknown(result.given_up);
    if (ending.stopped)
      return Verification::fault("timeout",
                                 fmt::format("the command was stopped after {}{}",
                                             format_quantity(arguments.get(kTimeout).count(), "s"), result.last_words),
                                 Outcome::timeout);
    if (ending.signal != 0 || ending.status != arguments.get(kStatus))
      return Verification::fault("wrong_status",
                                 fmt::format("the command {}, and status {} is expected{}", ending.describe(),
                                             arguments.get(kStatus), result.last_words));
    if (awaited_)
      return Verification::fault(
          "wrong_output",
          fmt::format("no line of the output matches \"{}\"{}", printable(awaited_->text()), result.last_words),
          Outcome::wrong_answer);
    return Verification::passed();
  }

 private:
  std::optional<Pattern> awaited_;  // until it is seen
  std::optional<Pattern> forbidden_;
  std::optional<std::string> offence_;
  std::vector<MetricReader> readers_;
};

std::vector<Figure> execute(const Context& context, const std::vector<std::string>& hosts) {
  const Arguments& arguments = context.arguments();
  Examiner examiner(arguments);
  const Scratch scratch;
  // A job has no working directory to speak of.
  const fs::path usual_directory = context.resources().caller == Caller::job ? scratch.path() : fs::path();
  Script script{.text = arguments.get(kRun),
                .timeout = arguments.get(kTimeout),
                .directory = arguments.find(kDirectory).value_or(usual_directory),
                .environment = environment_for(context, hosts, scratch.path()),
                .echo = true};
  if (examiner.reads()) script.on_line = [&](std::string_view line) { examiner.read(line); };
  const ScriptResult result = run_script(script);

  const Verification whole = examiner.verify(result, arguments);
  const std::vector<Metric> metrics = own_metrics(arguments);
  std::vector<Figure> figures{
      {.metric = metrics.front().name, .samples = single_sample(result.elapsed.count()), .verification = whole}};
  for (const MetricReader& reader : examiner.readers()) {
    Figure figure{.metric = metrics[figures.size()].name, .verification = whole};
    if (const auto value = reader.value(); whole.ok() && value)
      figure.samples = single_sample(*value);
    else if (whole.ok())
      figure.verification = Verification::fault("no_figure", reader.problem() + result.last_words);
    figures.push_back(figure);
  }
  return figures;
}

std::string workload_of(const Arguments& arguments) {
  const std::string text = arguments.get(kRun);
  return arguments.find(kWorkload).value_or(fmt::format("run-{:08x}", XXH32(text.data(), text.size(), 0)));
}

void run(Context& context) {
  context.topology().unpin_this_thread();
  const bool on_controller = context.get(kScope) == "controller";
  const auto given = context.find(kHosts);
  const std::vector<std::string> hosts = given ? expand_hosts(*given) : std::vector{node_name()};
  std::vector<Figure> copies;
  for (Figure figure : execute(context, hosts)) {
    figure.parameters["workload"] = workload_of(context.arguments());
    if (on_controller) figure.part = node_name();
    // Naming them for each of thousands would take time in proportion to the square.
    figure.peers = hosts.size() > kMostNamedNodes ? std::vector<std::string>() : hosts;
    if (hosts.size() > kMostNamedNodes) figure.parameters[kJobNodes] = std::to_string(hosts.size());
    for (const std::string& host : hosts) copies.emplace_back(figure).node = host;
  }
  context.record_all(copies);
}

void check(const Arguments& arguments, const Resources& resources) {
  if (arguments.find(kHosts) && !spans_nodes(arguments)) throw InputError("hosts: this needs scope group or all");
  if (spans_nodes(arguments) && resources.ranks > 1)
    throw InputError("scope {} runs the command once, so start it without mpirun", arguments.get(kScope));
  // In a job, a directory that the node lacks is that node's fault.
  std::error_code unreadable;
  if (const auto directory = arguments.find(kDirectory);
      directory && resources.caller == Caller::user && !fs::is_directory(*directory, unreadable))
    throw InputError("directory: {} is not a directory", directory->string());
}

}  // namespace

Benchmark command_benchmark() {
  return {.name = "command",
          .help = "any program, with its status and output checked, and figures read by pattern",
          .parameters = {kRun, kLabel, kStatus, kExpect, kReject, kMetrics, kTimed, kWorkload, kDirectory, kTimeout,
                         kScope, kHosts},
          .single_threaded = true,
          .check = check,
          .own_metrics = own_metrics,
          .run = run};
}

}  // namespace shakedown
