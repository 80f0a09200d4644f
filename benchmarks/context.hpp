#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "benchmarks/benchmark.hpp"
#include "benchmarks/timing.hpp"
#include "platform/communicator.hpp"
#include "platform/topology.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// The environment variable in which a job's agent gives Context::owner().
inline constexpr const char* kJobVariable = "SHAKEDOWN_JOB";

// What came of checking the work behind a figure. A figure that nobody checked is not ok.
struct Verification {
  Outcome outcome = Outcome::error;
  std::string detail = "the result was not verified";
  std::string cause;  // see kCause

  static Verification passed() { return {Outcome::ok, ""}; }
  static Verification wrong_answer(std::string detail) { return {Outcome::wrong_answer, std::move(detail)}; }
  static Verification error(std::string detail) { return {Outcome::error, std::move(detail)}; }
  // A check that the part failed, one that could not be made, and a remark. Each has a cause and a whole sentence.
  static Verification fault(std::string cause, std::string detail, Outcome outcome = Outcome::error) {
    return {outcome, std::move(detail), std::move(cause)};
  }
  static Verification unknown(std::string detail) { return {Outcome::not_run, std::move(detail), "unknown"}; }
  static Verification remark(std::string cause, std::string detail) {
    return {Outcome::ok, std::move(detail), std::move(cause)};
  }
  bool ok() const { return outcome == Outcome::ok; }
};

// The first wrong answer among the ranks, or else their first other failure, or else a pass. Collective.
Verification agreed(const Verification& mine, const Communicator& ranks);

// A benchmark's share of a Measurement.
struct Figure {
  std::string metric;  // the name of one that the benchmark declares
  std::string part;
  Facts parameters;
  Facts provenance;
  Samples samples;  // in the metric's unit
  Verification verification;
  std::optional<std::vector<std::string>> peers;  // default: all other nodes of the execution
  std::string node;                               // default: this rank's
};

// A rank's word that it is alive, and has waited too long for others.
struct Stall {
  std::string node;
  int node_ranks = 1;
  std::string awaited;  // "n3 in round 2"
};

// Where results go. All but `record` may be left out. Only `stall` is called on ranks other than 0.
struct Sink {
  std::function<void(const Measurement&)> record;
  std::function<void(std::string_view)> progress;
  std::function<void()> beat;
  std::function<void(const Stall&)> stall;
};

// All that a running benchmark is given.
class Context {
 public:
  // Collective. What it is given must outlive it.
  Context(const Benchmark& benchmark, const Arguments& arguments, const Communicator& ranks, const Sink& sink,
          Caller caller);

  const Benchmark& benchmark() const { return benchmark_; }
  const Arguments& arguments() const { return arguments_; }
  auto get(const auto& parameter) const { return arguments_.get(parameter); }
  auto find(const auto& parameter) const { return arguments_.find(parameter); }

  const Topology& topology() const { return topology_; }
  const Communicator& ranks() const { return ranks_; }
  // Each rank's node.
  const std::vector<std::string>& nodes() const { return nodes_; }
  const Resources& resources() const { return resources_; }
  // This rank's; an OpenMP region has one thread on each.
  const std::vector<Core>& cores() const { return cores_; }

  // Names this execution's job, in letters, digits and dashes, for Benchmark::tidy. Empty if it was started by hand.
  static std::string owner();

  void progress(std::string_view text) const;
  // See Benchmark::longest_silence.
  void beat() const;
  // For any rank by itself, from any thread. The job's agent ends the step a few seconds after the first stall that it
  // hears of, and gives a time-out to the nodes that have a rank which reported none. So every live rank must.
  void stall(const std::string& awaited) const;

  // Collective. Each node gets a measurement for each metric, part and parameters that its ranks give: the samples of
  // the first such rank, and ok only if all of them verified theirs and every sample is finite. The provenance gains
  // "command", "ranks" and "threads", and "cores_used" and "cores_present" if a threaded benchmark leaves some of the
  // node's cores idle.
  // A series is recorded piece by piece, as it grows: the pieces are joined later.
  void record(const Figure& figure) const { record_all({figure}); }
  // The same, where ranks have different numbers of figures, or none.
  void record_all(const std::vector<Figure>& figures) const;
  // On rank 0 alone, with no communication and no merging. Other ranks do nothing.
  void record_here(const Figure& figure) const;

 private:
  Measurement complete(const Figure& figure) const;

  const Benchmark& benchmark_;
  const Arguments& arguments_;
  const Communicator& ranks_;
  const Sink& sink_;
  const Topology& topology_ = Topology::here();
  std::vector<std::string> nodes_;
  std::vector<Core> cores_;
  Resources resources_;
  std::vector<Metric> metrics_ = declared_metrics(benchmark_, arguments_);
  std::string command_;
  int cores_used_ = 0;  // by all ranks on this node
};

// Checks the arguments against what `ranks` really have, pins the OpenMP threads, then runs. Collective. A failed check
// throws the same InputError on every rank. Any other exception may be one rank's alone, so the caller must then abort
// the others. OMP_NUM_THREADS limits the threads unless the `threads` argument is given: a job agent should unset it.
void run_benchmark(const Benchmark& benchmark, const Arguments& arguments, const Communicator& ranks, const Sink& sink,
                   Caller caller = Caller::user);

// If the figures come from a part of their node's cores, a sentence that says so and how to use all.
std::optional<std::string> advice_on_idle_cores(std::span<const Measurement> measurements);

}  // namespace shakedown
