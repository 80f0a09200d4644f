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

namespace shakedown {
namespace {

// The first number of OMP_NUM_THREADS, or 0. The OpenMP runtime itself warns of a malformed one.
std::size_t threads_in_environment() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  return text ? std::strtoull(text, nullptr, 10) : 0;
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
                 first.outcome == Outcome::ok || next.outcome == Outcome::wrong_answer) {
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
  return {*worst, ranks.all_gather(mine.detail)[worst - outcomes.begin()]};
}

Context::Context(const Benchmark& benchmark, const Arguments& arguments, const Communicator& ranks, const Sink& sink)
    : benchmark_(benchmark),
      arguments_(arguments),
      ranks_(ranks),
      sink_(sink),
      nodes_(ranks.all_gather(node_name())),
      cores_(cores_of_rank(topology_, ranks)),
      resources_(resources_of(topology_)),
      command_(command_line(benchmark, arguments, ranks.size(), nodes_)) {
  if (benchmark.single_threaded) cores_.resize(1);
  const auto asked = arguments.find(kThreads);
  const std::size_t most = asked ? static_cast<std::size_t>(*asked) : threads_in_environment();
  if (most > 0 && most < cores_.size()) {
    cores_.resize(most);
    if (!asked) command_ = fmt::format("OMP_NUM_THREADS={} {}", most, command_);
  }
  pin_threads(topology_, cores_);

  const Communicator node = ranks.same_node();
  resources_.ranks = ranks.size();
  resources_.cores = static_cast<int>(ranks.sum(static_cast<double>(cores_.size())));
  resources_.node_ranks = node.size();
  resources_.node_cores = static_cast<int>(node.sum(static_cast<double>(cores_.size())));
  resources_.memory_budget = std::ranges::min(node.all_gather(resources_.memory_budget));
}

void Context::progress(std::string_view text) const {
  if (ranks_.rank() == 0 && sink_.progress) sink_.progress(text);
}

Samples Context::time(const std::function<void()>& work, const std::function<void()>& prepare) const {
  return time_work(work, {.limit = find(kSeconds).value_or(StoppingRule().limit)}, ranks_, prepare);
}

Measurement Context::complete(const Figure& figure) const {
  if (std::ranges::find(benchmark_.metrics, figure.metric, &Metric::name) == benchmark_.metrics.end())
    throw std::logic_error(fmt::format("{} does not declare the metric {}", benchmark_.name, figure.metric));

  const std::string& node = nodes_[ranks_.rank()];
  const std::vector<std::string>& participants = figure.peers ? *figure.peers : nodes_;
  std::set<std::string> peers(participants.begin(), participants.end());
  peers.erase(node);

  Facts provenance = figure.provenance;
  provenance.insert(
      {{"command", command_}, {"ranks", std::to_string(ranks_.size())}, {"threads", std::to_string(cores_.size())}});

  Verification verification = figure.verification;
  if (verification.ok() && figure.samples.empty()) verification = Verification::error("no sample was taken");
  if (verification.ok() && !std::ranges::all_of(figure.samples, [](Sample s) { return std::isfinite(s.value); }))
    verification = Verification::wrong_answer("a sample is not a finite number");

  return {.node = node,
          .peers = {peers.begin(), peers.end()},
          .part = figure.part,
          .metric = figure.metric,
          .parameters = figure.parameters,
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

void run_benchmark(const Benchmark& benchmark, const Arguments& arguments, const Communicator& ranks,
                   const Sink& sink) {
  Context context(benchmark, arguments, ranks, sink);
  Verification check = Verification::passed();
  try {
    check_arguments(benchmark, arguments, context.resources());
  } catch (const InputError& error) {
    const bool many_nodes = context.resources().node_ranks < ranks.size();
    check = Verification::error((many_nodes ? node_name() + ": " : "") + error.what());
  }
  if (check = agreed(check, ranks); !check.ok()) throw InputError("{}", check.detail);
  benchmark.run(context);
}

}  // namespace shakedown
