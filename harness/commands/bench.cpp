#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <exception>
#include <iostream>
#include <mutex>
#include <thread>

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
#include "store/host_list.hpp"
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

// The measurements of a benchmark that was started by hand. Any thread may use it.
class Printout {
 public:
  Printout(const Step& step, bool json, int ranks) : step_(step), json_(json), ranks_(ranks) {}

  void add(const Measurement& measurement) {
    const std::scoped_lock lock(mutex_);
    series_.add(measurements_, measurement, find_metric(metrics_, measurement.metric));
  }

  // Prints them, with what `owing` still owe, and gives the exit status.
  int finish(const StepEnded& ended, const Words& owing) {
    const std::scoped_lock lock(mutex_);
    series_.close(measurements_);
    for (const Measurement& owed : still_owed(step_, measurements_, ended, owing, ranks_))
      measurements_.push_back(owed);
    if (json_) {
      std::cout << measurements_to_json(measurements_, metrics_);
    } else {
      write_measurements_text(std::cout, measurements_, metrics_);
      write_methods_text(std::cout, measurements_);
    }
    std::cout.flush();
    if (const auto advice = advice_on_idle_cores(measurements_)) Progress().line(*advice);

    Run run{.metrics = metrics_};
    for (const Measurement& measurement : measurements_) run.measurements.add(measurement);
    run.nodes = run.measurements.node.labels();
    const Judgement judgement = judge_job(run);
    // What is wrong with a link or a series shows in no one figure.
    for (const NodeVerdict& node : judgement.nodes)
      for (const Finding& finding : node.findings)
        if (const Metric* metric = find_metric(metrics_, finding.metric);
            metric && (metric->kind == MetricKind::link || metric->kind == MetricKind::series))
          Progress().line(fmt::format("{} {}: {}", to_string(finding.verdict), node.name, finding.message));
    return exit_status(judgement.verdict);
  }

 private:
  const Step& step_;
  const bool json_;
  const int ranks_;
  const std::vector<Metric> metrics_ = declared_metrics(*step_.benchmark, step_.arguments);
  std::mutex mutex_;
  SeriesJoiner series_;
  std::vector<Measurement> measurements_;
};

int print_measurements(const Step& step, bool json, const Communicator& ranks) {
  Printout printout(step, json, ranks.size());
  // No agent is there to end the job. The launcher kills all ranks once one has gone, so each lets the others speak.
  const auto give_up = [&](const Stall& stall) {
    Progress().line(fmt::format("{} has waited too long for {}", stall.node, stall.awaited));
    if (ranks.rank() == 0) printout.finish({Outcome::timeout}, {});
    std::this_thread::sleep_for(kPatience);
    std::_Exit(exit_status(Verdict::fail));
  };
  StepEnded ended;
  {
    Progress progress;
    const Sink sink{.record = [&](const Measurement& measurement) { printout.add(measurement); },
                    .progress = [&](std::string_view text) { progress.status(std::string(text)); },
                    .stall = give_up};
    ended = run_on_all_ranks(step, ranks, sink, Caller::user);
  }
  const Facts& given = step.arguments.given();
  const std::string node = step.benchmark->scope == Scope::controller ? kSchedulerNode : node_name();
  return static_cast<int>(
      ranks.max(ranks.rank() == 0
                    ? printout.finish(ended, given.contains("hosts") ? expand_hosts(given.at("hosts")) : Words{node})
                    : 0));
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
