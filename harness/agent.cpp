#include "harness/agent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <utility>

#include "benchmarks/inventory.hpp"
#include "harness/courier.hpp"
#include "harness/plan.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/series_joiner.hpp"
#include "harness/watchdog.hpp"
#include "platform/clock.hpp"
#include "platform/interrupt.hpp"
#include "platform/shell.hpp"
#include "platform/system_files.hpp"
#include "reports/text.hpp"
#include "store/host_list.hpp"
#include "store/run.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// For results that cannot be delivered. The job's walltime may end the wait sooner.
constexpr std::chrono::minutes kPatience(30);
constexpr int kStartingAttempts = 60;
// The links among more would drown the log.
constexpr std::size_t kMostLoggedNodes = 4;

// Files that the controller has just written may take a while to be seen here.
template <class Work>
auto patiently(Work work) {
  for (int attempt = 1;; ++attempt) {
    try {
      return work();
    } catch (const std::runtime_error&) {
      if (attempt == kStartingAttempts || interrupted()) throw;
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
}

// Some schedulers take a list of hosts as a wish, and one node's figures must never pass for another's. A launcher is
// told its hosts, and ssh cannot go astray.
bool is_misplaced(const Plan& plan, const Words& nodes) {
  if (nodes.size() > 1 || nodes.front() == kSchedulerNode || plan.site.scheduler == "ssh") return false;
  Words names = allocation_nodes();
  if (names.size() > 1) names.clear();
  names.push_back(node_name());
  if (const char* name = std::getenv("SLURMD_NODENAME")) names.emplace_back(name);
  return std::ranges::none_of(names, [&](const std::string& name) { return same_host(name, nodes.front()); });
}

Step with_surroundings(Step step, const RunDirectory& directory, int job, const Words& nodes) {
  if (step.takes("hosts") && (step.scope == Scope::group || step.scope == Scope::all_nodes))
    step.set("hosts", fold_hosts(nodes));
  // The test of the scheduler submits as the plan does, and works in the job's directory.
  if (step.benchmark->scope == Scope::controller)
    for (const auto& [name, path] : Facts{{"site", directory.plan()}, {"path", directory.job(job)}})
      if (!step.portable.contains(name)) step.set(name, path);
  return step;
}

// Batch systems give each job a temporary directory of its own, which must be one part on all nodes and attempts.
std::string part_as_planned(const Step& step, const std::string& part) {
  for (const auto& [name, planned] : step.portable)
    if (const std::string& here = step.arguments.given().at(name);
        planned.starts_with("$TMPDIR") && fs::path(part) / "" == (fs::path(here) / "").lexically_normal())
      return planned;
  return part;
}

// "A=1 B='x y' ", to stand before a command.
std::string assignments(const Facts& variables) {
  std::string text;
  for (const auto& [name, value] : variables) text += fmt::format("{}={} ", name, shell_quote(value));
  return text;
}

StepEnded run_step(const Step& step, int number, Launch launch, Courier& courier) {
  // One that is told its hosts starts its own ranks there.
  if (step.takes("hosts")) launch.nodes.resize(1);
  std::string refusal;
  try {
    launch.node_ranks = placement_of(*step.benchmark, step.arguments, Topology::here()).ranks;
  } catch (const InputError& error) {
    refusal = error.what();
  }
  courier.add(StepBegan{number, calendar_time(), launch.ranks()});
  if (interrupted()) refusal = kInterrupted;
  if (!refusal.empty()) return {Outcome::not_run, refusal};
  courier.send();

  const std::vector<Metric> metrics = declared_metrics(*step.benchmark, step.arguments);
  const double start = calendar_time();
  double sent = start;
  bool faulty = false;
  SeriesJoiner joiner;
  std::vector<Measurement> held;
  const auto on_measurement = [&](Measurement measurement) {
    measurement.part = part_as_planned(step, measurement.part);
    if (measurement.provenance.contains("command"))
      measurement.provenance["command"].insert(0, assignments(step.environment));
    const Metric* metric = find_metric(metrics, measurement.metric);
    const bool series = metric && metric->kind == MetricKind::series && measurement.outcome == Outcome::ok;
    // A file for each minute of each node, over days, is more than a filesystem should be asked to hold.
    if (series && step.stability) {
      joiner.add(held, std::move(measurement), metric);
      return;
    }
    courier.add(measurement);
    // Evidence of a fault must get off a node that may be about to die of it.
    if (measurement.outcome != Outcome::ok && !std::exchange(faulty, true)) courier.send();
    if (series) {
      // Even a short series loses no more than its last tenth with its node.
      if (const double now = calendar_time(); now - sent > std::max(1.0, (now - start) / 10)) {
        courier.send_soon();
        sent = now;
      }
    } else if (!metric || metric->kind != MetricKind::link || launch.nodes.size() <= kMostLoggedNodes ||
               measurement.outcome != Outcome::ok) {
      std::ostringstream line;
      write_measurements_text(line, {&measurement, 1}, metrics);
      courier.log(line.view());
    }
  };
  const auto log = [&](std::string_view text) { courier.log(text); };
  const StepEnded ended = watch_step(step, launch, on_measurement, log);
  for (const Measurement& series : held) courier.add(series);
  if (ended.outcome != Outcome::ok && step.benchmark->tidy) {
    courier.send();
    tidy_after(step, launch, log);
  }
  return ended;
}

}  // namespace

int run_agent(const AgentOptions& options) {
  catch_interrupts();
  // The plan decides how many threads there are. Some batch systems set this to 1 unasked.
  unsetenv("OMP_NUM_THREADS");
  Topology::here().unpin_this_thread();
  const RunDirectory directory(options.directory);
  const Plan plan = patiently([&] { return load_plan(directory.plan()); });
  const Words nodes = expand_hosts(options.nodes);
  if (is_misplaced(plan, nodes))
    throw std::runtime_error(fmt::format("the job for {} was started on {}", options.nodes, node_name()));
  if (!patiently([&] { return fs::create_directory(directory.claim(options.job)); }))
    throw InputError("job {} has been run or given up already, and its results are never replaced", options.job);

  Courier courier(directory, options.job, options.name);
  Facts inventory = node_inventory(Topology::here());
  inventory["hostname"] = node_name();
  inventory[kBootFact] = SystemFiles("/").text("/proc/sys/kernel/random/boot_id").value_or("");
  courier.add(Inventory{inventory});
  Launch launch{.nodes = nodes, .owner = options.tidy.empty() ? options.name : options.tidy};
  if (nodes.front() != kSchedulerNode) launch.settings = plan.site.jobs_of(plan.site.class_of(nodes.front()));
  for (const int number : options.steps) {
    StepEnded ended;
    if (options.tidy.empty()) {
      ended = run_step(with_surroundings(plan.step(number), directory, options.job, nodes), number, launch, courier);
    } else {
      courier.add(StepBegan{number, calendar_time()});
      tidy_after(plan.step(number), launch, [&](std::string_view text) { courier.log(text); });
    }
    ended.time = calendar_time();
    courier.add(ended);
    courier.log(fmt::format("step {}: {}\n", number, ended.outcome == Outcome::ok ? "finished" : ended.detail));
  }
  // Not $TMPDIR, which batch systems empty when a job ends.
  return courier.finish(kPatience, fs::path("/var/tmp") / ("shakedown-" + options.name)) ? 0 : 1;
}

}  // namespace shakedown
