#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <exception>
#include <iostream>
#include <mutex>

#include "acceptance/judge.hpp"
#include "benchmarks/context.hpp"
#include "harness/commands/commands.hpp"
#include "harness/exit_status.hpp"
#include "harness/job_results.hpp"
#include "harness/progress.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "reports/text.hpp"
#include "store/measurement_json.hpp"

namespace shakedown {
namespace {

// How long a rank that has failed waits to see whether the others have too.
constexpr std::chrono::seconds kPatience(3);

// Runs the step and says how it ended, the same on every rank. If only some ranks fail, the rest may be waiting for
// them anywhere, so all are aborted.
StepEnded run_on_all_ranks(const Step& step, const Communicator& ranks, const Sink& sink, Caller caller) {
  const Communicator failed = ranks.split(0);
  try {
    run_benchmark(*step.benchmark, step.arguments, ranks, sink, caller);
  } catch (const std::exception& error) {
    if (!failed.meet_within(kPatience)) {
      Progress().line(fmt::format("{}rank {} on {}: {}", kErrorPrefix, ranks.rank(), node_name(), error.what()));
      ranks.abort(exit_status(Verdict::fail));
    }
    if (failed.all(dynamic_cast<const InputError*>(&error) != nullptr)) throw;
    return {Outcome::error, error.what(), calendar_time()};
  }
  // Nobody may report success while another rank can still fail.
  ranks.barrier();
  return {.time = calendar_time()};
}

// "-" is standard output, where the launcher's own words may come between the records.
int stream_to_agent(const Step& step, const std::string& path, const Communicator& ranks) {
  Descriptor stream;
  if (ranks.rank() == 0)
    stream = path == "-" ? Descriptor(dup(STDOUT_FILENO), "standard output") : Descriptor(path, O_WRONLY | O_APPEND);
  std::mutex sending;
  const auto send = [&](const Record& record) {
    const std::scoped_lock lock(sending);
    stream.write_all(fmt::format("{}{}", path == "-" ? kRecordMark : "", record_to_line(record)));
  };
  const Sink sink{
      .record = send,
      .progress = [](std::string_view text) { Progress().line(std::string(text)); },
      .beat = [&] { send(Beat{}); },
      .stall = [](const Stall& stall) { std::cerr << fmt::format("{}{}", kRecordMark, record_to_line(stall)); }};
  if (stream) send(StepBegan{});
  const StepEnded ended = run_on_all_ranks(step, ranks, sink, Caller::job);
  if (stream) send(ended);
  return 0;
}

Verdict verdict_of(const std::vector<Measurement>& measurements, const std::vector<Metric>& metrics) {
  Run run{.metrics = metrics};
  for (const Measurement& measurement : measurements) run.measurements.add(measurement);
  run.nodes = run.measurements.node.labels();
  return judge(run).verdict;
}

int print_measurements(const Step& step, bool json, const Communicator& ranks) {
  const std::vector<Metric> metrics = declared_metrics(*step.benchmark, step.arguments);
  std::vector<Measurement> measurements;
  StepEnded ended;
  {
    Progress progress;
    SeriesJoiner series;
    const Sink sink{
        .record = [&](const Measurement& one) { series.add(measurements, one, find_metric(metrics, one.metric)); },
        .progress = [&](std::string_view text) { progress.status(std::string(text)); },
        .stall =
            [](const Stall& stall) { Progress().line(fmt::format("{} waits for {}", stall.node, stall.awaited)); }};
    ended = run_on_all_ranks(step, ranks, sink, Caller::user);
    series.close(measurements);
  }
  int status = 0;
  if (ranks.rank() == 0) {
    const std::string node = step.benchmark->scope == Scope::controller ? kSchedulerNode : node_name();
    for (const Measurement& owed : still_owed(step, measurements, ended, {&node, 1}, ranks.size()))
      measurements.push_back(owed);
    if (json) {
      std::cout << measurements_to_json(measurements, metrics);
    } else {
      write_measurements_text(std::cout, measurements, metrics);
      write_methods_text(std::cout, measurements);
    }
    std::cout.flush();
    if (const auto advice = advice_on_idle_cores(measurements)) Progress().line(*advice);
    status = exit_status(verdict_of(measurements, metrics));
  }
  return static_cast<int>(ranks.max(status));
}

}  // namespace

void prepare_environment(const Benchmark& benchmark, const BenchOptions& options) {
  if (!benchmark.environment) return;
  for (const auto& [name, value] : benchmark.environment(Arguments(benchmark.parameters, options.given)))
    setenv(name.c_str(), value.c_str(), 0);
}

int bench_command(const Benchmark& benchmark, const BenchOptions& options, const Communicator& ranks) {
  const Step step{&benchmark, Arguments(benchmark.parameters, options.given)};
  if (options.tidy) {
    if (benchmark.tidy && !Context::owner().empty()) benchmark.tidy(step.arguments, Context::owner());
    return 0;
  }
  if (options.stream && ranks.size() != options.launched_ranks)
    throw InputError(
        "{} ranks were launched, but MPI counts {}; the launcher probably belongs to another MPI library than the one "
        "that shakedown was built with",
        options.launched_ranks, ranks.size());
  return options.stream ? stream_to_agent(step, *options.stream, ranks) : print_measurements(step, options.json, ranks);
}

}  // namespace shakedown
