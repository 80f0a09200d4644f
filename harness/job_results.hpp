#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/journal.hpp"
#include "harness/plan.hpp"
#include "harness/record.hpp"
#include "harness/series_joiner.hpp"

namespace shakedown {

// The parameter of a measurement that stands for what a step still owed.
inline constexpr const char* kUnfinished = "unfinished";

// What is known of one execution of a step.
struct StepResult {
  StepBegan began;
  std::vector<Measurement> measurements;  // once it has ended in some node's fault, with those that it still owed
  std::optional<StepEnded> ended;         // not_run unless it gave its figures, or the fault is known to be a node's
  bool broken = false;                    // it went wrong on several nodes
  Words blamed;                           // for its not ending well
  bool ran = false;                       // its benchmark was started, or may have been
};

// What a job's records add up to.
class JobResults {
 public:
  // The plan and the journal must outlive this.
  JobResults(const Plan& plan, const Journal& journal, Job job);

  void add(Record record);
  // For a job that is no more: the step that it was in ends as the conclusion says, and the rest are not run.
  void close(const Conclusion& conclusion);

  const Job& job() const { return job_; }
  const Facts& inventory() const { return inventory_; }
  const std::string& boot() const { return boot_; }
  // Those begun so far, of which only the last may not have ended.
  const std::vector<StepResult>& steps() const { return steps_; }
  // Whether the agent has accounted for every step.
  bool complete() const { return steps_.size() == job_.steps.size() && steps_.back().ended; }
  // How many steps came to an end of their own, before the job was cut short.
  std::size_t uncut() const;
  // Why the first step that did not run to its end did not.
  std::optional<std::string> first_trouble() const;

 private:
  void rename(std::string& host) const;
  // Who answers for a step that ended so.
  Words answerable(StepEnded ended) const;
  void end_step(StepEnded ended, const Words& blamed);

  const Plan* plan_;
  const Journal* journal_;
  Job job_;
  Facts node_by_short_name_;
  Facts inventory_;
  std::string boot_;
  std::vector<StepResult> steps_;
  std::vector<Metric> metrics_;  // of the last step
  SeriesJoiner series_;          // likewise
};

// Measurements without a value that stand for what an ended step still owes on each of `nodes`, so that it cannot pass.
// One that ended early owes all its metrics, since nobody knows how much of a sweep was left. `ranks` is for the
// command to repeat it.
std::vector<Measurement> still_owed(const Step& step, const std::vector<Measurement>& measured, const StepEnded& ended,
                                    std::span<const std::string> nodes, int ranks);

}  // namespace shakedown
