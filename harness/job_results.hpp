#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/journal.hpp"
#include "harness/plan.hpp"
#include "harness/record.hpp"

namespace shakedown {

// What is known of one execution of a step.
struct StepResult {
  StepBegan began;
  std::vector<Measurement> measurements;  // once it has ended, with those that it still owed
  std::optional<StepEnded> ended;
};

// What a job's records add up to.
class JobResults {
 public:
  // The plan must outlive this.
  JobResults(const Plan& plan, Job job) : plan_(&plan), job_(std::move(job)) {}

  void add(Record record);
  // For a job that is no more: the step that it was in ends with `outcome`, and those that it never began are not run.
  void close(Outcome outcome, const std::string& reason);

  const Job& job() const { return job_; }
  const Facts& inventory() const { return inventory_; }
  // Those begun so far, of which only the last may not have ended.
  const std::vector<StepResult>& steps() const { return steps_; }

  // After a first attempt, the steps that missed a criterion. They stay under test whatever a retest shows, because it
  // takes a third attempt to settle two that disagree. A step that did not run to its end is never repeated.
  std::vector<int> steps_to_retest() const;

 private:
  void end_step(const StepEnded& ended);

  const Plan* plan_;
  Job job_;
  Facts inventory_;
  std::vector<StepResult> steps_;
};

// Measurements without a value that stand for what an ended step still owes, so that it cannot pass. One that ended
// early owes all its metrics, since nobody knows how much of a sweep was left. `ranks` is for the command to repeat it.
std::vector<Measurement> still_owed(const Step& step, const std::vector<Measurement>& measured, const StepEnded& ended,
                                    const std::string& node, int ranks);

}  // namespace shakedown
