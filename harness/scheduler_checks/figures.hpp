#pragma once

#include <vector>

#include "benchmarks/context.hpp"
#include "harness/scheduler_checks/trial.hpp"

// From what became of a trial's jobs to figures. What a busy queue can explain is `not_run`, never the scheduler's
// fault.
namespace shakedown {

// The metrics of the check of that name, or of all.
std::vector<Metric> scheduler_metrics(std::string_view check = "");

std::vector<Figure> array_figures(const TrialResult& result, bool by_accounts);
Figure accounting_figure(const Fate& fate);
Figure walltime_figure(const Fate& fate, Seconds limit);
Figure memory_figure(const Fate& fate);

}  // namespace shakedown
