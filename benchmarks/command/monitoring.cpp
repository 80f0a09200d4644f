// Whether what the scheduler, or the site's monitoring, says of this node is true while it is under a known load.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#include "benchmarks/command/list.hpp"
#include "benchmarks/command/patterns.hpp"
#include "benchmarks/command/script.hpp"
#include "benchmarks/context.hpp"
#include "platform/input_error.hpp"
#include "platform/interrupt.hpp"
#include "platform/machine.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds kQueryTime(60);
// Monitors round, and the kernel's own average moves in steps.
constexpr double kLeastLoadSlack = 0.2;

const std::vector<Metric> kAllMetrics{
    {.name = "monitoring.cores", .subsystem = "monitoring", .least_gap = 1, .help = "as reported: cores or threads"},
    {.name = "monitoring.memory", .unit = "B", .subsystem = "monitoring", .least_gap = 1, .help = "as reported"},
    {.name = "monitoring.load", .subsystem = "monitoring", .least_gap = 1, .help = "as reported under the load"}};

std::string full_name(const OutputMetric& one) { return "monitoring." + one.metric.name; }

void check_metrics(std::string_view text) {
  const std::vector<OutputMetric> metrics = parse_output_metrics(text);
  if (metrics.empty()) throw InputError("give a pattern for cores, memory or load");
  for (const OutputMetric& one : metrics) {
    const Metric* known = find_metric(kAllMetrics, full_name(one));
    if (!known) throw InputError("\"{}\" is none of cores, memory and load", one.metric.name);
    if (known->unit != one.metric.unit)
      throw InputError("{}: {}", one.metric.name,
                       known->unit.empty() ? "it has no unit" : "it needs a unit such as MiB");
  }
}

const TextParameter kRun({.name = "run",
                          .help = "lines of bash that print what is known of this node",
                          .default_value = R"sh(scontrol show node "${SLURMD_NODENAME:-$(hostname -s)}")sh",
                          .check = check_script});
const TableParameter kMetrics({.name = "metrics",
                               .help = "where its output has cores, memory and load, as for command",
                               .default_value = R"({ cores.pattern = 'CPUTot=(\d+)', load.pattern = 'CPULoad=(\S+)', )"
                                                R"(memory = { pattern = 'RealMemory=(\d+)', unit = "MiB" } })",
                               .check = check_metrics});
const DurationParameter kLoadSeconds({.name = kSeconds.name,
                                      .help = "of load before the report is read",
                                      .default_value = "6m",
                                      .min = 0.1,
                                      .max = 86400});
const DurationParameter kLag(
    {.name = "lag", .help = "how old a report may be", .default_value = "2m", .min = 0.01, .max = 86400});
const ChoiceParameter kAverage({.name = "average",
                                .help = "which of the kernel's load averages it reports",
                                .default_value = "5m",
                                .choices = {"1m", "5m", "15m"}});
const NumberParameter kTolerance({.name = "tolerance",
                                  .help = "as a share of the memory or the load",
                                  .default_value = "0.1",
                                  .min = 0,
                                  .max = 0.9});

struct Report {
  std::vector<MetricReader> readers;
  std::string failure;
};

Report ask(const Arguments& arguments) {
  Report report;
  for (const OutputMetric& one : parse_output_metrics(arguments.get(kMetrics))) report.readers.emplace_back(one);
  const ScriptResult result =
      run_script({.text = arguments.get(kRun), .timeout = kQueryTime, .on_line = [&](std::string_view line) {
                    for (MetricReader& reader : report.readers) reader.read(line);
                  }});
  report.failure = result.given_up;
  if (report.failure.empty() && !result.ending.succeeded())
    report.failure = fmt::format("the monitoring command {}{}", result.ending.describe(), result.last_words);
  return report;
}

// The least and the most that the kernel's load average has been.
struct Span {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void add_reading(const Arguments& arguments) {
    std::ifstream file(SystemFiles().at("/proc/loadavg"));
    double load = 0;
    for (const std::string& average : kAverage.choices) {
      if (!(file >> load)) throw std::runtime_error("cannot read /proc/loadavg");
      if (average == arguments.get(kAverage)) break;
    }
    low = std::min(low, load);
    high = std::max(high, load);
  }
};

// The report at the end of the load, and what the kernel said for as long before it as a report may lag.
std::pair<Report, Span> ask_under_load(const Context& context) {
  std::vector<std::jthread> load;
  load.reserve(context.cores().size());
  for (std::size_t thread = 0; thread < context.cores().size(); ++thread)
    load.emplace_back([](const std::stop_token& token) {
      while (!token.stop_requested()) {
      }
    });
  const Seconds lag = context.get(kLag);
  const Seconds length = context.get(kLoadSeconds);
  const Clock::time_point start = Clock::now();
  Span span;
  for (Seconds elapsed{}; elapsed < length && !interrupted(); elapsed = Clock::now() - start) {
    if (elapsed >= length - lag) span.add_reading(context.arguments());
    std::this_thread::sleep_for(std::min(lag / 10, Seconds(0.5)));
  }
  Report report = ask(context.arguments());
  span.add_reading(context.arguments());
  return {std::move(report), span};
}

Verification untrue(const std::string& reported, const std::string& found) {
  return Verification::fault("wrong_monitoring", fmt::format("{} is reported, and the node has {}", reported, found));
}

Verification verify_cores(double reported, const Machine& machine) {
  if (reported == machine.cores || reported == machine.threads) return Verification::passed();
  return untrue(format_number(reported), fmt::format("{} cores with {} threads", machine.cores, machine.threads));
}

// Sites keep some back for the system.
Verification verify_memory(double reported, const Machine& machine, double tolerance) {
  const auto found = static_cast<double>(machine.memory_bytes);
  if (reported >= (1 - tolerance) * found && !short_of_installed(found, reported)) return Verification::passed();
  return untrue(format_quantity(reported, "B"), format_quantity(found, "B"));
}

Verification verify_load(double reported, std::optional<double> before, Span span, const Context& context) {
  const double slack = std::max(kLeastLoadSlack, context.get(kTolerance) * span.high);
  const std::string found = fmt::format("{:.2f} to {:.2f} over the last {}, under {} busy threads", span.low, span.high,
                                        format_quantity(context.get(kLag).count(), "s"), context.cores().size());
  if (reported < span.low - slack || reported > span.high + slack) return untrue(format_number(reported), found);
  // A monitor that is stuck would agree too.
  if (reported == before || span.low - slack <= 0)
    return Verification::unknown(
        fmt::format("{} is reported for {}, which is too little change to tell; raise seconds", reported, found));
  return Verification::passed();
}

void run(Context& context) {
  context.topology().unpin_this_thread();
  const Report before = ask(context.arguments());
  const bool needs_load = before.failure.empty() && std::ranges::any_of(before.readers, [](const MetricReader& reader) {
                            return reader.metric().metric.name == "load";
                          });
  if (needs_load) context.progress("loading the node");
  const auto [report, span] = needs_load ? ask_under_load(context) : std::pair(before, Span());
  const Machine machine = machine_of(context.topology());
  std::vector<Figure> figures;
  for (const MetricReader& reader : report.readers) {
    Figure figure{.metric = full_name(reader.metric()), .peers = std::vector<std::string>()};
    const std::string& name = reader.metric().metric.name;
    const std::optional<double> value = reader.value();
    if (!report.failure.empty() || !value) {
      figure.verification = Verification::unknown(report.failure.empty() ? reader.problem() : report.failure);
    } else {
      figure.samples = single_sample(*value);
      if (name == "cores") figure.verification = verify_cores(*value, machine);
      if (name == "memory") figure.verification = verify_memory(*value, machine, context.get(kTolerance));
      if (name == "load")
        figure.verification = verify_load(*value, before.readers[figures.size()].value(), span, context);
    }
    figures.push_back(figure);
  }
  context.record_all(figures);
}

std::vector<std::string> owes(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const OutputMetric& one : parse_output_metrics(arguments.get(kMetrics))) names.push_back(full_name(one));
  return names;
}

void check(const Arguments& arguments, const Resources& /*resources*/) {
  if (arguments.get(kLag) >= arguments.get(kLoadSeconds))
    throw InputError("seconds must be longer than lag, or a report from before the load would pass");
}

}  // namespace

Benchmark monitoring_benchmark() {
  return {.name = "monitoring",
          .help = "whether the scheduler or a monitor reports the node's cores, memory and load truly",
          .parameters = {kRun, kMetrics, kLoadSeconds, kLag, kAverage, kTolerance, kThreads},
          .metrics = kAllMetrics,
          .check = check,
          .owes = owes,
          .run = run};
}

}  // namespace shakedown
