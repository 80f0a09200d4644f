#include "benchmarks/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <tuple>

#include "platform/input_error.hpp"
#include "platform/threads.hpp"
#include "store/measurement_json.hpp"
#include "store/run.hpp"

namespace shakedown {
namespace {

// The first number of OMP_NUM_THREADS, or 0. The OpenMP runtime itself warns of a malformed one.
std::size_t threads_in_environment() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  return text ? std::strtoull(text, nullptr, 10) : 0;
}

// Ranks may share a core. Collective.
int distinct_cores(std::span<const Core> cores, const Communicator& node) {
  std::vector<double> users(static_cast<std::size_t>(node.max(std::ranges::max(cores, {}, &Core::cpu).cpu)) + 1);
  for (const Core& core : cores) users[core.cpu] = 1;
  node.sum(users);
  return static_cast<int>(std::ssize(users) - std::ranges::count(users, 0));
}

// Ranks that give the same figure for the same node speak with one voice, and any failure among them stands.
std::vector<Measurement> merged(const std::vector<std::string>& lines_of_ranks) {
  std::vector<Measurement> measurements;
  std::map<std::tuple<std::string, std::string, std::string, Facts>, std::size_t> seen;
  for (const std::string& lines : lines_of_ranks) {
    std::istringstream stream(lines);
    for (std::string line; std::getline(stream, line);) {
      Measurement next = measurement_from_json(line);
      const auto [entry, is_new] =
          seen.try_emplace({next.node, next.metric, next.part, next.parameters}, measurements.size());
      if (is_new) {
        measurements.push_back(std::move(next));
      } else if (Measurement& first = measurements[entry->second];
                 (first.outcome == Outcome::ok && (next.outcome != Outcome::ok || first.detail.empty())) ||
                 next.outcome == Outcome::wrong_answer) {
        first.provenance.erase(kCause);
        if (next.provenance.contains(kCause)) first.provenance[kCause] = next.provenance.at(kCause);
        first.outcome = next.outcome;
        first.detail = next.detail;
      }
    }
  }
  return measurements;
}

}  // namespace

Verification agreed(const Verification& mine, const Communicator& ranks) {
  if (ranks.all(mine.ok())) return mine;
  const std::vector<Outcome> outcomes = ranks.all_gather(mine.outcome);
  auto worst = std::ranges::find(outcomes, Outcome::wrong_answer);
  if (worst == outcomes.end())
    worst = std::ranges::find_if(outcomes, [](Outcome outcome) { return outcome != Outcome::ok; });
  const auto rank = worst - outcomes.begin();
  return {*worst, ranks.all_gather(mine.detail)[rank], ranks.all_gather(mine.cause)[rank]};
}

Context::Context(const Benchmark& benchmark, const Arguments& arguments, const Communicator& ranks, const Sink& sink,
                 Caller caller)
    : benchmark_(benchmark),
      arguments_(arguments),
      ranks_(ranks),
      sink_(sink),
      nodes_(ranks.all_gather(benchmark.scope == Scope::controller ? std::string(kSchedulerNode) : node_name())),
      cores_(cores_of_rank(topology_, ranks)),
      resources_(resources_of(topology_)),
      command_(command_line(benchmark, arguments, ranks.size(), nodes_)) {
  if (benchmark.single_threaded) cores_.resize(1);
  const auto asked = arguments.find(kThreads);
  const std::size_t most = asked ? static_cast<std::size_t>(*asked) : threads_in_environment();
  if (most > 0 && most < cores_.size()) {
    if (benchmark.domain_by_domain)
      cores_ = first_in_each_domain(cores_, most);
    else
      cores_.resize(most);
    if (!asked) command_ = fmt::format("OMP_NUM_THREADS={} {}", most, command_);
  }

  const Communicator node = ranks.same_node();
  cores_used_ = distinct_cores(cores_, node);
  resources_.caller = caller;
  resources_.ranks = ranks.size();
  resources_.cores = static_cast<int>(ranks.sum(static_cast<double>(cores_.size())));
  resources_.node_ranks = node.size();
  resources_.node_cores = static_cast<int>(node.sum(static_cast<double>(cores_.size())));
  resources_.memory_budget = std::ranges::min(node.all_gather(resources_.memory_budget));
}

void Context::progress(std::string_view text) const {
  if (ranks_.rank() == 0 && sink_.progress) sink_.progress(text);
}

std::string Context::owner() {
  const char* job = std::getenv(kJobVariable);
  return job ? job : "";
}

void Context::beat() const {
  if (ranks_.rank() == 0 && sink_.beat) sink_.beat();
}

void Context::stall(const std::string& awaited) const {
  if (sink_.stall) sink_.stall({nodes_[ranks_.rank()], resources_.node_ranks, awaited});
}

Measurement Context::complete(const Figure& figure) const {
  if (!find_metric(metrics_, figure.metric))
    throw std::logic_error(fmt::format("{} does not declare the metric {}", benchmark_.name, figure.metric));

  const std::string& node = figure.node.empty() ? nodes_[ranks_.rank()] : figure.node;
  const std::vector<std::string>& participants = figure.peers ? *figure.peers : nodes_;
  std::set<std::string> peers(participants.begin(), participants.end());
  Facts parameters = figure.parameters;
  if (peers.size() > kMostNamedNodes) parameters[kJobNodes] = std::to_string(std::exchange(peers, {}).size());
  peers.erase(node);

  Facts provenance = figure.provenance;
  provenance.insert(
      {{"command", command_}, {"ranks", std::to_string(ranks_.size())}, {"threads", std::to_string(cores_.size())}});
  if (!benchmark_.single_threaded && cores_used_ < topology_.cores_present())
    provenance.insert(
        {{"cores_used", std::to_string(cores_used_)}, {"cores_present", std::to_string(topology_.cores_present())}});

  Verification verification = figure.verification;
  if (verification.ok() && figure.samples.empty()) verification = Verification::error("no sample was taken");
  if (verification.ok() && !std::ranges::all_of(figure.samples, [](Sample s) { return std::isfinite(s.value); }))
    verification = Verification::wrong_answer("a sample is not a finite number");
  if (!verification.cause.empty()) provenance[kCause] = verification.cause;

  return {.node = node,
          .peers = {peers.begin(), peers.end()},
          .part = figure.part,
          .metric = figure.metric,
          .parameters = parameters,
          .provenance = provenance,
          .samples = figure.samples,
          .value = median_of(figure.samples),
          .outcome = verification.outcome,
          .detail = verification.detail};
}

void Context::record_all(const std::vector<Figure>& figures) const {
  std::string lines;
  for (const Figure& figure : figures) lines += measurement_to_json(complete(figure)) + '\n';
  for (const Measurement& measurement : merged(ranks_.gather(lines))) sink_.record(measurement);
}

void Context::record_here(const Figure& figure) const {
  if (ranks_.rank() == 0) sink_.record(complete(figure));
}

void run_benchmark(const Benchmark& benchmark, const Arguments& arguments, const Communicator& ranks, const Sink& sink,
                   Caller caller) {
  Context context(benchmark, arguments, ranks, sink, caller);
  Verification check = Verification::passed();
  try {
    check_arguments(benchmark, arguments, context.resources());
    pin_threads(context.topology(), context.cores());
  } catch (const InputError& error) {
    const bool many_nodes = context.resources().node_ranks < ranks.size();
    check = Verification::error((many_nodes ? node_name() + ": " : "") + error.what());
  }
  if (check = agreed(check, ranks); !check.ok()) throw InputError("{}", check.detail);
  benchmark.run(context);
}

std::optional<std::string> advice_on_idle_cores(std::span<const Measurement> measurements) {
  for (const Measurement& measurement : measurements)
    if (const Facts& facts = measurement.provenance; facts.contains("cores_used"))
      return fmt::format(
          "Only {} of the {} cores of {} were used. To use all, give mpirun --bind-to none and a number of ranks that "
          "divides them, and set no --threads, OMP_NUM_THREADS or CPU mask.",
          facts.at("cores_used"), facts.at("cores_present"), measurement.node);
  return std::nullopt;
}

}  // namespace shakedown
